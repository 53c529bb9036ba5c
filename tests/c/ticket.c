// Spawn tickets for a host's own entities, through the shared library.
#include "check.h"

enum { A, B, C };

static throng_spawner spawner;
static throng_ticket ticket;
static throng_event events[16];
static size_t event_count;

// A refers to B. C refers to itself, and to something outside.
static throng_prefab make_prefab(size_t count) {
    const throng_reference to_b[] = {{B, 0}}, of_c[] = {{C, 0}, {THRONG_NONE, 4242}};
    const throng_prototype prototypes[] = {{"a", 2, to_b, 1}, {"b", 2, NULL, 0}, {"c", 2, of_c, 2}};
    throng_prefab prefab;
    OK(throng_prefab_create(prototypes, count, sizeof *prototypes, &prefab));
    return prefab;
}

static throng_ticket make_ticket(size_t prototypes) {
    const throng_prefab prefab = make_prefab(prototypes);
    throng_ticket made;
    OK(throng_spawner_create_ticket(spawner, prefab, &made));
    OK(throng_prefab_destroy(prefab));
    return made;
}

static uint32_t id_of(throng_ticket of) {
    uint32_t id;
    OK(throng_ticket_id(of, &id));
    return id;
}

static uint32_t ask(throng_ticket of, throng_request request) {
    uint32_t id;
    request.size = sizeof request;
    OK(throng_ticket_request(of, &request, &id));
    return id;
}

static void process(size_t budget) {
    OK(throng_spawner_process(spawner, budget));
    OK(throng_spawner_events(spawner, ARRAY(events), &event_count));
}

static throng_event run(throng_request request) {
    const uint32_t id = ask(ticket, request);
    process(0);
    CHECK(event_count == 1 && events[0].request == id && events[0].id == id_of(ticket) &&
          events[0].request_kind == request.kind);
    return events[0];
}

