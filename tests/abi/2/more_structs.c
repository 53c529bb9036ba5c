// A program of the second release, built against the header beside it. It is never changed, and must always run.
//
// It passes the structs that may grow and that structs.c does not: in, out and in arrays. Each lies right before a page
// that cannot be read or written, and its padding holds rubbish, so a library that takes it for a later release's
// crashes or gives wrong answers.
#define _DEFAULT_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "throng.h"

static void check(bool holds, const char* what, int line) {
    if (holds) return;
    fprintf(stderr, "more_structs.c:%d: failed: %s\n  last error: %s\n", line, what, throng_last_error());
    exit(1);
}

#define CHECK(condition) check((condition), #condition, __LINE__)
#define OK(call) check((call) == THRONG_OK, #call, __LINE__)
#define SAME(a, b) (strcmp((a), (b)) == 0)
#define NEAR(a, b) (fabs((double)(a) - (double)(b)) < 1e-3)
#define SIZED(pointer) (pointer), sizeof *(pointer)
#define FENCED(type, count) ((type*)fenced(sizeof(type) * (count)))

static void* fenced(size_t size) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t room = (size / page + 1) * page;
    char* start = mmap(NULL, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED && mprotect(start + room, page, PROT_NONE) == 0);
    return memset(start + room - size, 0xff, size);
}

static void masks(void) {
    throng_mask_group* groups = FENCED(throng_mask_group, 2);
    groups[0] = (throng_mask_group){.tasks = 2};
    groups[1] = (throng_mask_group){.tasks = 3, .name = "second"};
    throng_mask_layout layout;
    OK(throng_mask_layout_create_chain(groups, 2, sizeof *groups, &layout));
    throng_mask_place* place = FENCED(throng_mask_place, 1);
    OK(throng_mask_layout_place(layout, 1, SIZED(place)));
    CHECK(place->pair == 0 && place->first_bit == 2 && place->width == 3);
    OK(throng_mask_layout_destroy(layout));
}

static void latent_properties(void) {
    throng_latent_property* properties = FENCED(throng_latent_property, 2);
    properties[0] = (throng_latent_property){.type = THRONG_TYPE_FLOAT, .slot = 0};
    properties[1] = (throng_latent_property){.type = THRONG_TYPE_FLOAT, .slot = 1, .can_freeze = true};
    throng_latent_layout layout;
    throng_latent_handle handle;
    OK(throng_latent_layout_create(properties, 2, sizeof *properties, &layout));
    OK(throng_latent_layout_handle(layout, 1, &handle));
    throng_latent_info* info = FENCED(throng_latent_info, 1);
    OK(throng_latent_query(handle, SIZED(info)));
    CHECK(info->index == 1 && info->can_freeze);

    throng_latent_input* inputs = FENCED(throng_latent_input, 2);
    inputs[0] = (throng_latent_input){.name = "low", .type = THRONG_TYPE_FLOAT};
    inputs[1] = (throng_latent_input){.name = "high", .type = THRONG_TYPE_FLOAT};
    const char* sources[] = {"high - low"};
    throng_expressions expressions;
    OK(throng_expressions_create(inputs, 2, sizeof *inputs, sources, 1, &expressions));
    OK(throng_expressions_destroy(expressions));
    OK(throng_latent_layout_destroy(layout));
}

static void tickets(void) {
    const throng_reference to_captain = {.prototype = 1};
    throng_prototype* prototypes = FENCED(throng_prototype, 2);
    prototypes[0] = (throng_prototype){.references = &to_captain, .reference_count = 1};
    prototypes[1] = (throng_prototype){.payload = "captain", .payload_size = 8};
    throng_prefab prefab;
    throng_spawner spawner;
    throng_ticket ticket;
    OK(throng_prefab_create(prototypes, 2, sizeof *prototypes, &prefab));
    OK(throng_spawner_create(&spawner));
    OK(throng_spawner_create_ticket(spawner, prefab, &ticket));
    throng_request* request = FENCED(throng_request, 1);
    OK(throng_request_defaults(SIZED(request)));
    OK(throng_ticket_request(ticket, request, NULL));
    request->kind = THRONG_REQUEST_BARRIER;
    OK(throng_ticket_request(ticket, request, NULL));
    OK(throng_spawner_process(spawner, 0));

    size_t count = 0;
    throng_event* events = FENCED(throng_event, 2);
    OK(throng_spawner_events(spawner, events, 2, sizeof *events, &count));
    CHECK(count == 2 && events[0].count == 2 && events[1].request_kind == THRONG_REQUEST_BARRIER);
    CHECK(SAME(events[1].name, ""));
    throng_spawned* spawned = FENCED(throng_spawned, 1);
    OK(throng_spawner_entity(spawner, events[0].agents[0], SIZED(spawned)));
    CHECK(spawned->reference_count == 1 && spawned->references[0] == events[0].agents[1]);
    throng_ticket_info* info = FENCED(throng_ticket_info, 1);
    OK(throng_spawner_ticket_info(spawner, events[0].id, SIZED(info)));
    CHECK(info->entities == 2 && info->load_all);
    OK(throng_ticket_release(ticket));
    OK(throng_spawner_destroy(spawner));
    OK(throng_prefab_destroy(prefab));
}

