// Every order of throng.hpp, through the shared library. Its argument is the path of guards.toml.
#include <algorithm>
#include <array>
#include <filesystem>
#include <throng.hpp>

#include "check.h"

namespace {

using Floats = std::vector<float>;
using Points = std::vector<throng_vec3>;

throng::Content content;

throng_value number(float value) { return {THRONG_TYPE_FLOAT, false, 0, value, {0, 0, 0}, 0}; }

// A world with two guards.
struct Scene {
    throng::World world;
    uint32_t ticket = 0;
    std::array<throng_entity, 2> guards{};
    throng::World::Agents first{guards.data(), 1};

    Scene() {
        OK(throng_world_create(content, nullptr, world.out()));
        ticket = world.open_ticket("guard").value;
        auto request = throng::defaults(throng_request_defaults);
        request.kind = THRONG_REQUEST_SPAWN_INDICES;
        request.index_count = 2;
        request.position = {10, 0, 10};
        CHECK(world.request(ticket, &request) && world.step());
        size_t count = 0;
        OK(throng_world_agents(world, guards.data(), guards.size(), &count));
    }

    throng_agent agent(size_t index) const {
        throng_agent info{};
        OK(throng_world_read_agents(world, &guards[index], 1, INFO(info)));
        return info;
    }

    throng_event event(throng_event_kind kind) const {
        std::vector<throng_event> events;
        CHECK(world.events(events));
        for (const throng_event& found : events) {
            if (found.kind == kind) return found;
        }
        return {};
    }
};

void orders_change_bodies() {
    Scene scene;
    throng::World& world = scene.world;
    CHECK(world.set_health(scene.guards, Floats{50, 60}));
    CHECK(world.damage(scene.guards, Floats{20}, 0) && world.heal(scene.first, Floats{5}, 0));
    CHECK(world.set_team(scene.first, 1) && world.set_flag(scene.first, THRONG_FLAG_HOST_MOVED, true));
    CHECK(world.set_positions(scene.guards, Points{{20, 0, 20}, {30, 0, 30}}, Floats{1}));
    CHECK(world.shove({&scene.guards[1], 1}, Points{{3, 0, 0}}) && world.step());
    CHECK(scene.agent(0).health == 35 && scene.agent(1).health == 40 && scene.agent(1).position.x > 30);
    CHECK(scene.agent(0).team == 1 && scene.agent(0).host_moved);
    NEAR(scene.agent(0).yaw, 1);
    CHECK(world.remove(scene.first) && world.step() && scene.agent(0).id == 0 && scene.agent(1).id != 0);
    CHECK(world.close_ticket(scene.ticket) && world.step() && scene.agent(1).id == 0);
}

void orders_reach_trees_and_machines() {
    Scene scene;
    throng::World& world = scene.world;
    throng_value value;
    CHECK(world.set_variable(scene.first, "morale", number(2)) && world.set_world_variable("alert", number(3)));
    OK(throng_world_get_variable(world, scene.guards[0], "morale", &value));
    CHECK(value.number == 2);
    OK(throng_world_get_world_variable(world, "alert", &value));
    CHECK(value.number == 3);

    CHECK(world.send_event(scene.first, "alarm") && world.step());
    const throng_event lift = scene.event(THRONG_EVENT_HOST_TASK);
    CHECK(!world.finish_host_task(scene.guards, {lift.details, 1}, true));
    CHECK(world.finish_host_task(scene.first, {lift.details, 1}, true) && world.step());
    throng_tree_transition transition;
    OK(throng_world_tree_transition(world, scene.guards[0], INFO(transition)));
    CHECK(transition.cause == THRONG_CAUSE_SUCCESS);

    CHECK(world.play(scene.first, 0, "run", 0, 0.5F) && world.set_layer_weight(scene.first, 0, 1));
    CHECK(world.set_parameter(scene.first, "mood", number(1)));
    FAILS(world.set_parameter(scene.first, "mod", number(1)).code, NOT_FOUND, "mod");
    throng_layer_status status;
    OK(throng_world_layer_status(world, scene.guards[0], 0, INFO(status)));
    CHECK(strcmp(status.name, "run") == 0 && status.time > 0);
}

void orders_run_a_task_through_its_life() {
    Scene scene;
    throng::World& world = scene.world;
    auto options = throng::defaults(throng_task_options_defaults);
    options.deferred = true;
    CHECK(world.set_task_counter(40));
    CHECK(world.move_to(scene.first, Points{{50, 0, 50}}, &options).value == 41 && scene.agent(0).task == 0);
    CHECK(world.activate_task(41) && scene.agent(0).task == 41);
    throng::Bytes record;
    OK(throng_task_capture(world, 41, record.out()));
    CHECK(world.terminate_task(41, false) && world.rebuild_task(record.span()).value == 41);
    CHECK(world.cancel_task(41) && world.chase(scene.first, scene.guards[1]).value == 42);
}

void orders_change_the_ground_and_the_rules() {
    Scene scene;
    throng::World& world = scene.world;
    bool walkable = true;
    const throng::Result<uint32_t> obstacle = world.add_obstacle({40, 40, 2, 0, 0, 0}, true);
    OK(throng_world_is_walkable(world, {40, 0, 40}, &walkable));
    CHECK(!walkable && world.remove_obstacle(obstacle.value));
    OK(throng_world_is_walkable(world, {40, 0, 40}, &walkable));
    CHECK(walkable && world.set_hostile(0, 1, false) && world.set_budgets(1, 0));

    throng::World outbox;
    throng::Bytes orders;
    OK(throng_outbox_create(outbox.out()));
    CHECK(outbox.remove(scene.first));
    OK(throng_outbox_take(outbox, orders.out()));
    for (const bool tied : {true, false}) {
        CHECK(tied ? world.tie_player(1, 2) : world.untie_player(1));
        OK(throng_world_submit(world, world.info().value.tick, 1, 0, orders.span().data(), orders.span().size()));
        CHECK(world.step() && (scene.event(THRONG_EVENT_REFUSED).request == 1) == tied);
    }
}

void the_rules_keep_state_spawn_and_survive_a_patch() {
    Scene scene;
    throng::World& world = scene.world;
    const uint16_t price = 300;
    CHECK(world.send_custom(7, scene.first, throng::bytes_of(price)) && world.set_sync_test(true));
    int runs = 0;
    std::vector<throng_entity> bought;
    const auto rules = [&](throng::World& own) {
        const throng_event custom = scene.event(THRONG_EVENT_CUSTOM);
        CHECK(custom.id == 7 && throng::agents_of(custom)[0] == scene.guards[0]);
        bought = own.spawn("guard", 300).value;
        CHECK(own.set_game_state("spent", throng::data_of(custom)));
        CHECK(own.set_agent_state(bought, "price", sizeof price, throng::data_of(custom)));
        runs += 1;
    };
    CHECK(world.step_with(rules) && runs == 2 && scene.event(THRONG_EVENT_DESYNC).name == nullptr);
    std::vector<uint8_t> spent;
    std::vector<uint16_t> prices;
    CHECK(world.game_state("spent", spent) && spent.size() == 2);
    CHECK(world.agent_states(bought, "price", prices) && prices == std::vector<uint16_t>(300, price));
    CHECK(world.spawn("guard", 0).value.size() == 1 && world.random(1).value != world.random(2).value);

    throng_value morale{};
    CHECK(world.set_variables(scene.guards, "morale", std::vector{number(2), number(3)}));
    OK(throng_world_get_variable(world, scene.guards[1], "morale", &morale));
    CHECK(morale.number == 3);

    throng::Content patched;
    OK(throng_content_from_text("patched.toml", "teams.blue = {}", patched.out()));
    auto other = throng::World::create(patched);
    const auto saved = world.save();
    CHECK(other.value.load(saved.value.span()).code == THRONG_ERROR_MISMATCH);
    const auto report = other.value.load_migrating(saved.value.span());
    CHECK(report && report.value.at(0).find("dropped") == 0);
}

void queries_reach_combat_and_the_ground(const std::string& path) {
    throng::Content arena;
    OK(throng_content_load(path.c_str(), nullptr, arena.out()));
    throng::World world = throng::World::create(arena).value;
    auto placement = throng::defaults(throng_placement_defaults);
    placement.position = {10, 0, 10};
    const std::vector<throng_entity> man = world.spawn("man", 1, &placement).value;
    CHECK(world.apply_effect(man, "slow", 0) && world.add_zones("mud", std::vector<throng_vec3>{{50, 0, 5}}, 1, 0));
    CHECK(world.fire("gun", "", std::vector<throng_vec3>{{5, 1, 20}}, std::vector<throng_vec3>{{55, 1, 20}}, 0, 0));
    for (int tick = 0; tick < 20; ++tick) CHECK(world.step());

    std::vector<float> speeds;
    std::vector<throng_effect> effects;
    std::vector<throng_zone> zones;
    std::vector<throng_projectile> missiles;
    std::vector<uint8_t> fog;
    CHECK(world.stats(man, "speed", speeds) && speeds[0] == 2 && world.effects(man[0], effects) && effects.size() == 1);
    CHECK(world.zones(zones) && zones.at(0).centre.x == 50 && world.projectiles(1, missiles));
    NEAR(missiles.at(0).velocity.x, 30);
    CHECK(world.fog(0, fog).value.columns > 0 && std::count(fog.begin(), fog.end(), 255) > 0 && fog.back() == 0);

    auto later = throng::defaults(throng_task_options_defaults);
    later.queued = true;
    std::vector<uint32_t> queue;
    CHECK(world.hold(man));
    const uint32_t task = world.move_to(man, std::vector<throng_vec3>{{20, 0, 20}}, &later).value;
    CHECK(world.queue(man[0], queue) && queue == std::vector{task});

    const auto all = throng::defaults(throng_filter_defaults);
    std::vector<throng_entity> found;
    CHECK(world.select_cone({5, 1, 10}, {1, 0, 0}, 0.2F, 9, all, found) && found == man);
    CHECK(world.select_capsule({5, 1, 13}, {15, 1, 13}, 1, all, found) && found.empty());
    CHECK(world.sweep_sphere({5, 1, 11}, {15, 1, 11}, 1, all, true).value.agent == man[0]);
    CHECK(world.floor_at({40, 3, 40}).value.y == 4 && world.is_link_open("ladder").value);
    NEAR(world.cast_ground({40, 8, 40}, {40, 0, 40}).value, 0.5);
    CHECK(world.slide(man[0], {-5, 0, 10}, all).value.x > 0);
    CHECK(world.footprint_fits(2, {20, 0, 20}, 0).value && !world.footprint_fits(2, {1, 0, 20}, 0).value);
}

}  // namespace

int main(int, char** arguments) {
    OK(throng_content_load(arguments[1], nullptr, content.out()));
    orders_change_bodies();
    orders_reach_trees_and_machines();
    orders_run_a_task_through_its_life();
    orders_change_the_ground_and_the_rules();
    the_rules_keep_state_spawn_and_survive_a_patch();
    queries_reach_combat_and_the_ground(std::filesystem::path(arguments[1]).replace_filename("arena.toml").string());
}
