// A server and two thin clients. Raiders run at a company of guards through the fog, and a guard shoots at their
// leader.
//
// Only the server's world simulates. A client's shows what its team sees, and is queried with the same calls.
#include "loopback.h"

static const char CONTENT[] =
    "teams = { guards = {}, raiders = {} }\n"
    "fog = {}\n"
    "ground = { size = [160, 80], origin = [-80, -40] }\n"
    "units.soldier = { tree = 'fight', speed = 5, sight = 20, attack = { damage = 25, cooldown = 1 } }\n"
    "trees.fight.states = [\n"
    "  { name = 'fight', when = 'has_target', tasks = [{ task = 'engage' }] },\n"
    "  { name = 'wait', tasks = [{ task = 'wait' }], transitions = [{ when = 'has_target', to = 'fight' }] },\n"
    "]\n";

// The server is peer 0. Each client is a player, with the team before its number.
enum { SERVER, GUARD, RAIDER };
enum { COMPANY = 100, MOST_EVENTS = 64, SHOT = 1 };

// The bytes of the custom command for a shot: its ray, and the moment that the player's screen showed.
typedef struct {
    uint64_t tick;
    float alpha;
    throng_vec3 from, to;
} Shot;

typedef struct {
    throng_world world;
    throng_session session;
    size_t deaths, refusals;
} Peer;

static Loopback net;
static Peer peers[PEERS];
static throng_world outbox;
// Whom the shot hit, and whom it would hit among the agents as they are on the server.
static throng_ray_hit hit, plain_hit;

static throng_filter team_of(uint32_t player) {
    throng_filter filter;
    must(throng_filter_defaults(&filter, sizeof filter));
    filter.teams = 1U << (player - 1);
    return filter;
}

// Lists the living of a player's team that a peer knows of.
static size_t company(uint32_t peer, uint32_t player, throng_entity* agents) {
    const throng_filter filter = team_of(player);
    size_t count;
    must(throng_world_select_planes(peers[peer].world, NULL, 0, &filter, agents, agents ? COMPANY : 0, &count));
    return count;
}

static void judge_shot(const throng_event* command) {
    Shot shot;
    if (command->data_size != sizeof shot) return;
    memcpy(&shot, command->data, sizeof shot);
    const throng_filter raiders = team_of(RAIDER);
    // The bytes come from another machine, so either call may refuse them. A game would check where the ray starts,
    // too.
    throng_session_raycast(peers[SERVER].session, command->request, shot.tick, shot.alpha, shot.from, shot.to, &raiders,
                           true, &hit, sizeof hit);
    throng_world_raycast(peers[SERVER].world, shot.from, shot.to, &raiders, true, &plain_hit, sizeof plain_hit);
}

static void read_events(Peer* peer) {
    throng_event events[MOST_EVENTS];
    size_t count;
    must(throng_world_events(peer->world, events, MOST_EVENTS, sizeof *events, &count));
    for (size_t at = 0; at < count; ++at) {
        if (events[at].kind == THRONG_EVENT_DEATH) peer->deaths += events[at].count;
        if (events[at].kind == THRONG_EVENT_REFUSED) peer->refusals += 1;
        if (events[at].kind == THRONG_EVENT_CUSTOM && events[at].id == SHOT) judge_shot(&events[at]);
    }
}

static throng_session_info info_of(uint32_t peer) {
    throng_session_info info;
    must(throng_session_get_info(peers[peer].session, &info, sizeof info));
    return info;
}

// The loop is the same on the server and on a client.
static void run_frame(uint32_t own) {
    Peer* peer = &peers[own];
    loopback_receive(&net, own, peer->session);
    must(throng_session_update(peer->session, loopback_seconds(&net)));
    for (bool due = net.frame % 2 == 0; due || info_of(own).behind; due = false) {
        bool stepped;
        must(throng_session_step(peer->session, &stepped));
        if (!stepped) break;
        read_events(peer);
    }
    loopback_send(&net, own, peer->session);
}

static void play(int frames) {
    for (int frame = 0; frame < frames; ++frame) {
        loopback_advance(&net);
        for (uint32_t peer = 0; peer < PEERS; ++peer) run_frame(peer);
    }
}

