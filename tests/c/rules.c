// The game's own commands and state, spawning at once, the memory limit and a migrating load, through the shared
// library.
#include "check.h"

static const char GAME[] =
    "units.ox = {}\nunits.cart = {}\nprefabs.wagon.members = [{ unit = 'ox' }, { unit = 'cart' }]";

static throng_world make(const char* text, const throng_world_options* options) {
    throng_content content;
    throng_world world;
    OK(throng_content_from_text("game.toml", text, &content));
    OK(throng_world_create(content, options, &world));
    OK(throng_content_destroy(content));
    return world;
}

static size_t agents_in(throng_world world) {
    size_t count;
    OK(throng_world_agents(world, NULL, 0, &count));
    return count;
}

// Its name is null if there is none.
static throng_event event_of(throng_world world, throng_event_kind kind) {
    throng_event events[8];
    size_t count;
    OK(throng_world_events(world, ARRAY(events), &count));
    for (size_t at = 0; at < count; ++at) {
        if (events[at].kind == kind) return events[at];
    }
    return (throng_event){0};
}

static void a_spawn_whose_list_does_not_fit_spawns_nobody(void) {
    const throng_world world = make(GAME, NULL);
    throng_entity agents[2];
    size_t count = 0;
    FAILS(throng_world_spawn(world, "wagon", 0, NULL, agents, 1, &count), BUFFER, "2 items");
    CHECK(count == 2 && agents_in(world) == 0);

    throng_placement placement;
    throng_agent found[2];
    OK(throng_placement_defaults(INFO(placement)));
    placement.positions = (throng_vec3[]){{1, 0, 2}, {3, 0, 4}};
    placement.position_count = 2;
    OK(throng_world_spawn(world, "wagon", 0, &placement, agents, 2, &count));
    OK(throng_world_read_agents(world, agents, 2, found, sizeof *found));
    CHECK(found[0].unit != found[1].unit && found[1].position.z == 4);
    OK(throng_world_spawn(world, "ox", 5, NULL, NULL, 0, &count));
    CHECK(count == 5 && agents_in(world) == 7);
    OK(throng_world_destroy(world));
}

static void an_outbox_spawns_and_sends_when_its_orders_run(void) {
    const throng_world world = make(GAME, NULL);
    throng_world outbox;
    throng_bytes orders;
    const uint8_t* data;
    size_t size = 9;
    OK(throng_outbox_create(&outbox));
    OK(throng_world_spawn(outbox, "ox", 3, NULL, NULL, 0, &size));
    CHECK(size == 0);
    OK(throng_world_send_custom(outbox, 7, NULL, 0, "a\0b", 3));
    OK(throng_outbox_take(outbox, &orders));
    OK(throng_bytes_data(orders, &data, &size));
    OK(throng_world_submit(world, 0, 4, 0, data, size));
    OK(throng_world_step(world));
    const throng_event custom = event_of(world, THRONG_EVENT_CUSTOM);
    CHECK(custom.id == 7 && custom.request == 4 && custom.data_size == 3 && memcmp(custom.data, "a\0b", 3) == 0);
    CHECK(event_of(world, THRONG_EVENT_CREATED).count == 3);
    OK(throng_bytes_destroy(orders));
    OK(throng_world_destroy(outbox));
    OK(throng_world_destroy(world));
}

static void state_reads_back_and_what_was_never_set_has_no_bytes(void) {
    const throng_world world = make(GAME, NULL);
    throng_entity oxen[2];
    uint16_t loads[2] = {9, 9};
    size_t count;
    OK(throng_world_spawn(world, "ox", 2, NULL, oxen, 2, &count));
    OK(throng_world_get_game_state(world, "gold", loads, sizeof loads, &count));
    CHECK(count == 0 && loads[0] == 9);
    OK(throng_world_set_agent_state(world, &oxen[1], 1, "load", sizeof *loads, &(uint16_t){500}, sizeof *loads));
    OK(throng_world_get_agent_state(world, oxen[0], "load", NULL, 0, &count));
    CHECK(count == 0);
    OK(throng_world_read_agent_states(world, oxen, 2, "load", sizeof *loads, loads, sizeof loads));
    CHECK(loads[0] == 0 && loads[1] == 500);
    OK(throng_world_destroy(world));
}

static void the_sync_test_names_what_rules_with_a_memory_of_their_own_get_wrong(void) {
    throng_world_options options;
    throng_world_info info;
    OK(throng_world_options_defaults(INFO(options)));
    options.sync_test = true;
    const throng_world world = make(GAME, &options);
    uint8_t runs = 0;
    OK(throng_world_set_lockstep(world, true));
    OK(throng_world_begin_tick(world));
    for (bool again = true; again;) {
        runs += 1;
        OK(throng_world_get_info(world, INFO(info)));
        CHECK(info.in_rules);
        OK(throng_world_set_game_state(world, "runs", &runs, 1));
        OK(throng_world_end_tick(world, &again));
    }
    CHECK(runs == 2 && strstr(event_of(world, THRONG_EVENT_DESYNC).name, "runs"));
    FAILS(throng_world_set_game_state(world, "runs", &runs, 1), REFUSED, "lockstep");
    OK(throng_world_destroy(world));
}

static void a_spawn_past_the_memory_limit_is_refused(void) {
    throng_world_options options;
    throng_world_info info;
    size_t count;
    OK(throng_world_options_defaults(INFO(options)));
    options.memory_limit = 1 << 20;
    const throng_world world = make(GAME, &options);
    OK(throng_world_spawn(world, "ox", 100, NULL, NULL, 0, &count));
    FAILS(throng_world_spawn(world, "ox", 100000, NULL, NULL, 0, &count), LIMIT, "limit");
    OK(throng_world_get_info(world, INFO(info)));
    CHECK(agents_in(world) == 100 && info.counted_bytes > 0 && info.counted_bytes <= options.memory_limit);
    OK(throng_world_destroy(world));
}

static void a_migrating_load_reports_what_it_dropped(void) {
    const throng_world before = make(GAME, NULL);
    const throng_world after = make("units.ox = { health = 5 }", NULL);
    throng_bytes save;
    const uint8_t* data;
    size_t size;
    throng_migration report;
    throng_change change;
    OK(throng_world_spawn(before, "wagon", 6, NULL, NULL, 0, &size));
    OK(throng_world_save(before, &save));
    OK(throng_bytes_data(save, &data, &size));
    OK(throng_world_load_migrating(after, data, size, &report));
    OK(throng_migration_changes(report, &change, 1, sizeof change, &size));
    CHECK(size == 1 && change.kind == THRONG_CHANGE_DROPPED && change.agents == 3 && strstr(change.what, "cart"));
    CHECK(strstr(change.text, "(3 agents)") && agents_in(after) == 3);
    OK(throng_migration_destroy(report));
    OK(throng_bytes_destroy(save));
    OK(throng_world_destroy(before));
    OK(throng_world_destroy(after));
}

int main(void) {
    a_spawn_whose_list_does_not_fit_spawns_nobody();
    an_outbox_spawns_and_sends_when_its_orders_run();
    state_reads_back_and_what_was_never_set_has_no_bytes();
    the_sync_test_names_what_rules_with_a_memory_of_their_own_get_wrong();
    a_spawn_past_the_memory_limit_is_refused();
    a_migrating_load_reports_what_it_dropped();
    return 0;
}
