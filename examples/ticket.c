// Spawns the host's own entities: a soldier who knows its captain.
#include "must.h"

int main(void) {
    const throng_reference captain = {.prototype = 1};
    const throng_prototype squad[] = {{"soldier", 8, &captain, 1}, {"captain", 8, NULL, 0}};
    throng_prefab prefab;
    throng_spawner spawner;
    throng_ticket ticket;
    must(throng_prefab_create(squad, 2, sizeof *squad, &prefab));
    must(throng_spawner_create(&spawner));
    must(throng_spawner_create_ticket(spawner, prefab, &ticket));
    must(throng_ticket_request(ticket, NULL, NULL));  // The default request spawns all.

    throng_event event;
    size_t count = 0;
    throng_spawned soldier, leader;
    must(throng_spawner_process(spawner, 0));
    must(throng_spawner_events(spawner, &event, 1, sizeof event, &count));
    must(throng_spawner_entity(spawner, event.agents[0], &soldier, sizeof soldier));
    must(throng_spawner_entity(spawner, soldier.references[0], &leader, sizeof leader));
    printf("%s follows %s\n", (const char*)soldier.payload, (const char*)leader.payload);

    must(throng_ticket_release(ticket));
    must(throng_spawner_destroy(spawner));
    must(throng_prefab_destroy(prefab));
    return 0;
}
