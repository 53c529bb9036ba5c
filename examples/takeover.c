// Three players of the built-in siege, in lockstep. The host's part is ended without a word, and the other two play on.
#include "loopback.h"

enum { AGENTS = 1000, LAST_TICK = 300, MOST_EVENTS = 256 };

typedef struct {
    throng_world world;
    throng_session session;
    // The custom commands that it has given. Each has its number as its tag.
    uint32_t given;
} Peer;

static Loopback net;
static Peer peers[PEERS];
static throng_world outbox;

static uint64_t tick_of(const Peer* peer) {
    throng_world_info info;
    must(throng_world_get_info(peer->world, &info, sizeof info));
    return info.tick;
}

static throng_session_info info_of(const Peer* peer) {
    throng_session_info info;
    must(throng_session_get_info(peer->session, &info, sizeof info));
    return info;
}

// The rules count each player's commands, for as long as they come once and in their order.
static void read_counts(const Peer* peer, uint32_t counts[PEERS]) {
    size_t size;
    memset(counts, 0, PEERS * sizeof *counts);
    must(throng_world_get_game_state(peer->world, "counts", counts, PEERS * sizeof *counts, &size));
}

static void run_rules(const Peer* peer) {
    uint32_t counts[PEERS];
    throng_event events[MOST_EVENTS];
    size_t count;
    read_counts(peer, counts);
    must(throng_world_events(peer->world, events, MOST_EVENTS, sizeof *events, &count));
    for (size_t at = 0; at < count; ++at) {
        if (events[at].kind != THRONG_EVENT_CUSTOM) continue;
        uint32_t* own = &counts[events[at].request];
        *own = *own == events[at].id ? *own + 1 : UINT32_MAX;
    }
    must(throng_world_set_game_state(peer->world, "counts", counts, sizeof counts));
}

static void run_frame(uint32_t player) {
    Peer* peer = &peers[player];
    loopback_receive(&net, player, peer->session);
    must(throng_session_update(peer->session, loopback_seconds(&net)));
    if (net.frame % 4 == 0 && tick_of(peer) < LAST_TICK - 60) {
        must(throng_world_send_custom(outbox, peer->given++, NULL, 0, NULL, 0));
        must(throng_session_submit(peer->session, outbox));
    }
    for (bool due = net.frame % 2 == 0; (due || info_of(peer).behind) && tick_of(peer) < LAST_TICK; due = false) {
        bool again;
        must(throng_session_begin_step(peer->session, &again));
        if (!again) break;
        while (again) {
            run_rules(peer);
            must(throng_session_end_step(peer->session, &again));
        }
    }
    // A packet may be for any player, once the leader is gone.
    loopback_send(&net, player, peer->session);
}

// Runs the players from `first` on, until they have all reached a tick. Returns the seconds that it took.
static double play_until(uint32_t first, uint64_t tick) {
    const double start = loopback_seconds(&net);
    for (bool done = false; !done && loopback_seconds(&net) < start + 60;) {
        loopback_advance(&net);
        done = true;
        for (uint32_t player = first; player < PEERS; ++player) {
            run_frame(player);
            done = done && tick_of(&peers[player]) >= tick;
        }
    }
    return loopback_seconds(&net) - start;
}

static void set_up(void) {
    throng_load_options load;
    throng_content content;
    must(throng_load_options_defaults(&load, sizeof load));
    load.agents = AGENTS;
    must(throng_content_load("builtin:siege.toml", &load, &content));
    for (uint32_t player = 0; player < PEERS; ++player) {
        throng_session_options options;
        must(throng_session_options_defaults(&options, sizeof options));
        options.player = player;
        options.players_to_start = PEERS;
        must(throng_world_create(content, NULL, &peers[player].world));
        must(throng_session_create(peers[player].world, &options, &peers[player].session));
    }
    must(throng_content_destroy(content));
    must(throng_outbox_create(&outbox));
}

static void end(const Peer* peer) {
    must(throng_session_destroy(peer->session));
    must(throng_world_destroy(peer->world));
}

int main(void) {
    loopback_open(&net);
    set_up();
    play_until(0, 90);
    if (info_of(&peers[2]).players == 7) puts("three players lay siege");

    const uint64_t hosts_last = tick_of(&peers[0]);
    end(&peers[0]);
    puts("the host is ended");
    if (play_until(1, hosts_last + 1) <= 2)
        printf("player %u leads, and the siege goes on within two seconds\n", (unsigned)info_of(&peers[2]).leader);

    play_until(1, LAST_TICK);
    uint64_t checksums[PEERS];
    uint32_t counts[PEERS];
    for (uint32_t player = 1; player < PEERS; ++player)
        must(throng_world_checksum(peers[player].world, &checksums[player]));
    read_counts(&peers[2], counts);
    if (counts[1] == peers[1].given && counts[2] == peers[2].given && checksums[1] == checksums[2])
        puts("each order ran once, and the two who are left agree");

    for (uint32_t player = 1; player < PEERS; ++player) end(&peers[player]);
    must(throng_world_destroy(outbox));
    loopback_close(&net);
    return 0;
}
