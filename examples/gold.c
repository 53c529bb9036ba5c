// A two-player lockstep game with rules of its own: each player earns gold, and spends it on knights.
//
// Gold is the game's own state, and a purchase is a custom command. The second player joins late. Then the match is
// replayed, and its save is loaded after a balance patch. Both peers live in this process, with no network between
// them.
#include <string.h>

#include "must.h"

static const char RELEASE[] =
    "teams = { blue = {}, red = {} }\n"
    "units.knight = { tree = 'guard', health = 100 }\n"
    "trees.guard.states = [{ name = 'patrol', tasks = [{ task = 'wander', radius = 3 }] }]\n";
static const char PATCH[] =
    "teams = { blue = {}, red = {} }\n"
    "units.knight = { tree = 'guard', health = 120 }\n"
    "trees.guard.states = [{ name = 'patrol', tasks = [{ task = 'wander', radius = 8 }] }]\n";

enum { PLAYERS = 2, PRICE = 50, LAST_TICK = 150, MOST_EVENTS = 32 };
// The tags of the game's commands.
enum { BUY = 1 };

// All that the rules remember. It lives in the world, so a late joiner, a save and a checksum all have it.
typedef struct {
    uint32_t gold[PLAYERS];
} Treasury;

typedef struct {
    throng_world world;
    throng_world outbox;
    throng_session session;
} Peer;

static Treasury treasury_of(throng_world world) {
    Treasury treasury = {{0}};
    size_t size;
    must(throng_world_get_game_state(world, "treasury", &treasury, sizeof treasury, &size));
    return treasury;
}

static uint64_t tick_of(throng_world world) {
    throng_world_info info;
    must(throng_world_get_info(world, &info, sizeof info));
    return info.tick;
}

static uint64_t checksum_of(throng_world world) {
    uint64_t checksum;
    must(throng_world_checksum(world, &checksum));
    return checksum;
}

static throng_world make_world(const char* text) {
    throng_content content;
    throng_world world;
    must(throng_content_from_text("gold.toml", text, &content));
    must(throng_world_create(content, NULL, &world));
    must(throng_content_destroy(content));
    return world;
}

// A command's bytes come from another machine, so the rules trust none of them. Returns whether it was carried out.
static bool buy(throng_world world, Treasury* treasury, const throng_event* command) {
    const uint32_t player = command->request;
    throng_placement placement;
    must(throng_placement_defaults(&placement, sizeof placement));
    if (player >= PLAYERS || command->data_size != sizeof placement.position || treasury->gold[player] < PRICE)
        return false;
    memcpy(&placement.position, command->data, sizeof placement.position);
    placement.team = player;

    throng_entity knight;
    size_t count;
    if (throng_world_spawn(world, "knight", 1, &placement, &knight, 1, &count) != THRONG_OK) return false;
    treasury->gold[player] -= PRICE;
    return true;
}

// Every peer runs this in each tick's window, and comes to the same result.
static void run_rules(throng_world world, bool narrate) {
    Treasury treasury = treasury_of(world);
    throng_event events[MOST_EVENTS];
    size_t count;
    must(throng_world_events(world, events, MOST_EVENTS, sizeof *events, &count));
    for (size_t at = 0; at < count; ++at) {
        if (events[at].kind != THRONG_EVENT_CUSTOM || events[at].id != BUY) continue;
        const bool bought = buy(world, &treasury, &events[at]);
        if (narrate) printf("player %u %s a knight\n", (unsigned)events[at].request, bought ? "buys" : "cannot afford");
    }
    for (int player = 0; player < PLAYERS; ++player) treasury.gold[player] += 1;
    must(throng_world_set_game_state(world, "treasury", &treasury, sizeof treasury));
}

static Peer join(uint32_t player) {
    Peer peer;
    throng_session_options options;
    must(throng_session_options_defaults(&options, sizeof options));
    options.player = player;
    options.players_to_start = 1;
    peer.world = make_world(RELEASE);
    must(throng_outbox_create(&peer.outbox));
    must(throng_session_create(peer.world, &options, &peer.session));
    return peer;
}

static void click_to_buy(Peer* peer, throng_vec3 where) {
    must(throng_world_send_custom(peer->outbox, BUY, NULL, 0, &where, sizeof where));
    must(throng_session_submit(peer->session, peer->outbox));
}

