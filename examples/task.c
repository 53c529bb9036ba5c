// Spawns a hundred villagers, sends them to a well, and counts them in.
#include "must.h"

int main(void) {
    throng_content content;
    throng_world world;
    throng_ticket ticket;
    throng_request request;
    must(throng_content_from_text("village.toml", "units.villager = { speed = 2 }", &content));
    must(throng_world_create(content, NULL, &world));
    must(throng_world_create_ticket(world, "villager", &ticket));
    must(throng_request_defaults(&request, sizeof request));
    request.kind = THRONG_REQUEST_SPAWN_INDICES;
    request.index_count = 100;
    must(throng_ticket_request(ticket, &request, NULL));
    must(throng_world_step(world));

    throng_entity villagers[100];
    size_t count = 0;
    const throng_vec3 well = {30, 0, 0};
    must(throng_world_agents(world, villagers, 100, &count));
    must(throng_task_move_to(world, villagers, count, &well, 1, NULL, NULL));

    int arrived = 0;
    for (bool ended = false; !ended;) {
        throng_event events[8];
        must(throng_world_step(world));
        must(throng_world_events(world, events, 8, sizeof *events, &count));
        for (size_t at = 0; at < count; ++at) {
            if (events[at].kind == THRONG_EVENT_TASK_SUCCESS) arrived += (int)events[at].count;
            ended |= events[at].kind == THRONG_EVENT_TASK_END;
        }
    }
    printf("%d arrived\n", arrived);
    must(throng_ticket_release(ticket));
    must(throng_world_destroy(world));
    must(throng_content_destroy(content));
    return 0;
}
