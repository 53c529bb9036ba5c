// A program of the first release, built against today's throng.hpp. It is never changed, and must always build and run.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <throng.hpp>

#define CHECK(condition)                                                                                  \
    if (!(condition)) {                                                                                   \
        fprintf(stderr, "program.cpp:%d: failed: %s\n  %s\n", __LINE__, #condition, throng_last_error()); \
        exit(1);                                                                                          \
    }
#define OK(call) CHECK((call) == THRONG_OK)

// One of each handle that the game does not use.
struct Spare {
    throng::Evaluator evaluator;
    throng::Expressions expressions;
    throng::Files files;
    throng::Ground ground;
    throng::Latent latent;
    throng::LatentLayout latent_layout;
    throng::MachineInstance instance;
    throng::Mask mask;
    throng::MaskLayout mask_layout;
    throng::Prefab prefab;
    throng::Replay replay;
    throng::Session session;
    throng::Snapshot snapshot;
    throng::Spawner spawner;
};

static void draw(throng_content content, const throng::World& world, throng::World::Agents agents) {
    throng::Character figure;
    throng::Machine machine;
    throng::Plan plan;
    throng::Bake bake;
    size_t pose_floats = 0;
    OK(throng_content_character(content, "figure", figure.out()));
    OK(throng_content_machine(content, "figure", machine.out()));
    OK(throng_plan_create(figure, THRONG_POSE_SKINNING_3X4, nullptr, 0, plan.out()));
    OK(throng_plan_floats(plan, &pose_floats));
    OK(throng_bake_create(machine, 5, bake.out()));
    std::vector<float> floats(agents.size() * pose_floats);
    std::vector<throng_record> records(agents.size());
    CHECK(world.poses(agents, 1, plan, THRONG_SPACE_MODEL, floats));
    CHECK(world.transforms(agents, 1, THRONG_TRANSFORM_3X4, 12, floats));
    CHECK(world.records(agents, 1, bake, records));
    CHECK(records[0].health == 1 && records[0].position.x == floats[3]);
}

int main() {
    throng::Content content;
    OK(throng_content_from_text("game.toml", "include = 'builtin:soldiers.toml'", content.out()));
    auto options = throng::defaults(throng_world_options_defaults);
    options.threads = 1;
    throng::Result<throng::World> made = throng::World::create(content, &options);
    CHECK(made);
    throng::World world = std::move(made.value);
    throng::Ticket ticket;
    OK(throng_world_create_ticket(world, "squad", ticket.out()));
    OK(throng_ticket_request(ticket, nullptr, nullptr));
    const throng::Status stepped = world.step();
    CHECK(stepped && world.info().value.tick == 1 && !world.scenario_status());

    std::vector<throng_entity> agents, listed;
    CHECK(world.select({}, throng::defaults(throng_filter_defaults), agents));
    CHECK(throng::list(listed, [&](throng_entity* items, size_t room, size_t* count) {
        return throng_world_agents(world, items, room, count);
    }));
    CHECK(agents.size() > 2 && listed.size() == agents.size());

    const std::array<throng_vec3, 1> goal = {{{0, 0, 30}}};
    const throng::Span<const throng_entity> all = agents;
    const auto task_options = throng::defaults(throng_task_options_defaults);
    const throng::Result<uint32_t> walk = world.move_to(all.first(2), goal);
    const throng::Result<uint32_t> chase = world.chase({&agents[2], 1}, agents[0], &task_options);
    CHECK(walk && chase && world.step());
    std::vector<throng_event> events;
    CHECK(world.events(events));
    CHECK(events[0].kind == THRONG_EVENT_TASK_START && events[0].id == walk.value);
    CHECK(throng::agents_of(events[0]).size() == 2);
    draw(content, world, agents);

    throng::Bytes saved;
    OK(throng_world_save(world, saved.out()));
    const uint64_t checksum = world.checksum().value;
    CHECK(world.step() && world.checksum().value != checksum);
    OK(throng_world_load(world, saved.span().data(), saved.span().size()));
    CHECK(world.checksum().value == checksum);

    Spare spare;
    OK(throng_snapshot_create(spare.snapshot.out()));
    const throng_snapshot destroyed = spare.snapshot;
    spare.snapshot.reset();
    CHECK(throng_snapshot_destroy(destroyed) == THRONG_ERROR_HANDLE);
    puts("passed");
}
