// Batch tasks on agents that the host moves, through the shared library.
#include "check.h"

static const char CONTENT[] =
    "teams = { blue = {}, red = {} }\n"
    "templates.hunt = { lock = 'soft' }\n"
    "ground = { size = [200, 200], origin = [-100, -100], shapes = [{ at = [0, 80], size = [200, 4] }] }\n"
    "units.hound = { host_moved = true, sight = 5, max_chase_distance = 50, attack = { range = 1, damage = 0 } }\n"
    "units.page = { host_moved = true, sight = 0, acceptance_radius = 3 }\n"
    "units.walker = { sight = 0 }\n";

enum { BLUE, RED };

static throng_world world;
static throng_entity hounds[3], prey;
static throng_event events[32];
static size_t event_count;
static throng_task_options options;
// The last step's task events, a letter and a count each: Start, Fail, Interrupt, Transfer, sUccess, End.
static char story[64];

static const char* step(void) {
    OK(throng_world_step(world));
    OK(throng_world_events(world, ARRAY(events), &event_count));
    int length = 0;
    story[0] = 0;
    for (size_t at = 0; at < event_count; ++at) {
        const uint32_t kind = events[at].kind - THRONG_EVENT_TASK_START;
        if (kind < 6) length += snprintf(story + length, 8, "%c%d", "SFITUE"[kind], (int)events[at].count);
    }
    return story;
}

#define STEP(wanted) check(strcmp(step(), wanted) == 0, story, __FILE__, __LINE__)

static throng_event event_of(throng_event_kind kind) {
    size_t at = 0;
    while (at < event_count && events[at].kind != kind) ++at;
    CHECK(at < event_count);
    return events[at];
}

