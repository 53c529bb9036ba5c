// A small strategy game in lockstep. The raiders buy a company, march it over a bridge in formation, and break a gate.
// The town pays to pour tar on them. Both peers live in this process, with no network between them.
//
// Orders that are free go straight into the outbox. Those that cost gold are custom commands, which the rules carry
// out.
#include "must.h"

static const char GAME[] =
    "teams = { raiders = {}, town = {} }\n"
    "effects.tarred = { seconds = 6, modifiers.speed.scale = 0.5 }\n"
    "units.raider = { sight = 0, attack = { range = 1, damage = 20 } }\n"
    "units.gate = { footprint.size = [8, 1], health = 1500, sight = 0 }\n"
    "templates.storm = { unreachable = 'break_through' }\n"
    "scenario.armies = [{ name = 'gate', prefab = 'gate', team = 'town', at = [0, 30] }]\n"
    "[ground]\n"
    "size = [60, 90]\n"
    "origin = [-30, -40]\n"
    "shapes = [\n"
    "  { at = [0, 0], size = [60, 8], kind = 'water' },\n"
    "  { at = [-17, 30], size = [26, 2] },\n"
    "  { at = [17, 30], size = [26, 2] },\n"
    "]\n"
    "floors = [\n"
    "  { at = [0, -8], size = [6, 6], height = [0, 2], solid = true },\n"
    "  { at = [0, 0], size = [6, 10], height = 2 },\n"
    "  { at = [0, 8], size = [6, 6], height = [2, 0], solid = true },\n"
    "]\n";

// Teams are numbered in alphabetical order, and each player has the team of its own number.
enum { RAIDERS, TOWN, PLAYERS };
enum { COMPANY = 24, COMPANY_PRICE = 60, TAR_PRICE = 200, MOST_EVENTS = 64, LAST_TICK = 3000 };
// The tags of custom commands, and those of tasks.
enum { BUY_COMPANY = 1, POUR_TAR };
enum { MARCH = 1, STORM };

static const throng_vec3 CAMP = {0, 0, -24};
static const throng_vec3 BRIDGE = {0, 2, 0};
static const throng_vec3 FIELD = {0, 0, 22};
static const throng_vec3 MARKET = {0, 0, 42};

// All that the rules remember. It lives in the world.
typedef struct {
    uint32_t gold[PLAYERS];
    uint32_t is_over;
} Game;

typedef struct {
    uint32_t player;
    throng_world world;
    throng_world outbox;
    throng_session session;
    // What this player's own hands remember, which the rules never read.
    bool has_paid;
    bool has_marched;
} Peer;

static Game game_of(throng_world world) {
    Game game = {{0}, 0};
    size_t size;
    must(throng_world_get_game_state(world, "game", &game, sizeof game, &size));
    return game;
}

// Lists the raiders within 3 m of the bridge's middle, and none who might be under it.
static size_t raiders_on_bridge(throng_world world, throng_entity* raiders) {
    throng_filter filter;
    size_t count;
    must(throng_filter_defaults(&filter, sizeof filter));
    filter.teams = 1U << RAIDERS;
    const throng_vec3 low = {-3, BRIDGE.y, -3};
    const throng_vec3 high = {3, BRIDGE.y + 1, 3};
    must(throng_world_select_box(world, low, high, &filter, raiders, COMPANY, &count));
    return count;
}

static size_t all_raiders(throng_world world, throng_entity* raiders) {
    throng_filter filter;
    size_t count;
    must(throng_filter_defaults(&filter, sizeof filter));
    filter.teams = 1U << RAIDERS;
    must(throng_world_select_planes(world, NULL, 0, &filter, raiders, COMPANY, &count));
    return count;
}

static bool pay(Game* game, uint32_t player, uint32_t price) {
    if (game->gold[player] < price) return false;
    game->gold[player] -= price;
    return true;
}

// Any player may send any custom command, so the rules check who did, and the price.
static void carry_out(throng_world world, Game* game, const throng_event* command) {
    throng_entity raiders[COMPANY];
    const uint32_t player = command->request;
    if (command->id == BUY_COMPANY && player == RAIDERS && all_raiders(world, raiders) == 0 &&
        pay(game, player, COMPANY_PRICE)) {
        throng_placement placement;
        size_t count;
        must(throng_placement_defaults(&placement, sizeof placement));
        placement.position = CAMP;
        placement.team = RAIDERS;
        must(throng_world_spawn(world, "raider", COMPANY, &placement, raiders, COMPANY, &count));
    }
    if (command->id == POUR_TAR && player == TOWN && pay(game, player, TAR_PRICE)) {
        const size_t count = raiders_on_bridge(world, raiders);
        must(throng_world_apply_effect(world, raiders, count, "tarred", 0));
    }
}

// Every peer runs this in each tick's window, and comes to the same result.
static void run_rules(throng_world world) {
    Game game = game_of(world);
    throng_event events[MOST_EVENTS];
    size_t count;
    must(throng_world_events(world, events, MOST_EVENTS, sizeof *events, &count));
    for (size_t at = 0; at < count; ++at) {
        if (events[at].kind == THRONG_EVENT_CUSTOM) carry_out(world, &game, &events[at]);
        if (events[at].kind == THRONG_EVENT_TASK_END && events[at].request == STORM) game.is_over = 1;
    }
    for (int player = 0; player < PLAYERS; ++player) game.gold[player] += 1;
    must(throng_world_set_game_state(world, "game", &game, sizeof game));
}

