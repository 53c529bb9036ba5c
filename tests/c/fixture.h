// One good object of every type, for the calls that `tests/bad_input.rs` generates from the header.
#ifndef THRONG_TESTS_FIXTURE_H
#define THRONG_TESTS_FIXTURE_H

#include "check.h"

static const char CONTENT[] =
    "include = 'builtin:figure.toml'\n"
    "teams = { blue = {}, red = {} }\n"
    "variables.x = 1.0\n"
    "templates.x = { draw_seconds = 9 }\n"
    "ground = { size = [40, 40], links = [{ name = 'x', from = [30, 0, 30], to = [33, 0, 30] }] }\n"
    "trees.x = { variables = { x = 1.0 }, states = [{ name = 'x', tasks = [{ task = 'engage' }, { task = 'wait' }], "
    "transitions = [{ event "
    "= 'x', to = 'x' }] }] }\n"
    "stats.x = {}\neffects.x = {}\nfog = {}\nzones.x = { radius = 1, effects = 'x', at = [[35, 0, 5]] }\n"
    "units.x = { tree = 'x', machine = 'x', stats.x = 1, effects = 'x', places.x = {}, "
    "attack = { name = 'x', range = 30, windup = 0, projectile_speed = 1, turret = {} }, sight = 30 }\n"
    "machines.x = { character = 'figure', parameters.x.type = 'float', states = [{ name = 'x', clip = 'run' }], "
    "clips.run = { events = [{ name = 'x', at = 0 }], tags = [{ name = 'y', from = 0, to = 1 }] } }\n"
    "scenario.armies = [{ name = 'x', prefab = 'x', at = [5, 5] }, { name = 'y', prefab = 'x', team = 'red', at = [9, "
    "9] }]\n";
static const char MACHINE[] = "states = [{ name = 'x', clip = 'run' }]";
static const char MAP[] = "type octile\nheight 1\nwidth 1\nmap\n.\n";
static const char LEVEL[] = "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n";
static const float NOT_NUMBERS[16] = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
static const float ONES[16] = {1, 1, 1, 1, 1, 1, 1, 1, 1};

typedef struct {
    const uint8_t* data;
    size_t size;
} Blob;

static struct {
    throng_bake bake;
    throng_bytes bytes;
    throng_character character;
    throng_content content;
    throng_draw_list draw_list;
    throng_evaluator evaluator;
    throng_expressions expressions;
    throng_files files;
    throng_ground ground;
    throng_latent latent;
    throng_latent_layout latent_layout;
    throng_machine machine;
    throng_machine_instance machine_instance;
    throng_mask mask;
    throng_mask_layout mask_layout;
    throng_migration migration;
    throng_plan plan;
    throng_prefab prefab;
    throng_replay replay;
    throng_session session;
    throng_snapshot snapshot;
    throng_spawner spawner;
    throng_ticket ticket;
    throng_world world;
    throng_world outbox, replayed, leading, joining, ruling, solo;
    throng_world serving, shown;
    throng_session stepping, server, client, guest;
    throng_entity agent, spawned;
    uint64_t freed;
    Blob save, recording, record, packet, capture;
    throng_bytes blobs[3];
    uint8_t captured[128];
} good;

// Every output goes here. A refused call must leave it as it was.
static union {
    uint64_t aligned;
    uint8_t bytes[1 << 18];
} outputs[3];

static void write_one(void* user, size_t instance, uint32_t slot, void* value, size_t size) {
    (void)user, (void)instance, (void)slot;
    memcpy(value, ONES, size);
}

static Blob blob(throng_bytes bytes) {
    Blob found;
    OK(throng_bytes_data(bytes, &found.data, &found.size));
    return found;
}

