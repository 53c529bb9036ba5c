// The generated methods of throng.hpp: one of each shape, through the shared library. Its argument is the path of
// guards.toml.
#include <array>
#include <throng.hpp>

#include "check.h"

namespace {

template <class T>
T must(throng::Result<T> result) {
    CHECK(result);
    return std::move(result.value);
}

void masks() {
    const std::array<throng_mask_group, 1> groups{{{2, THRONG_MASK_RULE_ALL, 0, THRONG_NONE, nullptr}}};
    throng::Mask mask = must(throng::Mask::create(must(throng::MaskLayout::create_chain(groups))));
    const throng::Mask before = must(mask.copy());
    CHECK(mask.set_task(0, 1, THRONG_MASK_STATUS_FAILED));
    std::vector<throng_mask_status> statuses;
    const std::array<throng_mask, 2> both{before, mask};
    CHECK(throng::Mask::groups(both, 0, statuses));
    CHECK(statuses == std::vector<throng_mask_status>({THRONG_MASK_STATUS_RUNNING, THRONG_MASK_STATUS_FAILED}));
    FAILS(mask.group(7).code, ARGUMENT, "group 7");
}

void characters() {
    const throng::Character figure = must(throng::Character::load("builtin:figure.glb"));
    bool stands_in = true;
    const uint32_t run = must(figure.find_role(THRONG_ROLE_RUN, stands_in));
    CHECK(!stands_in && strcmp(must(figure.clip(run)).name, "run") == 0);

    const throng::Plan plan = must(throng::Plan::create(figure, THRONG_POSE_MODEL_4X4, {}));
    std::vector<float> pose(must(plan.floats()));
    CHECK(figure.sample(run, 0.1F, plan, pose) && pose.back() == 1);
    pose.pop_back();
    CHECK(!figure.sample(run, 0.1F, plan, pose));
}

throng::Content content_on_a_bridge(const char* path) {
    throng::Ground ground = must(throng::Ground::create({0, 0, 1, 40, 40}, {}, {}));
    const std::array<throng_floor, 1> deck{{{{20, 20, 0, 4, 20, 0}, {3, 3}, false, 0}}};
    CHECK(ground.add_floors(deck));
    std::vector<float> heights;
    CHECK(ground.floors_at(20, 20, heights) && heights == std::vector<float>({0, 3}));

    auto options = throng::defaults(throng_load_options_defaults);
    options.ground = ground;
    return must(throng::Content::load(path, &options));
}

void worlds(const throng::Content& content) {
    throng::World world = must(throng::World::create(content));
    const std::vector<throng_entity> guards = must(world.spawn("guard", 3));
    std::vector<throng_agent> agents;
    CHECK(world.read_agents(guards, agents) && agents.size() == 3 && agents[2].health == 100);
    std::vector<throng_tree_state> states;
    CHECK(world.step() && world.tree_states(guards[0], states) && strcmp(states.back().name, "calm") == 0);

    throng::World outbox = must(throng::World::create_outbox());
    CHECK(world.start_recording() && outbox.remove(guards));
    CHECK(world.submit(must(world.info()).tick, 0, 0, must(outbox.take_orders()).span()) && world.step());
    CHECK(world.read_agents(guards, agents) && agents[2].id == 0);

    throng::World again;
    auto replay = must(throng::Replay::open(must(world.take_recording(true)).span(), content, nullptr, again));
    CHECK(replay.step(again) && must(again.checksum()) == must(world.checksum()));
}

}  // namespace

int main(int count, char** arguments) {
    CHECK(count == 2);
    masks();
    characters();
    worlds(content_on_a_bridge(arguments[1]));
}