// Two joints, and a clip of one second that moves the first 2 m along x and the second 1 m up.
static throng_character make_character(void) {
    const throng_transform rest = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    throng_joint* joints = FENCED(throng_joint, 2);
    joints[0] = (throng_joint){.name = "root", .parent = THRONG_NONE, .rest = rest};
    joints[1] = (throng_joint){.name = "head", .parent = 0, .rest = rest};
    throng_binding* bindings = FENCED(throng_binding, 2);
    bindings[0] = (throng_binding){.joint = 1, .inverse_bind = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
    bindings[1] = (throng_binding){.joint = 0, .inverse_bind = {[0] = 2, [5] = 2, [10] = 2, [15] = 1}};
    throng_character character;
    OK(throng_character_create(joints, 2, sizeof *joints, bindings, 2, sizeof *bindings, &character));

    const float times[] = {0, 1};
    const float values[2][6] = {{0, 0, 0, 2, 0, 0}, {0, 0, 0, 0, 1, 0}};
    throng_track* tracks = FENCED(throng_track, 2);
    for (uint32_t joint = 0; joint < 2; ++joint) {
        tracks[joint] = (throng_track){.joint = joint,
                                       .channel = THRONG_CHANNEL_TRANSLATION,
                                       .interpolation = THRONG_INTERPOLATION_LINEAR,
                                       .times = times,
                                       .time_count = 2,
                                       .values = values[joint],
                                       .float_count = 6};
    }
    OK(throng_character_add_clip(character, "walk", tracks, 2, sizeof *tracks, NULL));
    return character;
}

static void characters(void) {
    throng_character character = make_character();
    throng_character_info* info = FENCED(throng_character_info, 1);
    OK(throng_character_get_info(character, SIZED(info)));
    CHECK(info->joints == 2 && info->bindings == 2 && info->clips == 1);
    throng_joint* joint = FENCED(throng_joint, 1);
    OK(throng_character_joint(character, 1, SIZED(joint)));
    CHECK(SAME(joint->name, "head") && joint->parent == 0 && joint->rest.scale.z == 1);
    throng_binding* binding = FENCED(throng_binding, 1);
    OK(throng_character_binding(character, 1, SIZED(binding)));
    CHECK(binding->joint == 0 && binding->inverse_bind[0] == 2 && binding->inverse_bind[15] == 1);
    throng_clip_info* clip = FENCED(throng_clip_info, 1);
    OK(throng_character_clip(character, 0, SIZED(clip)));
    CHECK(SAME(clip->name, "walk") && NEAR(clip->duration, 1));
    OK(throng_character_destroy(character));

    throng_gltf_options* options = FENCED(throng_gltf_options, 1);
    OK(throng_gltf_options_defaults(SIZED(options)));
    OK(throng_character_load("builtin:figure.glb", options, &character));
    OK(throng_character_destroy(character));
}

static void machines(void) {
    const char definition[] =
        "states = [{ name = 'a', clip = 'walk' }, { name = 'b', clip = 'walk' }]\n"
        "clips.walk.events = [{ name = 'step', at = 0.1 }]\n"
        "clips.walk.tags = [{ name = 'left', from = 0, to = 1 }, { name = 'right', from = 0, to = 1 }]\n";
    const throng_character character = make_character();
    throng_machine machine;
    throng_machine_instance instances[2];
    throng_evaluator evaluator;
    throng_plan plan;
    OK(throng_machine_create(character, "walker.toml", definition, sizeof definition - 1, &machine));
    OK(throng_machine_instance_create(machine, &instances[0]));
    OK(throng_machine_instance_create(machine, &instances[1]));
    OK(throng_evaluator_create(&evaluator));
    OK(throng_plan_create(character, THRONG_POSE_MODEL_4X4, NULL, 0, &plan));

    // The stride of the constraints is left at its default.
    throng_constraint* constraints = FENCED(throng_constraint, 2);
    for (uint32_t pose = 0; pose < 2; ++pose) {
        constraints[pose] = (throng_constraint){
            .pose = pose, .ik = THRONG_IK_LOOK_AT, .joint = 1, .target = {1e4F, 0, 0}, .forward = {0, 0, 1}};
    }
    constraints[1].weight = 1;
    throng_evaluate_options* options = FENCED(throng_evaluate_options, 1);
    OK(throng_evaluate_options_defaults(SIZED(options)));
    options->root_motion = true;
    options->constraints = constraints;
    options->constraint_count = 2;
    float poses[2][2][16];
    OK(throng_machine_evaluate(evaluator, instances, 2, 0.25F, options, plan, &poses[0][0][0], 64));
    CHECK(NEAR(poses[0][1][8], 0) && NEAR(poses[1][1][8], 1) && NEAR(poses[1][1][13], 0.25));

    size_t count = 0;
    throng_machine_event* events = FENCED(throng_machine_event, 2);
    OK(throng_evaluator_events(evaluator, events, 2, sizeof *events, &count));
    CHECK(count == 2 && events[1].instance == 1 && events[1].weight == 1);
    throng_root_motion* motions = FENCED(throng_root_motion, 2);
    OK(throng_evaluator_root_motion(evaluator, motions, 2, sizeof *motions, &count));
    CHECK(count == 2 && NEAR(motions[1].rotation[3], 1));
    throng_machine_tag* tags = FENCED(throng_machine_tag, 2);
    OK(throng_machine_tags(instances[0], tags, 2, sizeof *tags, &count));
    CHECK(count == 2 && tags[1].label != tags[0].label && tags[1].weight == 1);

    OK(throng_machine_play_named(instances[0], 0, "b", 1, 0));
    throng_layer_status* status = FENCED(throng_layer_status, 1);
    OK(throng_machine_status(instances[0], 0, SIZED(status)));
    CHECK(SAME(status->name, "b") && status->entries == 2 && status->weight == 1);
    throng_machine_entry* entries = FENCED(throng_machine_entry, 2);
    OK(throng_machine_entries(instances[0], 0, entries, 2, sizeof *entries, &count));
    CHECK(count == 2 && entries[1].state == 1 && NEAR(entries[0].weight + entries[1].weight, 1));

    throng_bake bake;
    throng_bake_info* baked = FENCED(throng_bake_info, 1);
    OK(throng_bake_create(machine, 10, &bake));
    OK(throng_bake_get_info(bake, SIZED(baked)));
    CHECK(baked->bindings == 2 && baked->frames >= 10 && baked->frames_per_row >= 1);

    OK(throng_bake_destroy(bake));
    OK(throng_plan_destroy(plan));
    OK(throng_evaluator_destroy(evaluator));
    OK(throng_machine_instance_destroy(instances[0]));
    OK(throng_machine_instance_destroy(instances[1]));
    OK(throng_machine_destroy(machine));
    OK(throng_character_destroy(character));
}

// Two archers face each other 10 m apart, on ground from two triangles.
static throng_content load_content(void) {
    const char text[] =
        "teams = { blue = {}, red = {} }\n"
        "templates.hunt = { lock = 'soft', draw_seconds = 9 }\n"
        "trees.guard.states = [\n"
        "  { name = 'calm', tasks = [{ task = 'wait' }], transitions = [{ event = 'alarm', to = 'fight' }] },\n"
        "  { name = 'fight', tasks = [{ task = 'engage' }, { task = 'wait' }] },\n"
        "]\n"
        "[units.archer]\n"
        "tree = 'guard'\n"
        "radius = 0.5\n"
        "sight = 30\n"
        "attack = { range = 30, windup = 0, projectile_speed = 1 }\n"
        "[scenario]\n"
        "armies = [{ name = 'west', prefab = 'archer', at = [5, 5] },\n"
        "          { name = 'east', prefab = 'archer', team = 'red', at = [15, 5] }]\n";
    const throng_vec3 corners[] = {{0, 0, 0}, {20, 0, 0}, {20, 0, 20}, {0, 0, 20}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    throng_navmesh_options* mesh = FENCED(throng_navmesh_options, 1);
    OK(throng_navmesh_options_defaults(SIZED(mesh)));
    throng_load_options* options = FENCED(throng_load_options, 1);
    OK(throng_load_options_defaults(SIZED(options)));
    OK(throng_ground_from_navmesh(corners, 4, indices, 6, mesh, &options->ground));
    OK(throng_files_create(&options->files));
    OK(throng_files_add(options->files, "duel.toml", text, sizeof text - 1));
    throng_content content;
    OK(throng_content_load("duel.toml", options, &content));
    OK(throng_files_destroy(options->files));
    OK(throng_ground_destroy(options->ground));

    throng_content_info* info = FENCED(throng_content_info, 1);
    OK(throng_content_get_info(content, SIZED(info)));
    CHECK(info->units == 1 && info->teams == 2 && info->scenario_agents == 2);
    throng_unit_info* unit = FENCED(throng_unit_info, 1);
    OK(throng_content_unit(content, 0, SIZED(unit)));
    CHECK(SAME(unit->name, "archer") && unit->radius == 0.5F && !unit->animated);
    throng_team_info* team = FENCED(throng_team_info, 1);
    OK(throng_content_team(content, 1, SIZED(team)));
    CHECK(SAME(team->name, "red"));
    return content;
}

static throng_world make_world(throng_content content) {
    // Field by field, so that the padding keeps its rubbish.
    throng_world_options* options = FENCED(throng_world_options, 1);
    options->size = sizeof *options;
    options->has_seed = true;
    options->seed = 7;
    options->scenario = true;
    options->spawn_budget = 0;
    options->route_budget = 0;
    options->threads = 1;
    options->parallel_for = NULL;
    options->user = NULL;
    options->vectors = THRONG_VECTORS_WIDEST;
    options->interpolate = true;
    throng_world world;
    OK(throng_world_create(content, options, &world));
    OK(throng_world_options_defaults(SIZED(options)));
    CHECK(options->size == sizeof *options && options->scenario && options->interpolate);
    return world;
}

static void queries(throng_world world, const throng_entity* archers) {
    throng_agent* agents = FENCED(throng_agent, 2);
    OK(throng_world_read_agents(world, archers, 2, agents, sizeof *agents));
    CHECK(agents[1].id == archers[1] && agents[1].team == 1 && NEAR(agents[1].position.x, 15) && agents[1].active);

    throng_filter* filter = FENCED(throng_filter, 1);
    filter->size = sizeof *filter;
    filter->teams = 2;
    filter->unit = THRONG_NONE;
    filter->dying = false;
    filter->inactive = false;
    throng_ray_hit* hit = FENCED(throng_ray_hit, 1);
    OK(throng_world_raycast(world, (throng_vec3){1, 1, 5}, (throng_vec3){19, 1, 5}, filter, true, SIZED(hit)));
    CHECK(hit->agent == archers[1] && NEAR(hit->point.x, 14.5) && NEAR(hit->point.z, 5));
    OK(throng_filter_defaults(SIZED(filter)));

    throng_world_info* info = FENCED(throng_world_info, 1);
    OK(throng_world_get_info(world, SIZED(info)));
    CHECK(info->tick == 1 && info->seed == 7 && info->threads == 1 && info->bytes > 0);
    throng_scenario_status* status = FENCED(throng_scenario_status, 1);
    OK(throng_world_scenario_status(world, SIZED(status)));
    CHECK(!status->over && status->winner == THRONG_NONE);
    throng_checksums* checksums = FENCED(throng_checksums, 1);
    OK(throng_world_checksums(world, SIZED(checksums)));
    CHECK(checksums->navigation != UINT64_MAX);

    size_t count = 0;
    OK(throng_world_stage_times(world, NULL, 0, 0, &count));
    throng_stage_time* stages = FENCED(throng_stage_time, count);
    OK(throng_world_stage_times(world, stages, count, sizeof *stages, &count));
    CHECK(count > 1 && strlen(stages[count - 1].name) > 0 && stages[count - 1].seconds >= 0);
}

static void trees_and_combat(throng_world world, const throng_entity* archers) {
    OK(throng_world_send_event(world, archers, 2, "alarm"));
    size_t count = 0;
    for (int tick = 0; tick < 60 && count < 2; ++tick) {
        OK(throng_world_step(world));
        OK(throng_world_projectiles(world, 1, NULL, 0, 0, &count));
    }
    throng_projectile* arrows = FENCED(throng_projectile, 2);
    OK(throng_world_projectiles(world, 1, arrows, 2, sizeof *arrows, &count));
    CHECK(count == 2 && arrows[1].target == arrows[0].attacker && arrows[1].progress < 1);

    throng_tree_state* states = FENCED(throng_tree_state, 2);
    OK(throng_world_tree_states(world, archers[0], states, 2, sizeof *states, &count));
    CHECK(count == 2 && SAME(states[0].name, "root") && SAME(states[1].name, "fight"));
    CHECK(SAME(states[1].task_kinds[1], "wait") && states[1].task_kinds[2] == NULL);
    throng_tree_transition* transition = FENCED(throng_tree_transition, 1);
    OK(throng_world_tree_transition(world, archers[0], SIZED(transition)));
    CHECK(SAME(transition->from, "calm") && SAME(transition->to, "fight") && transition->cause == THRONG_CAUSE_EVENT);
}

static void tasks(throng_content content, throng_world world, const throng_entity* archers) {
    throng_task_options* options = FENCED(throng_task_options, 1);
    OK(throng_task_options_defaults(SIZED(options)));
    OK(throng_task_options_from_template(content, "hunt", SIZED(options)));
    CHECK(options->size == sizeof *options);
    options->tag = 9;
    uint32_t task = 0;
    OK(throng_task_chase(world, &archers[0], 1, archers[1], options, &task));
    OK(throng_task_chase(world, &archers[1], 1, archers[0], options, &task));
    OK(throng_world_step(world));
    throng_task_info* info = FENCED(throng_task_info, 1);
    OK(throng_task_get_info(world, task, SIZED(info)));
    CHECK(info->lock == THRONG_LOCK_SOFT && info->tag == 9 && info->tracked == 1 && info->failed == 0);
    size_t count = 0;
    throng_debug_line* lines = FENCED(throng_debug_line, 2);
    OK(throng_task_debug_lines(world, 0, lines, 2, sizeof *lines, &count));
    CHECK(count == 2 && lines[1].task == task);
}

static void sessions(throng_content content) {
    throng_world worlds[2];
    throng_session peers[2];
    throng_session_options* options = FENCED(throng_session_options, 1);
    OK(throng_session_options_defaults(SIZED(options)));
    options->players_to_start = 2;
    for (uint32_t player = 0; player < 2; ++player) {
        options->player = player;
        worlds[player] = make_world(content);
        OK(throng_session_create(worlds[player], options, &peers[player]));
    }
    throng_packet* packet = FENCED(throng_packet, 1);
    for (int frame = 0; frame < 30; ++frame) {
        for (uint32_t player = 0; player < 2; ++player) {
            bool stepped = false;
            OK(throng_session_update(peers[player], frame / 30.0));
            OK(throng_session_step(peers[player], &stepped));
            OK(throng_session_next_packet(peers[player], SIZED(packet)));
            while (packet->size > 0) {
                OK(throng_session_receive(peers[packet->to], player, packet->data, packet->size));
                OK(throng_session_next_packet(peers[player], SIZED(packet)));
            }
        }
    }
    throng_session_info* info = FENCED(throng_session_info, 1);
    OK(throng_session_get_info(peers[1], SIZED(info)));
    CHECK(info->players == 3 && !info->ended);
    throng_session_event* event = FENCED(throng_session_event, 1);
    OK(throng_session_next_event(peers[0], SIZED(event)));
    CHECK(event->kind == THRONG_SESSION_JOINED && event->player == 0 && SAME(event->reason, ""));
    for (uint32_t player = 0; player < 2; ++player) {
        OK(throng_session_destroy(peers[player]));
        OK(throng_world_destroy(worlds[player]));
    }
}

int main(void) {
    masks();
    latent_properties();
    tickets();
    characters();
    machines();

    const throng_content content = load_content();
    const throng_world world = make_world(content);
    throng_entity archers[2];
    size_t count = 0;
    OK(throng_world_step(world));
    OK(throng_world_agents(world, archers, 2, &count));
    queries(world, archers);
    trees_and_combat(world, archers);
    tasks(content, world, archers);
    sessions(content);
    OK(throng_world_destroy(world));
    OK(throng_content_destroy(content));
    puts("passed");
    return 0;
}
