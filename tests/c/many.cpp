// Reads many agents in one call, through throng.hpp, and holds each answer to that for one agent.
#include <throng.hpp>

#include "check.h"

namespace {

const char* const game = R"(
include = "builtin:figure.toml"
teams.blue = {}
ground.size = [60, 60]
effects.glow.seconds = 9
units.guard = { tree = "guard", machine = "figure" }
units.post = {}
trees.guard.variables.morale = 1.0
trees.guard.states = [
  { name = "calm", tasks = [{ task = "wait" }], transitions = [{ event = "alarm", to = "alert" }] },
  { name = "alert", tasks = [{ task = "wait" }] },
]
)";

using Lengths = std::vector<uint32_t>;

bool same(const char* a, const char* b) { return strcmp(a, b) == 0; }

}  // namespace

int main() {
    const auto content = throng::Content::from_text("many.toml", game);
    CHECK(content);
    throng::World world = std::move(throng::World::create(content.value).value);
    auto placement = throng::defaults(throng_placement_defaults);
    placement.position = {20, 0, 20};
    const auto guards = world.spawn("guard", 3, &placement).value;
    placement.position = {30, 0, 30};
    const auto posts = world.spawn("post", 2, &placement).value;
    const std::vector<throng_entity> first{guards[0]};
    const std::vector<throng_vec3> goal{{9, 0, 9}};
    CHECK(world.step());
    CHECK(world.remove(std::vector<throng_entity>{guards[2]}));
    CHECK(world.send_event(first, "alarm") && world.apply_effect(first, "glow", 0));
    throng_value morale{};
    morale.type = THRONG_TYPE_FLOAT;
    morale.number = 0.25F;
    CHECK(world.set_variable(first, "morale", morale));
    auto queued = throng::defaults(throng_task_options_defaults);
    queued.queued = true;
    CHECK(world.move_to(first, goal));
    const uint32_t later = world.move_to(first, goal, &queued).value;
    CHECK(world.step());

    // Those with no tree and no machine, and one that is gone, lie among the others.
    const std::vector<throng_entity> all{posts[0], guards[0], guards[2], posts[1], guards[1]};
    Lengths lengths;
    std::vector<throng_tree_state> states;
    CHECK(world.read_tree_states(all, lengths, states) && (lengths == Lengths{0, 2, 0, 0, 2}));
    CHECK(same(states[1].name, "alert") && same(states[3].name, "calm"));
    std::vector<throng_tree_transition> transitions;
    CHECK(world.read_tree_transitions(all, transitions) && transitions.size() == 5);
    CHECK(same(transitions[1].to, "alert") && same(transitions[2].to, "") && transitions[4].cause == THRONG_CAUSE_NONE);

    std::vector<throng_value> values;
    CHECK(world.read_variables(all, "morale", values));
    CHECK(values[1].number == 0.25F && values[4].number == 1 && values[2].type == THRONG_TYPE_BOOL);
    FAILS(world.read_variables(all, "moral", values).code, NOT_FOUND, "did you mean \"morale\"");

    std::vector<throng_layer_status> layers;
    CHECK(world.read_layer_statuses(all, 0, layers) && same(layers[0].name, ""));
    CHECK(layers[4].time == world.layer_status(guards[1], 0).value.time && same(layers[4].name, "idle"));
    std::vector<throng_machine_entry> entries;
    CHECK(world.read_layer_entries(all, 0, lengths, entries) && (lengths == Lengths{0, layers[1].entries, 0, 0, 1}));
    CHECK(entries.back().weight == 1);

    std::vector<throng_effect> effects;
    CHECK(world.read_effects(all, lengths, effects) && (lengths == Lengths{0, 1, 0, 0, 0}) &&
          same(effects[0].name, "glow"));
    std::vector<uint32_t> tasks;
    CHECK(world.read_queues(all, lengths, tasks) && (lengths == Lengths{0, 1, 0, 0, 0}) && tasks[0] == later);

    std::vector<throng_entity> nearest;
    CHECK(world.select_nearest({40, 0, 40}, 100, 3, throng::defaults(throng_filter_defaults), nearest));
    CHECK(nearest.size() == 3 && nearest[0] == posts[1] && nearest[1] == posts[0]);
    return 0;
}