static void set_up_blocks(void) {
    const throng_mask_group groups[] = {{.tasks = 1}};
    const throng_latent_property properties[] = {{.type = THRONG_TYPE_FLOAT, .slot = 0}};
    const throng_latent_input inputs[] = {{"x", THRONG_TYPE_FLOAT}};
    const throng_prototype prototypes[] = {{0}};
    throng_event event;
    throng_evaluate_options options;
    size_t count;
    OK(throng_mask_layout_create_chain(ARRAY(groups), &good.mask_layout));
    OK(throng_mask_create(good.mask_layout, &good.mask));
    OK(throng_latent_layout_create(ARRAY(properties), &good.latent_layout));
    OK(throng_latent_create(good.latent_layout, &good.latent));
    OK(throng_latent_snapshot(&good.latent, 1, false, write_one, NULL));
    OK(throng_expressions_create(ARRAY(inputs), (const char*[]){"x + 1"}, 1, &good.expressions));
    OK(throng_prefab_create(ARRAY(prototypes), &good.prefab));
    OK(throng_spawner_create(&good.spawner));
    OK(throng_spawner_create_ticket(good.spawner, good.prefab, &good.ticket));
    OK(throng_ticket_request(good.ticket, NULL, NULL));
    OK(throng_spawner_process(good.spawner, 0));
    OK(throng_spawner_events(good.spawner, &event, 1, sizeof event, &count));
    good.spawned = event.agents[0];
    OK(throng_content_machine(good.content, "x", &good.machine));
    OK(throng_content_character(good.content, "figure", &good.character));
    OK(throng_plan_create(good.character, THRONG_POSE_LOCAL, NULL, 0, &good.plan));
    OK(throng_bake_create(good.machine, 2, &good.bake));
    OK(throng_machine_instance_create(good.machine, &good.machine_instance));
    OK(throng_evaluator_create(&good.evaluator));
    OK(throng_evaluate_options_defaults(INFO(options)));
    options.root_motion = true;
    OK(throng_machine_advance(good.evaluator, &good.machine_instance, 1, 0.1F, &options));
    OK(throng_machine_capture(good.machine_instance, good.captured, sizeof good.captured, &good.capture.size));
    good.capture.data = good.captured;
}

// One agent has a skeleton, and the other is in a batch.
static void set_up_draw_list(void) {
    const float wide_view[16] = {[0] = 0.05F, [5] = 0.5F, [15] = 1};
    throng_draw_list_options options;
    OK(throng_draw_list_options_defaults(INFO(options)));
    options.skeletons = 1;
    OK(throng_draw_list_create(&options, &good.draw_list));
    OK(throng_draw_list_update(good.draw_list, good.world, (throng_vec3){0, 0, 0}, wide_view, &good.bake, 1, 1));
    size_t sprites;
    OK(throng_draw_list_update_sprites(good.draw_list, good.world, (throng_vec3){-999, 0, -999},
                                       (throng_vec3){999, 0, 999}, 1, &sprites));
}

static void set_up_sessions(void) {
    throng_session_options options;
    throng_packet packet;
    throng_world_options alone;
    OK(throng_world_options_defaults(INFO(alone)));
    alone.threads = 1;
    OK(throng_outbox_create(&good.outbox));
    OK(throng_session_options_defaults(INFO(options)));
    OK(throng_world_create(good.content, &alone, &good.leading));
    OK(throng_world_create(good.content, &alone, &good.joining));
    OK(throng_session_create(good.leading, &options, &good.session));
    options.player = 1;
    OK(throng_session_create(good.joining, &options, &good.guest));
    OK(throng_session_next_packet(good.guest, INFO(packet)));
    OK(throng_session_receive(good.session, 1, packet.data, packet.size));
    good.packet = (Blob){packet.data, packet.size};
}

static void set_up_server(void) {
    throng_packet packet;
    throng_world_options alone;
    OK(throng_world_options_defaults(INFO(alone)));
    alone.threads = 1;
    OK(throng_world_create(good.content, &alone, &good.serving));
    OK(throng_world_create(good.content, &alone, &good.shown));
    OK(throng_session_create_server(good.serving, NULL, &good.server));
    OK(throng_session_create_client(good.shown, NULL, &good.client));
    OK(throng_session_next_packet(good.client, INFO(packet)));
    OK(throng_session_receive(good.server, 1, packet.data, packet.size));
    OK(throng_session_update(good.server, 0));
}

// A world and a session whose rules windows are open, and the report of a load that dropped everyone.
static void set_up_rules(void) {
    throng_content other;
    throng_world_options alone;
    throng_session_options options;
    bool stepped = false;
    OK(throng_world_options_defaults(INFO(alone)));
    alone.threads = 1;
    OK(throng_content_from_text("other.toml", "units.y = {}", &other));
    OK(throng_world_create(other, &alone, &good.ruling));
    OK(throng_world_create(other, &alone, &good.solo));
    OK(throng_content_destroy(other));
    OK(throng_world_load_migrating(good.ruling, good.save.data, good.save.size, &good.migration));
    OK(throng_world_begin_tick(good.ruling));
    OK(throng_session_options_defaults(INFO(options)));
    options.players_to_start = 1;
    OK(throng_session_create(good.solo, &options, &good.stepping));
    OK(throng_session_update(good.stepping, 0));
    OK(throng_session_begin_step(good.stepping, &stepped));
    CHECK(stepped);
}