static void set_up(void) {
    throng_content content;
    must(throng_content_from_text("raid.toml", CONTENT, &content));
    for (uint32_t peer = 0; peer < PEERS; ++peer) must(throng_world_create(content, NULL, &peers[peer].world));
    must(throng_content_destroy(content));
    must(throng_outbox_create(&outbox));
    must(throng_session_create_server(peers[SERVER].world, NULL, &peers[SERVER].session));

    for (uint32_t player = GUARD; player <= RAIDER; ++player) {
        throng_placement placement;
        throng_entity agents[COMPANY];
        size_t count;
        must(throng_placement_defaults(&placement, sizeof placement));
        placement.team = player - 1;
        placement.position.x = player == GUARD ? -25 : 25;
        must(throng_world_spawn(peers[SERVER].world, "soldier", COMPANY, &placement, agents, COMPANY, &count));
        must(throng_world_tie_player(peers[SERVER].world, player, team_of(player).teams));
        must(throng_session_create_client(peers[player].world, NULL, &peers[player].session));
        must(throng_session_look_at(peers[player].session, (throng_vec3){0, 0, 0}));
    }
}

static void charge(uint32_t player, const throng_entity* agents, size_t count) {
    throng_task_options options;
    must(throng_task_options_defaults(&options, sizeof options));
    options.interruptible = true;
    must(throng_task_move_to(outbox, agents, count, &(throng_vec3){-25, 0, 0}, 1, &options, NULL));
    must(throng_session_submit(peers[player].session, outbox));
}

// The guard aims across the path of the foremost raider, where its own screen shows that one. Returns whom it aimed at.
static throng_entity shoot(void) {
    throng_entity seen[COMPANY];
    throng_agent raiders[COMPANY], foremost = {0};
    const size_t count = company(GUARD, RAIDER, seen);
    must(throng_world_read_agents(peers[GUARD].world, seen, count, raiders, sizeof *raiders));
    for (size_t at = 0; at < count; ++at) {
        if (at == 0 || raiders[at].position.x < foremost.position.x) foremost = raiders[at];
    }
    throng_world_info info;
    must(throng_world_get_info(peers[GUARD].world, &info, sizeof info));
    const throng_vec3 at = foremost.position;
    const Shot shot = {info.tick, 1, {at.x, 1, at.z - 0.6F}, {at.x, 1, at.z}};
    must(throng_world_send_custom(outbox, SHOT, NULL, 0, &shot, sizeof shot));
    must(throng_session_submit(peers[GUARD].session, outbox));
    return foremost.id;
}

int main(void) {
    loopback_open(&net);
    set_up();
    play(2 * FRAMES_A_SECOND);
    if (info_of(SERVER).players == (1U << GUARD | 1U << RAIDER)) puts("both clients have joined");
    if (company(GUARD, GUARD, NULL) == COMPANY && company(RAIDER, RAIDER, NULL) == COMPANY &&
        company(GUARD, RAIDER, NULL) + company(RAIDER, GUARD, NULL) == 0)
        puts("each sees its own company, and not the other in the fog");

    throng_entity agents[COMPANY];
    must(throng_world_damage(outbox, agents, company(SERVER, GUARD, agents), &(float){1e6F}, 1, 0));
    charge(RAIDER, agents, company(RAIDER, RAIDER, agents));
    for (int frame = 0; frame < 20 * FRAMES_A_SECOND && company(GUARD, RAIDER, NULL) < 20; ++frame) play(1);
    if (peers[RAIDER].refusals == 1 && peers[SERVER].deaths == 0) puts("the raider cannot hurt the guards by command");

    const throng_entity aimed_at = shoot();
    play(FRAMES_A_SECOND);
    if (hit.agent != 0 && hit.agent == aimed_at && plain_hit.agent != aimed_at)
        puts("the guard's shot hits where it was aimed, though the raider has run on");

    play(60 * FRAMES_A_SECOND);
    const uint32_t victor = company(SERVER, GUARD, NULL) > 0 ? GUARD : RAIDER;
    if (peers[victor].deaths == peers[SERVER].deaths && peers[SERVER].deaths >= COMPANY &&
        company(victor, victor, NULL) == company(SERVER, victor, NULL))
        puts("the victor saw all who fell, and has the server's count of the living");

    for (uint32_t peer = 0; peer < PEERS; ++peer) {
        must(throng_session_destroy(peers[peer].session));
        must(throng_world_destroy(peers[peer].world));
    }
    must(throng_world_destroy(outbox));
    loopback_close(&net);
    return 0;
}
