// A program of the second release, built against the header beside it. It is never changed, and must always run.
//
// It passes every struct that may grow and that this release added or lengthened. Each lies right before a page that
// cannot be read or written, and its padding holds rubbish.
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
    fprintf(stderr, "structs.c:%d: failed: %s\n  last error: %s\n", line, what, throng_last_error());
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

static const char GAME[] =
    "include = 'builtin:figure.toml'\n"
    "teams = { blue = {}, red = {} }\n"
    "fog = {}\n"
    "effects.slow = { seconds = 2, modifiers.speed.scale = 0.5 }\n"
    "zones.mud = { radius = 3, effects = 'slow' }\n"
    "units.gun = { sight = 0, attack = { range = 50, projectile_speed = 30, flight = 'straight' } }\n"
    "units.man = { machine = 'figure', speed = 4, sight = 10 }\n"
    "units.wall = { footprint.size = [4, 1], height = 3 }\n";

// A square of 60 m, with a deck 4 m up and a ladder to it.
static throng_ground make_ground(void) {
    const throng_vec3 corners[] = {{0, 0, 0}, {60, 0, 0}, {60, 0, 60}, {0, 0, 60}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    throng_navmesh_options* options = FENCED(throng_navmesh_options, 1);
    OK(throng_navmesh_options_defaults(SIZED(options)));
    options->cell_size = 1;
    throng_ground ground;
    OK(throng_ground_from_navmesh(corners, 4, indices, 6, options, &ground));
    const throng_floor deck = {.shape = {.x = 40, .z = 40, .size_x = 10, .size_z = 10}, .heights = {4, 4}};
    OK(throng_ground_add_floors(ground, &deck, 1));

    throng_link* link = FENCED(throng_link, 1);
    OK(throng_link_defaults(SIZED(link)));
    link->name = "ladder";
    link->from = (throng_vec3){34, 0, 40};
    link->to = (throng_vec3){36, 4, 40};
    link->open = false;
    OK(throng_ground_add_link(ground, link));
    return ground;
}

static throng_world make_world(throng_content content) {
    throng_world_options* options = FENCED(throng_world_options, 1);
    OK(throng_world_options_defaults(SIZED(options)));
    options->threads = 1;
    options->memory_limit = 1;
    throng_world world;
    CHECK(throng_world_create(content, options, &world) != THRONG_OK);
    options->memory_limit = 64 << 20;
    OK(throng_world_create(content, options, &world));
    return world;
}

static void spawn(throng_world world, uint32_t team, throng_vec3 position, throng_entity* men, uint32_t wanted) {
    throng_placement* placement = FENCED(throng_placement, 1);
    OK(throng_placement_defaults(SIZED(placement)));
    placement->position = position;
    placement->team = team;
    size_t count = 0;
    OK(throng_world_spawn(world, "man", wanted, placement, men, wanted, &count));
    CHECK(count == wanted);
}

static void rules(throng_world world) {
    OK(throng_world_step(world));
    OK(throng_world_send_custom(world, 7, NULL, 0, "ab", 2));
    OK(throng_world_send_custom(world, 8, NULL, 0, "c", 1));
    OK(throng_world_begin_tick(world));
    size_t count = 0;
    throng_event* events = FENCED(throng_event, 2);
    OK(throng_world_events(world, events, 2, sizeof *events, &count));
    CHECK(count == 2 && events[1].id == 8 && events[1].data_size == 1 && events[1].data[0] == 'c');
    throng_world_info* info = FENCED(throng_world_info, 1);
    OK(throng_world_get_info(world, SIZED(info)));
    CHECK(info->in_rules && info->counted_bytes > 0 && info->counted_bytes < 64 << 20);
    bool again = true;
    bool open = true;
    OK(throng_world_end_tick(world, &again));
    OK(throng_world_is_link_open(world, "ladder", &open));
    CHECK(!again && !open);
}

static void orders(throng_world world, throng_entity man) {
    throng_task_options* options = FENCED(throng_task_options, 1);
    OK(throng_task_options_defaults(SIZED(options)));
    OK(throng_task_hold(world, &man, 1, options, NULL));
    options->unreachable = THRONG_UNREACHABLE_NEAREST;
    options->pace = 0.5F;
    options->queued = true;
    const throng_vec3 deck = {40, 4, 40};
    uint32_t task = 0;
    uint32_t waiting = 0;
    size_t count = 0;
    OK(throng_task_move_to(world, &man, 1, &deck, 1, options, &task));
    OK(throng_task_queue(world, man, &waiting, 1, &count));
    CHECK(count == 1 && waiting == task);
}

static void combat(throng_world world, throng_entity man) {
    const throng_vec3 muzzle = {5, 1, 20};
    const throng_vec3 points[] = {{55, 1, 20}, {55, 1, 24}};
    OK(throng_world_apply_effect(world, &man, 1, "slow", man));
    OK(throng_world_add_zones(world, "mud", points, 2, 1, 0));
    OK(throng_world_fire(world, "gun", "", &muzzle, 1, points, 2, 1, 0));
    for (int tick = 0; tick < 30; ++tick) OK(throng_world_step(world));

    size_t count = 0;
    throng_effect* effect = FENCED(throng_effect, 1);
    OK(throng_world_effects(world, man, effect, 1, sizeof *effect, &count));
    CHECK(SAME(effect->name, "slow") && effect->source == man && fabs(effect->seconds_left - 1) < 0.05);
    throng_zone* zones = FENCED(throng_zone, 2);
    OK(throng_world_zones(world, zones, 2, sizeof *zones, &count));
    CHECK(count == 2 && zones[1].centre.z == 24 && zones[1].team == 1 && zones[1].seconds_left == -1);
    throng_projectile* missiles = FENCED(throng_projectile, 2);
    OK(throng_world_projectiles(world, 1, missiles, 2, sizeof *missiles, &count));
    CHECK(count == 2 && NEAR(missiles[0].velocity.x, 30) && missiles[1].position.z > 20 && missiles[1].team == 1);
}

// Two men of the first team stand together, and one of the second far from them.
static void fog(throng_world world) {
    throng_fog_grid* grid = FENCED(throng_fog_grid, 1);
    OK(throng_world_fog_grid(world, SIZED(grid)));
    CHECK(grid->cell_size * (float)grid->columns >= 60 && grid->rows == grid->columns);
    throng_filter* filter = FENCED(throng_filter, 1);
    OK(throng_filter_defaults(SIZED(filter)));
    for (size_t team = 0; team < 2; ++team) {
        size_t count = 0;
        filter->seen_by_bit = (size_t)1 << team;
        OK(throng_world_select_planes(world, NULL, 0, filter, NULL, 0, &count));
        CHECK(count == 2 - team);
    }
}

static void drawing(throng_content content, throng_world world) {
    throng_machine machine;
    throng_bake bake;
    throng_draw_list list;
    OK(throng_content_machine(content, "figure", &machine));
    OK(throng_bake_create(machine, 2, &bake));
    throng_draw_list_options* options = FENCED(throng_draw_list_options, 1);
    OK(throng_draw_list_options_defaults(SIZED(options)));
    options->looks = true;
    options->shadow_distance = 200;
    options->seen_by = 0;
    OK(throng_draw_list_create(options, &list));
    // From (0, 0, 100) along -Z, with 90 degrees of view each way.
    const float view[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, -1, 0, 0, 0.1F, 100};
    OK(throng_draw_list_update(list, world, (throng_vec3){0, 0, 100}, view, &bake, 1, 1));

    size_t count = 0;
    throng_draw_batch* batches = FENCED(throng_draw_batch, 2);
    OK(throng_draw_list_batches(list, batches, 2, sizeof *batches, &count));
    CHECK(count == 2 && batches[0].count == 2 && !batches[0].shadow && batches[1].shadow);
    throng_draw_list_info* info = FENCED(throng_draw_list_info, 1);
    OK(throng_draw_list_get_info(list, SIZED(info)));
    CHECK(info->count >= 2 && info->looks[1].since_died == -1 && info->previous_records == NULL);
    OK(throng_draw_list_destroy(list));
    OK(throng_bake_destroy(bake));
    OK(throng_machine_destroy(machine));
}

static void migration(throng_world world) {
    throng_bytes save;
    const uint8_t* data;
    size_t size;
    OK(throng_world_save(world, &save));
    OK(throng_bytes_data(save, &data, &size));
    throng_content content;
    throng_world patched;
    throng_migration report;
    OK(throng_content_from_text("patched.toml", "teams = { blue = {}, red = {} }", &content));
    OK(throng_world_create(content, NULL, &patched));
    OK(throng_world_load_migrating(patched, data, size, &report));

    size_t count = 0;
    OK(throng_migration_changes(report, NULL, 0, 0, &count));
    throng_change* changes = FENCED(throng_change, count);
    OK(throng_migration_changes(report, changes, count, sizeof *changes, &count));
    size_t dropped = 0;
    for (size_t at = 0; at < count; ++at) {
        if (changes[at].kind == THRONG_CHANGE_DROPPED && SAME(changes[at].what, "unit \"man\""))
            dropped += changes[at].agents;
        CHECK(strstr(changes[at].text, changes[at].what) != NULL);
    }
    CHECK(dropped == 3);
    OK(throng_migration_destroy(report));
    OK(throng_world_destroy(patched));
    OK(throng_content_destroy(content));
    OK(throng_bytes_destroy(save));
}

int main(void) {
    throng_load_options options;
    throng_content content;
    OK(throng_load_options_defaults(SIZED(&options)));
    options.ground = make_ground();
    OK(throng_files_create(&options.files));
    OK(throng_files_add(options.files, "game.toml", GAME, sizeof GAME - 1));
    OK(throng_content_load("game.toml", &options, &content));
    OK(throng_files_destroy(options.files));
    OK(throng_ground_destroy(options.ground));

    const throng_world world = make_world(content);
    throng_entity men[3];
    spawn(world, 0, (throng_vec3){10, 0, 10}, men, 2);
    spawn(world, 1, (throng_vec3){10, 0, 50}, &men[2], 1);
    rules(world);
    orders(world, men[0]);
    combat(world, men[0]);
    fog(world);
    drawing(content, world);
    migration(world);
    OK(throng_world_destroy(world));
    OK(throng_content_destroy(content));
    puts("passed");
    return 0;
}