// Task 1 is active and draws, task 2 waits for activation, and task 3 exists only as a record.
static void set_up(void) {
    throng_entity agents[2];
    size_t count;
    throng_task_options options;
    throng_event events[16];
    OK(throng_content_from_text("fixture.toml", CONTENT, &good.content));
    OK(throng_content_ground(good.content, &good.ground));
    OK(throng_files_create(&good.files));
    OK(throng_files_add(good.files, "x", MAP, sizeof MAP - 1));
    OK(throng_files_add(good.files, "x.obj", LEVEL, sizeof LEVEL - 1));
    OK(throng_world_create(good.content, NULL, &good.world));
    for (int tick = 0; tick < 20; ++tick) OK(throng_world_step(good.world));
    OK(throng_world_agents(good.world, agents, 2, &count));
    good.agent = agents[0];
    OK(throng_world_set_game_state(good.world, "x", ONES, 1));
    OK(throng_world_set_agent_state(good.world, agents, 1, "x", 1, ONES, 1));
    OK(throng_task_options_from_template(good.content, "x", INFO(options)));
    for (int task = 1; task <= 3; ++task, options.deferred = true)
        OK(throng_task_chase(good.world, agents, 1, agents[1], &options, NULL));
    options.deferred = false, options.queued = true;
    OK(throng_task_hold(good.world, agents, 1, &options, NULL));
    OK(throng_task_capture(good.world, 3, &good.blobs[0]));
    OK(throng_task_terminate(good.world, 3, false));
    OK(throng_world_add_obstacle(good.world, (throng_shape){.x = 30, .z = 30, .radius = 1}, true, NULL));
    OK(throng_world_step(good.world));
    OK(throng_world_events(good.world, ARRAY(events), &count));
    OK(throng_world_save(good.world, &good.blobs[1]));
    OK(throng_world_save_with_content(good.world, &good.blobs[2]));
    OK(throng_world_save(good.world, &good.bytes));
    good.record = blob(good.blobs[0]);
    good.save = blob(good.blobs[1]);
    good.recording = blob(good.blobs[2]);
    OK(throng_replay_open(good.recording.data, good.recording.size, good.content, NULL, &good.replay, &good.replayed));
    OK(throng_snapshot_create(&good.snapshot));
    OK(throng_world_snapshot(good.world, good.snapshot));
    OK(throng_world_start_recording(good.world));
    set_up_blocks();
    set_up_draw_list();
    set_up_sessions();
    set_up_server();
    set_up_rules();
    throng_spawner freed;
    OK(throng_spawner_create(&freed));
    OK(throng_spawner_destroy(freed));
    good.freed = freed.id;
}

// Destroys a handle of any type. The call under test may have done so already.
static void discard(uint64_t id);

static void tear_down(void) {
    const uint64_t* ids = &good.bake.id;
    while (ids <= &good.guest.id) discard(*ids++);
    for (size_t at = 0; at < COUNT(good.blobs); ++at) discard(good.blobs[at].id);
}

// What the objects that can change hold.
typedef struct {
    uint64_t world;
    uint32_t mask[2], references;
    float latent;
    uint8_t instance[128];
    throng_character_info character;
} State;

static State state(void) {
    State now;
    size_t count;
    memset(&now, 0, sizeof now);
    OK(throng_world_checksum(good.world, &now.world));
    OK(throng_mask_get_words(good.mask, now.mask, 2, &count));
    OK(throng_ticket_count(good.ticket, &now.references));
    OK(throng_latent_read(good.latent, 0, INFO(now.latent)));
    OK(throng_machine_capture(good.machine_instance, now.instance, sizeof now.instance, &count));
    OK(throng_character_get_info(good.character, INFO(now.character)));
    return now;
}

static State before;
static int accepted;

static void arm(void) {
    before = state();
    memset(outputs, 0x5a, sizeof outputs);
    FAILS(throng_mask_get_words(good.mask, NULL, 12345, NULL), ARGUMENT, "");
    FAILS(throng_latent_pack(-12345, 0, false, (throng_latent_handle*)outputs), ARGUMENT, "-12345");
}

// A list that does not fit still says how long it is, in the last output.
static void refused(throng_status status, const char* call, size_t untouched) {
    const bool explained = strlen(throng_last_error()) > 0 && !strstr(throng_last_error(), "-12345");
    const State after = state();
    const uint8_t* bytes = outputs[0].bytes;
    const bool clean = memcmp(&before, &after, sizeof after) == 0 && bytes[0] == 0x5a &&
                       memcmp(bytes, bytes + 1, untouched * sizeof *outputs - 1) == 0;
    if (status != THRONG_OK && status != THRONG_ERROR_INTERNAL && explained && clean) return;
    fprintf(stderr, "not refused cleanly (status %d): %s\n", (int)status, call);
    accepted += 1;
}

#define REFUSED(call, untouched) (arm(), refused((call), #call, (untouched)))

#endif
