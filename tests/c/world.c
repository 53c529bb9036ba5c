// What joins the blocks, through the shared library: files, job systems, rounding modes, replays and sessions.
#include <fenv.h>

#include "check.h"

static throng_content content;

static throng_world make(const throng_world_options* options) {
    throng_world world;
    OK(throng_world_create(content, options, &world));
    return world;
}

static uint64_t checksum(throng_world world) {
    uint64_t sum;
    OK(throng_world_checksum(world, &sum));
    return sum;
}

static uint64_t play(throng_world world, int ticks) {
    for (int tick = 0; tick < ticks; ++tick) OK(throng_world_step(world));
    return checksum(world);
}

static void load_from_memory(void) {
    const char game[] = "\xef\xbb\xbfinclude = ['../r\xc3\xa8gles.json', 'builtin:clash.toml']\r\n",
               rules[] = "{\"tick_rate\": 20}";
    throng_files files;
    throng_load_options options;
    throng_content_info info;
    OK(throng_files_create(&files));
    OK(throng_files_add(files, "res://levels/game.toml", game, sizeof game - 1));
    OK(throng_load_options_defaults(INFO(options)));
    options.files = files;
    options.agents = 3000;
    FAILS(throng_content_load("res://levels/game.toml", &options, &content), IO, "r\xc3\xa8gles.json");
    OK(throng_files_add(files, "res://r\xc3\xa8gles.json", rules, sizeof rules - 1));
    OK(throng_content_load("res://levels/game.toml", &options, &content));
    OK(throng_files_destroy(files));
    OK(throng_content_get_info(content, INFO(info)));
    CHECK(info.tick_rate == 20 && info.scenario_agents == 3000);
}

typedef struct {
    throng_world world;
    int batches;
} Jobs;

static void backwards(void* user, size_t count, throng_job_fn job, void* context) {
    Jobs* jobs = user;
    jobs->batches += 1;
    FAILS(throng_world_step(jobs->world), BUSY, "in use");
    while (count > 0) job(context, --count);
}

static void the_hosts_jobs_and_rounding_mode_change_nothing(void) {
    throng_world_options options;
    Jobs jobs = {0};
    OK(throng_world_options_defaults(INFO(options)));
    options.threads = 5;
    options.parallel_for = backwards;
    options.user = &jobs;
    const throng_world plain = make(NULL);
    const uint64_t wanted = play(plain, 40);
    CHECK(fesetround(FE_UPWARD) == 0);
    jobs.world = make(&options);
    CHECK(play(jobs.world, 40) == wanted && jobs.batches > 40 && fegetround() == FE_UPWARD);
    CHECK(fesetround(FE_TONEAREST) == 0);
    OK(throng_world_destroy(plain));
    OK(throng_world_destroy(jobs.world));
}

static void a_rollback_and_a_replay_repeat_the_game(void) {
    const throng_world world = make(NULL);
    throng_snapshot snapshot;
    throng_bytes recorded;
    const uint8_t* data;
    size_t size;
    throng_replay replay;
    throng_world again;
    throng_replay_result result;
    OK(throng_snapshot_create(&snapshot));
    OK(throng_world_start_recording(world));
    play(world, 5);
    OK(throng_world_snapshot(world, snapshot));
    const uint64_t wanted = play(world, 5);
    OK(throng_world_restore(world, snapshot));
    CHECK(play(world, 5) == wanted);
    OK(throng_world_take_recording(world, true, &recorded));
    OK(throng_bytes_data(recorded, &data, &size));
    OK(throng_replay_open(data, size, (throng_content){0}, NULL, &replay, &again));
    do {
        OK(throng_replay_step(replay, again, &result));
    } while (result == THRONG_REPLAY_RESULT_VERIFIED);
    CHECK(result == THRONG_REPLAY_RESULT_ENDED && checksum(again) == wanted);
    OK(throng_world_destroy(world));
    OK(throng_world_destroy(again));
    OK(throng_replay_destroy(replay));
    OK(throng_bytes_destroy(recorded));
    OK(throng_snapshot_destroy(snapshot));
}

static void two_peers_run_an_order_in_step(void) {
    throng_world worlds[2], outbox;
    throng_session sessions[2];
    throng_session_options options;
    int ticks[2] = {0, 0};
    OK(throng_session_options_defaults(INFO(options)));
    options.players_to_start = 2;
    for (options.player = 0; options.player < 2; ++options.player) {
        worlds[options.player] = make(NULL);
        OK(throng_session_create(worlds[options.player], &options, &sessions[options.player]));
    }
    OK(throng_outbox_create(&outbox));
    OK(throng_world_open_ticket(outbox, "archer", NULL));
    OK(throng_session_submit(sessions[1], outbox));
    for (int frame = 0; frame < 40; ++frame) {
        for (uint32_t peer = 0; peer < 2; ++peer) {
            bool stepped = false;
            throng_packet packet;
            OK(throng_session_update(sessions[peer], frame / 20.0));
            if (ticks[peer] < 20) OK(throng_session_step(sessions[peer], &stepped));
            ticks[peer] += stepped;
            while (throng_session_next_packet(sessions[peer], INFO(packet)) == THRONG_OK && packet.size > 0) {
                OK(throng_session_receive(sessions[packet.to], peer, packet.data, packet.size));
            }
        }
    }
    CHECK(ticks[0] == 20 && ticks[1] == 20 && checksum(worlds[0]) == checksum(worlds[1]));
    for (int peer = 0; peer < 2; ++peer) {
        throng_ticket_info info;
        throng_session_event event;
        OK(throng_world_ticket_info(worlds[peer], 3, INFO(info)));
        OK(throng_session_next_event(sessions[peer], INFO(event)));
        CHECK(event.kind == THRONG_SESSION_JOINED && event.player == 0);
        OK(throng_world_destroy(worlds[peer]));
        FAILS(throng_session_update(sessions[peer], 0), HANDLE, "destroyed");
        OK(throng_session_destroy(sessions[peer]));
    }
    OK(throng_world_destroy(outbox));
}