// The raiders' clicks: buy, form a line beyond the bridge, and with a shift-click storm the market.
static void play_raiders(Peer* peer) {
    if (!peer->has_paid && game_of(peer->world).gold[RAIDERS] >= COMPANY_PRICE) {
        must(throng_world_send_custom(peer->outbox, BUY_COMPANY, NULL, 0, NULL, 0));
        peer->has_paid = true;
    }
    throng_entity raiders[COMPANY];
    const size_t count = all_raiders(peer->world, raiders);
    if (peer->has_marched || count == 0) return;

    throng_task_options options;
    must(throng_task_options_defaults(&options, sizeof options));
    options.tag = MARCH;
    must(throng_task_form_up(peer->outbox, raiders, count, FIELD, 0, THRONG_FORMATION_LINE, 0, 0, NULL, 0, false,
                             &options, NULL));
    options.tag = STORM;
    options.template_key = "storm";
    options.queued = true;
    must(throng_task_move_to(peer->outbox, raiders, count, &MARKET, 1, &options, NULL));
    peer->has_marched = true;
}

// The town's one click, when the bridge is full.
static void play_town(Peer* peer) {
    throng_entity raiders[COMPANY];
    if (peer->has_paid || raiders_on_bridge(peer->world, raiders) < COMPANY / 3) return;
    must(throng_world_send_custom(peer->outbox, POUR_TAR, NULL, 0, NULL, 0));
    peer->has_paid = true;
}

// What a game would draw and play. It reads the events once the tick has ended.
static void show(throng_world world) {
    throng_event events[MOST_EVENTS];
    size_t count;
    must(throng_world_events(world, events, MOST_EVENTS, sizeof *events, &count));
    for (size_t at = 0; at < count; ++at) {
        const throng_event* event = &events[at];
        if (event->kind == THRONG_EVENT_TASK_START && event->request == MARCH)
            printf("%u raiders set out\n", (unsigned)event->count);
        if (event->kind == THRONG_EVENT_EFFECT_START) printf("those on the bridge are %s\n", event->name);
        if (event->kind == THRONG_EVENT_TASK_SUCCESS && event->request == MARCH)
            printf("%u stand in line before the gate\n", (unsigned)event->count);
        if (event->kind == THRONG_EVENT_DEATH) puts("the gate falls");
        if (event->kind == THRONG_EVENT_TASK_END && event->request == STORM)
            printf("the raiders hold the market, and %u were lost on the way\n", (unsigned)event->count);
        if (event->kind == THRONG_EVENT_REFUSED) printf("an order was refused: %s\n", event->name);
    }
}

static Peer join(throng_content content, uint32_t player) {
    Peer peer = {.player = player};
    must(throng_world_create(content, NULL, &peer.world));
    for (uint32_t each = 0; each < PLAYERS; ++each) must(throng_world_tie_player(peer.world, each, 1U << each));
    throng_session_options options;
    must(throng_session_options_defaults(&options, sizeof options));
    options.player = player;
    options.players_to_start = PLAYERS;
    must(throng_outbox_create(&peer.outbox));
    must(throng_session_create(peer.world, &options, &peer.session));
    return peer;
}

static void run_frame(Peer* peers, uint32_t player, double now) {
    Peer* peer = &peers[player];
    must(throng_session_update(peer->session, now));
    if (player == RAIDERS) play_raiders(peer);
    if (player == TOWN) play_town(peer);
    must(throng_session_submit(peer->session, peer->outbox));

    bool stepped = false;
    if (!game_of(peer->world).is_over) must(throng_session_begin_step(peer->session, &stepped));
    for (bool again = stepped; again;) {
        run_rules(peer->world);
        must(throng_session_end_step(peer->session, &again));
    }
    if (stepped && player == TOWN) show(peer->world);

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
        if (event.kind == THRONG_SESSION_DIVERGED) printf("player %u is out of step\n", (unsigned)event.player);
    }
}

int main(void) {
    throng_content content;
    must(throng_content_from_text("crossing.toml", GAME, &content));
    Peer peers[PLAYERS] = {join(content, RAIDERS), join(content, TOWN)};
    for (int frame = 0; frame < LAST_TICK; ++frame) {
        for (uint32_t player = 0; player < PLAYERS; ++player) run_frame(peers, player, frame / 30.0);
    }

    uint64_t checksums[PLAYERS];
    for (int player = 0; player < PLAYERS; ++player)
        must(throng_world_checksum(peers[player].world, &checksums[player]));
    const Game game = game_of(peers[TOWN].world);
    printf("the town has spent %d gold more, and the peers %s\n", (int)game.gold[RAIDERS] - (int)game.gold[TOWN],
           checksums[RAIDERS] == checksums[TOWN] ? "agree" : "differ");

    for (int player = 0; player < PLAYERS; ++player) {
        must(throng_session_destroy(peers[player].session));
        must(throng_world_destroy(peers[player].outbox));
        must(throng_world_destroy(peers[player].world));
    }
    must(throng_content_destroy(content));
    return 0;
}
