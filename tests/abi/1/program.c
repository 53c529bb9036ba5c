// A program of the first release, built against the header beside it. It is never changed, and must always run.
//
//     battle [TICKS [AGENTS]]
#include <inttypes.h>

#include "throng.h"

#include "../../../examples/must.h"

enum { MOST_EVENTS = 1024, NEAR_CAMERA = 200 };

int main(int argc, char** argv) {
    const uint64_t ticks = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    throng_load_options load;
    throng_content content;
    throng_content_info about;
    throng_world world;
    must(throng_load_options_defaults(&load, sizeof load));
    load.agents = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
    must(throng_content_load("builtin:battle.toml", &load, &content));
    must(throng_content_get_info(content, &about, sizeof about));
    must(throng_world_create(content, NULL, &world));

    throng_character figure;
    throng_plan plan;
    throng_filter visible;
    size_t pose_floats = 0;
    must(throng_content_character(content, "figure", &figure));
    must(throng_plan_create(figure, THRONG_POSE_SKINNING_3X4, NULL, 0, &plan));
    must(throng_plan_floats(plan, &pose_floats));
    must(throng_filter_defaults(&visible, sizeof visible));
    visible.dying = true;

    const size_t most = about.scenario_agents;
    throng_entity* agents = malloc(most * sizeof *agents);
    float* transforms = malloc(most * 12 * sizeof(float));
    float* poses = malloc(NEAR_CAMERA * pose_floats * sizeof(float));
    static throng_event events[MOST_EVENTS];

    throng_scenario_status status = {0};
    uint64_t tick = 0;
    size_t deaths = 0;
    for (; ticks ? tick < ticks : !status.over; ++tick) {
        must(throng_world_step(world));
        must(throng_world_scenario_status(world, &status, sizeof status));

        size_t count = 0;
        must(throng_world_events(world, events, MOST_EVENTS, sizeof *events, &count));
        for (size_t at = 0; at < count; ++at) {
            if (events[at].kind == THRONG_EVENT_DEATH) deaths += events[at].count;
        }

        // An engine would pass its view frustum here, and hand both buffers to its renderer.
        must(throng_world_select_planes(world, NULL, 0, &visible, agents, most, &count));
        must(throng_world_transforms(world, agents, count, 1, THRONG_TRANSFORM_3X4, 12, transforms, most * 12));
        must(throng_world_poses(world, agents, count < NEAR_CAMERA ? count : NEAR_CAMERA, 1, plan, THRONG_SPACE_MODEL,
                                NULL, 0, 0, poses, NEAR_CAMERA * pose_floats));
    }

    throng_team_info winner = {.name = "nobody"};
    uint64_t checksum = 0;
    if (status.winner != THRONG_NONE) must(throng_content_team(content, status.winner, &winner, sizeof winner));
    must(throng_world_checksum(world, &checksum));
    printf("%s has won after %" PRIu64 " ticks and %" PRIu64 " deaths\nchecksum %016" PRIx64 "\n", winner.name, tick,
           (uint64_t)deaths, checksum);

    free(agents);
    free(transforms);
    free(poses);
    must(throng_plan_destroy(plan));
    must(throng_character_destroy(figure));
    must(throng_world_destroy(world));
    must(throng_content_destroy(content));
    return 0;
}