// The machine asks for a role that the character lacks. One man is near, one is far, and one is behind the camera.
static void a_missing_clip_is_reported_and_a_draw_list_sorts_what_is_in_view(void) {
    const char text[] =
        "characters.c = {}\n"
        "machines.m = { character = 'c', clips.go.role = 'walk', states = [{ name = 'go', clip = 'go' }] }\n"
        "units.man.machine = 'm'\n"
        "scenario.armies = [{ name = 'a', prefab = 'man', at = [0, -5] }, { name = 'b', prefab = 'man', at = [0, -99] "
        "},"
        " { name = 'c', prefab = 'man', at = [0, 9] }]";
    const throng_joint joints[] = {{.parent = THRONG_NONE, .rest = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}}}};
    // It looks along -Z, with 90 degrees of view.
    const float view_projection[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, -1, 0, 0, 0.1F, 0};
    throng_character doll;
    throng_load_options options;
    throng_content own;
    OK(throng_character_create(ARRAY(joints), NULL, 0, 0, &doll));
    OK(throng_character_add_clip(doll, "Idle", NULL, 0, 0, NULL));
    OK(throng_load_options_defaults(INFO(options)));
    options.character_names = (const char*[]){"c"};
    options.characters = &doll;
    options.character_count = 1;
    OK(throng_files_create(&options.files));
    OK(throng_files_add(options.files, "a.toml", text, sizeof text - 1));
    OK(throng_content_load("a.toml", &options, &own));

    const char wanted[] = "machine \"m\": the character has no walk clip, so \"Idle\" stands in\n";
    throng_bytes warnings;
    const uint8_t* data;
    size_t count;
    OK(throng_content_warnings(own, &warnings));
    OK(throng_bytes_data(warnings, &data, &count));
    CHECK(count == sizeof wanted - 1 && memcmp(data, wanted, count) == 0);

    throng_world world;
    throng_machine machine;
    throng_bake bake;
    throng_draw_list list;
    throng_draw_batch batches[4];
    OK(throng_world_create(own, NULL, &world));
    OK(throng_world_step(world));
    OK(throng_content_machine(own, "m", &machine));
    OK(throng_bake_create(machine, 30, &bake));
    OK(throng_draw_list_create(NULL, &list));
    OK(throng_draw_list_update(list, world, (throng_vec3){0, 0, 0}, view_projection, &bake, 1, 1));
    OK(throng_draw_list_batches(list, ARRAY(batches), &count));
    CHECK(count == 2 && batches[0].level == 0 && batches[1].level == 3 && batches[1].count == 1 && !batches[1].shadow);
    CHECK(batches[0].records[0].position.z == -5 && batches[0].records[1].position.z == -99);
    CHECK(batches[1].low.z < -99 && batches[1].high.z > -99 && batches[1].agents[0] != batches[0].agents[0]);

    const throng_entity near = batches[0].agents[0];
    throng_draw_list_options with_looks;
    throng_draw_list_info info;
    OK(throng_draw_list_options_defaults(INFO(with_looks)));
    with_looks.looks = true;
    OK(throng_draw_list_set_options(list, &with_looks));
    OK(throng_draw_list_set_unit(list, 0, true, 5));
    OK(throng_draw_list_set_style(list, world, &near, 1, THRONG_STYLE_TINT, (const float[]){0, 0, 1}, 3));
    OK(throng_draw_list_update(list, world, (throng_vec3){0, 0, 0}, view_projection, &bake, 1, 1));
    OK(throng_draw_list_get_info(list, INFO(info)));
    CHECK(info.count == 2 && info.previous_records == NULL && info.looks[1].hidden_parts == 5);
    CHECK(info.looks[0].tint == 0x0000ff && info.looks[1].tint == 0xffffff);

    throng_sprite sprites[2];
    OK(throng_draw_list_update_sprites(list, world, (throng_vec3){-9, 0, -9}, (throng_vec3){9, 0, 10}, 1, &count));
    OK(throng_draw_list_write_sprites(list, sprites, 2));
    CHECK(count == 2 && sprites[0].position.z == -5 && sprites[1].position.z == 9);
    CHECK(sprites[0].tint[0] == 0 && sprites[0].tint[2] == 255 && sprites[1].health == 255);

    OK(throng_draw_list_destroy(list));
    OK(throng_bake_destroy(bake));
    OK(throng_machine_destroy(machine));
    OK(throng_world_destroy(world));
    OK(throng_bytes_destroy(warnings));
    OK(throng_content_destroy(own));
    OK(throng_files_destroy(options.files));
    OK(throng_character_destroy(doll));
}

static void count_errors(void* user, throng_status status, const char* message) {
    *(int*)user += status == THRONG_ERROR_HANDLE && strstr(message, "null");
}

int main(void) {
    int errors = 0;
    CHECK(throng_abi_version() >= THRONG_ABI_VERSION && throng_rules_revision() > 0 && strchr(throng_version(), '.'));
    throng_set_log(count_errors, &errors);
    FAILS(throng_world_step((throng_world){0}), HANDLE, "null");
    throng_set_log(NULL, NULL);
    CHECK(errors == 1);

    load_from_memory();
    the_hosts_jobs_and_rounding_mode_change_nothing();
    a_rollback_and_a_replay_repeat_the_game();
    two_peers_run_an_order_in_step();
    a_missing_clip_is_reported_and_a_draw_list_sorts_what_is_in_view();
    OK(throng_content_destroy(content));
    return 0;
}