#define KIND(name) \
    (throng_request) { .kind = THRONG_REQUEST_##name }
#define INDICES(count, ...)                                                                                \
    (throng_request) {                                                                                     \
        .kind = THRONG_REQUEST_SPAWN_INDICES, .indices = (uint32_t[]){__VA_ARGS__}, .index_count = (count) \
    }

static throng_entity spawn(uint32_t prototype) { return run(INDICES(1, prototype)).agents[0]; }

static throng_spawned look_at(throng_entity entity) {
    throng_spawned info = {0};
    (void)throng_spawner_entity(spawner, entity, INFO(info));
    return info;
}

static throng_ticket_info info_of(throng_ticket of) {
    throng_ticket_info info;
    OK(throng_spawner_ticket_info(spawner, id_of(of), INFO(info)));
    return info;
}

static throng_event reload(size_t prototypes) {
    const throng_prefab prefab = make_prefab(prototypes);
    const throng_event event = run((throng_request){.kind = THRONG_REQUEST_RELOAD, .prefab = prefab});
    OK(throng_prefab_destroy(prefab));
    return event;
}

static void references_go_to_the_first_or_the_latest_instance(void) {
    const throng_entity a1 = spawn(A), b1 = look_at(a1).references[0];
    CHECK(b1 != 0 && !look_at(b1).alive && strcmp(look_at(a1).payload, "a") == 0);
    CHECK(spawn(B) == b1 && look_at(b1).alive);
    const throng_entity b2 = spawn(B), a2 = spawn(A);
    CHECK(b2 != b1 && look_at(a2).references[0] == b2 && look_at(a1).references[0] == b1);
    const throng_event all = run(KIND(SPAWN_ALL));
    const throng_entity c1 = all.agents[C];
    CHECK(all.count == 3 && look_at(all.agents[A]).references[0] == all.agents[B] && all.agents[B] != b2);
    const throng_entity c2 = spawn(C);
    CHECK(look_at(c1).references[0] == c1 && look_at(c2).references[0] == c2 && look_at(c2).references[1] == 4242);

    throng_request fresh = INDICES(1, A);
    fresh.fresh_map = true;
    CHECK(!look_at(look_at(run(fresh).agents[0]).references[0]).alive);
}

static void each_request_does_what_its_row_says(void) {
    CHECK(run(INDICES(2, A, 3)).outcome == THRONG_OUTCOME_BAD_INDEX && info_of(ticket).entities == 0);
    throng_entity made[4];
    memcpy(made, run(INDICES(4, C, B, B, A)).agents, sizeof made);
    const throng_request despawn = {.kind = THRONG_REQUEST_DESPAWN, .entity = made[1]};
    CHECK(run(despawn).despawned == 1 && !look_at(made[1]).alive);
    CHECK(run(despawn).outcome == THRONG_OUTCOME_DONE && events[0].count == 0);
    OK(throng_spawner_remove(spawner, made[0]));
    const throng_event list = run(KIND(LIST));
    CHECK(list.count == 2 && list.agents[0] == made[2] && list.details[0] == B && list.agents[1] == made[3] &&
          list.details[1] == A);
    CHECK(run(KIND(BARRIER)).count == 0 && run(KIND(CLAIM)).count == 2);
    const throng_entity later = spawn(B);
    CHECK(run(KIND(DESPAWN_ALL)).count == 1 && !look_at(later).alive && look_at(made[2]).alive);
}

static void a_reload_follows_load_all(void) {
    CHECK(info_of(ticket).load_all);
    run(INDICES(3, C, B, B));
    CHECK(!info_of(ticket).load_all);
    throng_event event = reload(2);
    CHECK(event.despawned == 3 && event.count == 5 && event.details[3] == B && event.details[4] == B);
    run(KIND(SPAWN_ALL));
    CHECK(!info_of(ticket).load_all);
    run(KIND(DESPAWN_ALL));
    run(KIND(SPAWN_ALL));
    CHECK(info_of(ticket).load_all);
    event = reload(3);
    CHECK(event.despawned == 2 && event.count == 5 && look_at(event.agents[2]).references[0] == event.agents[3]);
}

static void priority_orders_tickets_but_never_one_tickets_requests(void) {
    const throng_ticket other = make_ticket(2);
    const throng_request urgent = {.kind = THRONG_REQUEST_BARRIER, .high_priority = true};
    CHECK(ask(ticket, KIND(SPAWN_ALL)) == 0 && ask(ticket, urgent) == 1 && ask(other, urgent) == 0);
    process(0);
    CHECK(event_count == 3 && events[0].id == id_of(other) && events[1].request == 0 && events[2].request == 1);
    OK(throng_ticket_release(other));
}

static void a_budget_spreads_a_request_over_several_runs(void) {
    ask(ticket, (throng_request){.kind = THRONG_REQUEST_SPAWN_INDICES, .index_count = 10});
    for (size_t done = 4; done < 10; done += 4) {
        process(4);
        CHECK(event_count == 0 && info_of(ticket).entities == done &&
              info_of(ticket).current_request == THRONG_REQUEST_PROCESSING);
    }
    process(4);
    CHECK(event_count == 1 && events[0].count == 10 && info_of(ticket).current_request == 1);
}

static void queued_requests_run_after_the_last_release(void) {
    const throng_ticket other = make_ticket(2);
    const uint32_t id = id_of(other);
    throng_ticket found;
    uint32_t count;
    CHECK(id_of(ticket) == 1 && id == 2);
    OK(throng_ticket_retain(other));
    OK(throng_spawner_find_ticket(spawner, id, &found));
    OK(throng_ticket_count(other, &count));
    CHECK(count == 3);
    ask(found, KIND(SPAWN_ALL));
    OK(throng_ticket_release(other));
    OK(throng_ticket_release(other));
    OK(throng_ticket_release(found));
    FAILS(throng_ticket_retain(other), HANDLE, "destroyed");
    FAILS(throng_spawner_find_ticket(spawner, id, &found), NOT_FOUND, "2");
    process(0);
    CHECK(event_count == 2 && events[0].count == 2 && events[1].request_kind == THRONG_REQUEST_TEARDOWN &&
          events[1].despawned == 2);
    found = make_ticket(2);
    CHECK(id_of(found) == 3);
    OK(throng_ticket_release(found));
}

int main(void) {
    void (*const cases[])(void) = {
        references_go_to_the_first_or_the_latest_instance,
        each_request_does_what_its_row_says,
        a_reload_follows_load_all,
        priority_orders_tickets_but_never_one_tickets_requests,
        a_budget_spreads_a_request_over_several_runs,
        queued_requests_run_after_the_last_release,
    };
    for (size_t at = 0; at < COUNT(cases); ++at) {
        OK(throng_spawner_create(&spawner));
        ticket = make_ticket(3);
        cases[at]();
        OK(throng_spawner_destroy(spawner));
        FAILS(throng_ticket_request(ticket, NULL, NULL), NOT_FOUND, "gone");
        OK(throng_ticket_release(ticket));
    }
    return 0;
}