#define FAILED(who, reason)                                      \
    CHECK(event_of(THRONG_EVENT_TASK_FAIL).agents[0] == (who) && \
          event_of(THRONG_EVENT_TASK_FAIL).details[0] == THRONG_FAIL_##reason)

static throng_entity spawn(const char* unit, uint32_t team, float x, float z) {
    uint32_t ticket;
    throng_entity agent;
    size_t count;
    OK(throng_world_open_ticket(world, unit, &ticket));
    OK(throng_world_request(
        world, ticket, &(throng_request){.size = sizeof(throng_request), .team = team, .position = {x, 0, z}}, NULL));
    step();
    OK(throng_world_ticket_agents(world, ticket, &agent, 1, &count));
    return agent;
}

static throng_agent look_at(throng_entity agent) {
    throng_agent info;
    OK(throng_world_read_agents(world, &agent, 1, INFO(info)));
    return info;
}

static void put(throng_entity agent, float x, float z) {
    OK(throng_world_set_positions(world, &agent, 1, &(throng_vec3){x, 0, z}, 1, NULL, 0));
}

static void kill(throng_entity agent) { OK(throng_world_set_health(world, &agent, 1, &(float){0}, 1)); }

static uint32_t chase(const throng_entity* agents, size_t count) {
    uint32_t task;
    OK(throng_task_chase(world, agents, count, prey, &options, &task));
    return task;
}

static uint32_t move(const throng_entity* agents, size_t count, float x, float z) {
    uint32_t task;
    OK(throng_task_move_to(world, agents, count, &(throng_vec3){x, 0, z}, 1, &options, &task));
    return task;
}

static size_t lines_at(double now, throng_debug_line* first) {
    throng_debug_line lines[8];
    size_t count;
    OK(throng_task_debug_lines(world, now, ARRAY(lines), &count));
    if (count > 0) *first = lines[0];
    return count;
}

static void an_invalid_target_fails_every_agent(void) {
    OK(throng_world_set_flag(world, &prey, 1, THRONG_FLAG_ACTIVE, false));
    chase(hounds, 3);
    STEP("F3E3");
    FAILED(hounds[0], INVALID_TARGET);
}

static void activation_is_separate_and_leaves_out_the_unfit(void) {
    move(hounds, 1, 0, -50);
    kill(hounds[2]);
    options.deferred = true;
    const uint32_t task = chase((throng_entity[]){hounds[1], prey, hounds[0], hounds[1], hounds[2], 999}, 6);
    STEP("S1");
    OK(throng_task_activate(world, task));
    FAILS(throng_task_activate(world, task), REFUSED, "activ");
    CHECK(look_at(hounds[0]).task == task && look_at(hounds[0]).target == prey);
    STEP("S2E0");
    CHECK(events[0].agents[0] == hounds[1] && events[0].agents[1] == hounds[0]);
    step();
    CHECK(look_at(hounds[0]).velocity.z > 0 && look_at(hounds[0]).position.z == 0);
}

static void the_dead_fail_and_the_rest_succeed_when_the_target_dies(void) {
    chase(hounds, 3);
    STEP("S3");
    kill(hounds[1]);
    STEP("F1");
    FAILED(hounds[1], DEAD);
    OK(throng_world_set_flag(world, hounds, 1, THRONG_FLAG_CAN_TARGET, false));
    STEP("F1");
    FAILED(hounds[0], CANNOT_TARGET);
    kill(prey);
    STEP("U1E2");
    CHECK(look_at(hounds[2]).task == 0);
    STEP("");
}

static void other_tasks_take_agents_over_and_keep_them(void) {
    const uint32_t first = chase(hounds, 3), second = chase(hounds, 1), third = move(&hounds[1], 1, 0, -50);
    STEP("S3S1S1T2");
    OK(throng_task_cancel(world, first));
    CHECK(look_at(hounds[0]).task == second && look_at(hounds[1]).task == third && look_at(hounds[2]).task == 0);
    CHECK(look_at(hounds[2]).target == prey);
    STEP("E0");
    move(&hounds[1], 1, 0, -60);
    STEP("S1E0");
}

static int interrupts_in_a_second(void) {
    int count = 0;
    for (int tick = 0; tick < 30; ++tick) count += strchr(step(), 'I') != NULL;
    return count;
}

static void a_soft_lock_is_interrupted_on_each_rising_edge_and_a_hard_one_never(void) {
    chase(&hounds[1], 1);
    options.template_key = "hunt";
    chase(hounds, 1);
    STEP("S1S1");
    CHECK(strcmp(events[1].name, "hunt") == 0);
    const throng_entity decoy = spawn("page", RED, -50, 0);
    for (int round = 0; round < 2; ++round) {
        put(decoy, 1, 2);
        CHECK(interrupts_in_a_second() == 1 && look_at(hounds[0]).target == decoy && look_at(hounds[1]).target == prey);
        put(decoy, -50, 0);
        CHECK(interrupts_in_a_second() == 0 && look_at(hounds[0]).target == prey);
    }
    options.template_key = "hnut";
    FAILS(throng_task_chase(world, hounds, 1, prey, &options, NULL), NOT_FOUND, "did you mean \"hunt\"");
}

static void only_a_hard_lock_fails_beyond_the_chase_distance(void) {
    chase(hounds, 1);
    options.lock = THRONG_LOCK_SOFT;
    chase(&hounds[1], 1);
    put(prey, 0, 49);
    STEP("S1S1");
    put(prey, 0, 51);
    STEP("F1E1");
    FAILED(hounds[0], TOO_FAR);
}

static void an_agent_is_stuck_only_out_of_range_and_within_the_fail_radius(void) {
    options.stuck_seconds = 1;
    options.fail_radius = 25;
    put(hounds[1], 0, 19);
    put(hounds[2], 0, -20);
    chase(hounds, 3);
    STEP("S3");
    for (int tick = 2; tick < 30; ++tick) STEP("");
    STEP("F1");
    FAILED(hounds[0], STUCK);
    for (int tick = 0; tick < 60; ++tick) STEP("");
}

static void no_path_fails_and_the_acceptance_radius_succeeds_in_the_order_of_kinds(void) {
    const throng_entity group[] = {spawn("page", BLUE, 10, 18), spawn("page", BLUE, 10, 0),
                                   spawn("page", BLUE, 20, 90)};
    chase(group, 3);
    STEP("S3");
    put(group[0], 0, 17.5F);
    move(&group[1], 1, 0, -50);
    STEP("S1F1T1U1E1");
    FAILED(group[2], NO_PATH);
}

static void a_move_succeeds_on_arrival_and_can_be_interrupted(void) {
    const throng_entity walkers[] = {spawn("walker", BLUE, 30, 0), spawn("walker", BLUE, 40, 0)};
    OK(throng_task_move_to(world, walkers, 2, (throng_vec3[]){{30, 0, 3}, {40, 0, 9}}, 2, NULL, NULL));
    for (int tick = 0; tick < 150 && !strchr(story, 'E'); ++tick) step();
    CHECK(strcmp(story, "U1E0") == 0 && fabsf(look_at(walkers[0]).position.z - 3) < 0.3F &&
          fabsf(look_at(walkers[1]).position.z - 9) < 0.3F);
    move(walkers, 1, 0, 90);
    STEP("S1");
    STEP("F1E1");

    options.interruptible = true;
    const uint32_t task = move(hounds, 1, 0, -50);
    put(prey, 0, 4);
    CHECK(interrupts_in_a_second() == 1 && look_at(hounds[0]).velocity.z > 0);
    kill(prey);
    CHECK(interrupts_in_a_second() == 0 && look_at(hounds[0]).velocity.z < 0 && look_at(hounds[0]).task == task);
}

static void lines_last_between_ticks_until_their_wall_clock_time_is_up(void) {
    throng_debug_line line = {0};
    chase(&hounds[2], 1);
    options.draw_seconds = 2;
    chase(hounds, 1);
    step();
    CHECK(lines_at(100, &line) == 1 && line.rgba[0] == 255 && line.rgba[1] == 0 && line.rgba[2] == 255 &&
          line.to.z == 20);
    CHECK(lines_at(101.9, &line) == 1 && lines_at(102.1, &line) == 0);
    options.lock = THRONG_LOCK_SOFT;
    const uint32_t soft = chase(&hounds[1], 1);
    step();
    CHECK(lines_at(103, &line) == 1 && line.task == soft && line.rgba[1] > 100 && line.rgba[2] == 0);
    OK(throng_task_cancel(world, soft));
    CHECK(lines_at(103, &line) == 0);
}

static void ids_come_from_the_world_and_skip_zero(void) {
    CHECK(chase(hounds, 1) == 1);
    OK(throng_task_set_counter(world, 0xfffffffe));
    CHECK(chase(hounds, 1) == 0xffffffff && chase(hounds, 1) == 2);
}

static void a_restored_world_goes_on_exactly_with_no_second_start(void) {
    chase(hounds, 2);
    options.deferred = true;
    const uint32_t waiting = chase(&hounds[2], 1);
    STEP("S2");
    kill(hounds[0]);
    throng_bytes saved;
    const uint8_t* data;
    size_t size;
    uint64_t sums[2];
    OK(throng_world_save(world, &saved));
    OK(throng_bytes_data(saved, &data, &size));
    for (int run = 0; run < 2; ++run) {
        OK(throng_task_activate(world, waiting));
        STEP("S1F1");
        OK(throng_world_checksum(world, &sums[run]));
        OK(throng_world_load(world, data, size));
    }
    CHECK(sums[0] == sums[1]);
    OK(throng_bytes_destroy(saved));
}

static void lockstep_takes_only_commands_and_a_resync_rebuilds_tasks(void) {
    throng_world outbox;
    throng_bytes bytes;
    const uint8_t* data;
    size_t size;
    throng_world_info info;
    uint32_t task;
    OK(throng_world_set_lockstep(world, true));
    FAILS(throng_task_chase(world, hounds, 3, prey, NULL, NULL), REFUSED, "lockstep");
    OK(throng_outbox_create(&outbox));
    OK(throng_task_chase(outbox, hounds, 3, prey, NULL, NULL));
    OK(throng_outbox_take(outbox, &bytes));
    OK(throng_bytes_data(bytes, &data, &size));
    OK(throng_world_get_info(world, INFO(info)));
    OK(throng_world_submit(world, info.tick, 0, 0, data, size));
    OK(throng_bytes_destroy(bytes));
    OK(throng_world_destroy(outbox));
    STEP("S3");

    OK(throng_task_capture(world, 1, &bytes));
    OK(throng_bytes_data(bytes, &data, &size));
    OK(throng_world_set_lockstep(world, false));
    OK(throng_task_set_resyncing(world, true));
    FAILS(throng_task_chase(world, hounds, 3, prey, NULL, NULL), REFUSED, "rebuilding");
    OK(throng_task_terminate(world, 1, false));
    CHECK(look_at(hounds[0]).task == 1);
    OK(throng_task_rebuild(world, data, size, &task));
    OK(throng_task_activate(world, task));
    OK(throng_task_set_resyncing(world, false));
    STEP("");
    kill(prey);
    STEP("U3E0");
    CHECK(event_of(THRONG_EVENT_TASK_END).id == 1);
    OK(throng_bytes_destroy(bytes));
}

int main(void) {
    void (*const cases[])(void) = {
        an_invalid_target_fails_every_agent,
        activation_is_separate_and_leaves_out_the_unfit,
        the_dead_fail_and_the_rest_succeed_when_the_target_dies,
        other_tasks_take_agents_over_and_keep_them,
        a_soft_lock_is_interrupted_on_each_rising_edge_and_a_hard_one_never,
        only_a_hard_lock_fails_beyond_the_chase_distance,
        an_agent_is_stuck_only_out_of_range_and_within_the_fail_radius,
        no_path_fails_and_the_acceptance_radius_succeeds_in_the_order_of_kinds,
        a_move_succeeds_on_arrival_and_can_be_interrupted,
        lines_last_between_ticks_until_their_wall_clock_time_is_up,
        ids_come_from_the_world_and_skip_zero,
        a_restored_world_goes_on_exactly_with_no_second_start,
        lockstep_takes_only_commands_and_a_resync_rebuilds_tasks,
    };
    throng_content content;
    OK(throng_content_from_text("tasks.toml", CONTENT, &content));
    for (size_t at = 0; at < COUNT(cases); ++at) {
        OK(throng_world_create(content, NULL, &world));
        OK(throng_task_options_defaults(INFO(options)));
        for (int hound = 0; hound < 3; ++hound) hounds[hound] = spawn("hound", BLUE, 2.0F * (float)hound, 0);
        prey = spawn("page", RED, 0, 20);
        cases[at]();
        OK(throng_world_destroy(world));
    }
    OK(throng_content_destroy(content));
    return 0;
}
