// The orders of the cxx bridge that tests/abi/1/bridge.cpp does not give. Its argument is the path of guards.toml.
#include <rust/cxx.h>
#include <throng-cxx/src/world.rs.h>

#include <cmath>
#include <stdexcept>
#include <vector>

using namespace throng::api;

#define CHECK(condition) \
    if (!(condition)) throw std::logic_error("bridge.cpp:" + std::to_string(__LINE__) + ": " #condition)
// The call throws an error that has these words.
#define THROWS(call, words) CHECK(message_of([&] { call; }).find(words) != std::string::npos)

namespace {

const char* content = nullptr;

template <class T>
rust::Slice<const T> all(const std::vector<T>& items) {
    return {items.data(), items.size()};
}

template <class T>
rust::Slice<const T> slice(const rust::Vec<T>& items) {
    return {items.data(), items.size()};
}

template <class Call>
std::string message_of(Call call) {
    try {
        call();
    } catch (const rust::Error& error) {
        return error.what();
    }
    return "";
}

Value number(float value) { return {Type::Float, false, 0, value, {0, 0, 0}, 0}; }

// A world with two guards.
struct Scene {
    rust::Box<World> world = World::load(content, {});
    rust::Vec<uint64_t> guards;
    rust::Slice<const uint64_t> first;

    Scene() {
        Request request{};
        request.kind = RequestKind::SpawnIndices;
        request.indices = {0, 0};
        request.positions = {Vec3{10, 0, 10}, Vec3{20, 0, 10}};
        world->request(world->open_ticket("guard"), request);
        world->step();
        guards = world->agents();
        first = {guards.data(), 1};
    }

    Agent agent(size_t index) const { return world->agent(guards[index]); }
};

void orders_change_bodies() {
    Scene scene;
    World& world = *scene.world;
    CHECK(scene.agent(1).position.x == 20);
    world.set_health(slice(scene.guards), all<float>({50, 60}));
    world.damage_each(slice(scene.guards), all<float>({20, 10}), 0);
    world.heal(scene.first, all<float>({5}), 0);
    world.set_team(scene.first, 1);
    world.set_flag(scene.first, Flag::HostMoved, true);
    world.set_positions_and_yaws(scene.first, all<Vec3>({{30, 0, 30}}), all<float>({1}));
    world.shove({&scene.guards[1], 1}, all<Vec3>({{3, 0, 0}}));
    world.step();
    CHECK(scene.agent(0).health == 35 && scene.agent(1).health == 50 && scene.agent(1).position.x > 20);
    CHECK(scene.agent(0).team == 1 && std::fabs(scene.agent(0).yaw - 1) < 1e-4);
    THROWS(world.set_flag(scene.first, static_cast<Flag>(9), true), "flag 9");
    world.remove(scene.first);
    world.step();
    CHECK(world.agents().size() == 1);
}

void orders_reach_trees_and_machines() {
    Scene scene;
    World& world = *scene.world;
    world.set_world_variable("alert", number(3));
    CHECK(world.world_variable("alert").number == 3 && world.variable(scene.guards[0], "morale").number == 1);
    const uint64_t idle = world.checksum();
    world.play(scene.first, 0, "run", 0, 0);
    const uint64_t running = world.checksum();
    world.set_parameter(scene.first, "mood", number(1));
    CHECK(running != idle && world.checksum() != running);
    THROWS(world.set_layer_weight(scene.first, 7, 1), "layer 7");
}

void orders_run_a_task_through_its_life() {
    Scene scene;
    World& world = *scene.world;
    TaskOptions options{};
    options.deferred = true;
    world.set_task_counter(40);
    CHECK(world.move_to(scene.first, all<Vec3>({{50, 0, 50}}), options) == 41 && world.task_counter() == 41);
    world.step();
    CHECK(world.events().empty());
    world.activate_task(41);
    world.step();
    CHECK(world.events()[0].kind == EventKind::TaskStart);
    const rust::Vec<uint8_t> record = world.capture_task(41);
    world.terminate_task(41, false);
    CHECK(world.rebuild_task(slice(record)) == 41);
}

void orders_change_the_ground_and_the_rules() {
    Scene scene;
    World& world = *scene.world;
    const uint32_t obstacle = world.add_obstacle({40, 40, 2, 0, 0, 0}, true);
    CHECK(!world.is_walkable({40, 0, 40}));
    world.remove_obstacle(obstacle);
    CHECK(world.is_walkable({40, 0, 40}));
    THROWS(world.set_hostile(0, 9, true), "9");

    const uint64_t untied = world.checksum();
    world.tie_player(1, 2);
    CHECK(world.checksum() != untied);
    world.untie_player(1);
    CHECK(world.checksum() == untied);

    world.set_budgets(1, 0);
    world.spawn(world.open_ticket("guard"), all<uint32_t>({0, 0, 0}), {30, 0, 30}, "red");
    world.step();
    CHECK(world.agents().size() == 3);
}

}  // namespace

int main(int, char** arguments) {
    content = arguments[1];
    orders_change_bodies();
    orders_reach_trees_and_machines();
    orders_run_a_task_through_its_life();
    orders_change_the_ground_and_the_rules();
    THROWS(Machines::create(*Character::load("builtin:figure.glb"), "hero.toml",
                            "states = [{ name = 'a', clip = 'idle' }]", SIZE_MAX),
           "no memory");
}