static void run_frame(Peer* peers, uint32_t player, double now) {
    const Peer* peer = &peers[player];
    must(throng_session_update(peer->session, now));

    bool stepped = false;
    if (tick_of(peer->world) < LAST_TICK) must(throng_session_begin_step(peer->session, &stepped));
    // Only the sync test ever asks for the rules again.
    for (bool again = stepped; again;) {
        run_rules(peer->world, player == 0);
        must(throng_session_end_step(peer->session, &again));
    }

    for (;;) {
        throng_packet packet;
        must(throng_session_next_packet(peer->session, &packet, sizeof packet));
        if (packet.size == 0) break;
        must(throng_session_receive(peers[packet.to].session, player, packet.data, packet.size));
    }
    for (;;) {
        throng_session_event event;
        must(throng_session_next_event(peer->session, &event, sizeof event));
        if (event.kind == THRONG_SESSION_NONE) break;
        if (event.kind == THRONG_SESSION_JOINED && player == 0 && event.player == 1) puts("player 1 joins");
        if (event.kind == THRONG_SESSION_DIVERGED) printf("player %u is out of step\n", (unsigned)event.player);
    }
}

static void play(Peer* peers) {
    peers[0] = join(0);
    must(throng_world_start_recording(peers[0].world));
    uint32_t present = 1;
    for (int frame = 0; frame < 2 * LAST_TICK; ++frame) {
        if (frame == 10 || frame == 60) click_to_buy(&peers[0], (throng_vec3){-20, 0, 0});
        if (frame == 80) {
            peers[present++] = join(1);
            // Worth turning on while a game's rules are being written.
            must(throng_world_set_sync_test(peers[1].world, true));
        }
        if (frame == 110) click_to_buy(&peers[1], (throng_vec3){20, 0, 0});
        for (uint32_t player = 0; player < present; ++player) run_frame(peers, player, frame / 30.0);
    }
    const Treasury treasury = treasury_of(peers[1].world);
    const bool agree = checksum_of(peers[0].world) == checksum_of(peers[1].world);
    printf("both peers have %u and %u gold, and %s\n", (unsigned)treasury.gold[0], (unsigned)treasury.gold[1],
           agree ? "the same checksum" : "different checksums");
}

// A recording holds what the rules did, so it plays without them.
static void replay(throng_world recorded) {
    throng_bytes recording;
    const uint8_t* data;
    size_t size;
    must(throng_world_take_recording(recorded, true, &recording));
    must(throng_bytes_data(recording, &data, &size));

    throng_replay player;
    throng_world world;
    throng_replay_result result = THRONG_REPLAY_RESULT_VERIFIED;
    must(throng_replay_open(data, size, (throng_content){0}, NULL, &player, &world));
    while (result == THRONG_REPLAY_RESULT_VERIFIED) must(throng_replay_step(player, world, &result));
    printf("the replay %s %u ticks\n", result == THRONG_REPLAY_RESULT_ENDED ? "verifies all" : "fails after",
           (unsigned)tick_of(world));
    must(throng_replay_destroy(player));
    must(throng_world_destroy(world));
    must(throng_bytes_destroy(recording));
}

static void load_after_the_patch(throng_world played) {
    throng_bytes save;
    const uint8_t* data;
    size_t size;
    must(throng_world_save(played, &save));
    must(throng_bytes_data(save, &data, &size));

    const throng_world patched = make_world(PATCH);
    if (throng_world_load(patched, data, size) == THRONG_ERROR_MISMATCH) puts("the strict load refuses the patch");
    throng_migration report;
    throng_change changes[8];
    size_t count;
    must(throng_world_load_migrating(patched, data, size, &report));
    must(throng_migration_changes(report, changes, 8, sizeof *changes, &count));
    for (size_t at = 0; at < count; ++at) puts(changes[at].text);

    const Treasury treasury = treasury_of(patched);
    must(throng_world_agents(patched, NULL, 0, &count));
    printf("after the patch: %u knights, and %u and %u gold\n", (unsigned)count, (unsigned)treasury.gold[0],
           (unsigned)treasury.gold[1]);
    must(throng_migration_destroy(report));
    must(throng_world_destroy(patched));
    must(throng_bytes_destroy(save));
}

int main(void) {
    Peer peers[PLAYERS];
    play(peers);
    replay(peers[0].world);
    load_after_the_patch(peers[1].world);
    for (int player = 0; player < PLAYERS; ++player) {
        must(throng_session_destroy(peers[player].session));
        must(throng_world_destroy(peers[player].outbox));
        must(throng_world_destroy(peers[player].world));
    }
    return 0;
}
