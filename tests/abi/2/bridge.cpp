// A program of the second release, built against today's cxx bridge. It has taken the upgrade steps of the changelog,
// and no other change.
//
// It uses what that release added. Its argument is the path of tests/c/guards.toml.
#include <rust/cxx.h>
#include <throng-cxx/src/draw.rs.h>
#include <throng-cxx/src/session.rs.h>
#include <throng-cxx/src/world.rs.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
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
    world.damage(slice(scene.guards), all<float>({20, 10}), 0);
    world.heal(scene.first, all<float>({5}), 0);
    world.set_team(scene.first, 1);
    world.set_flag(scene.first, Flag::HostMoved, true);
    world.set_positions(scene.first, all<Vec3>({{30, 0, 30}}), all<float>({1}));
    world.shove({&scene.guards[1], 1}, all<Vec3>({{3, 0, 0}}));
    world.step();
    CHECK(scene.agent(0).health == 35 && scene.agent(1).health == 50 && scene.agent(1).position.x > 20);
    CHECK(scene.agent(0).team == 1 && std::fabs(scene.agent(0).yaw - 1) < 1e-4);
    THROWS(world.set_flag(scene.first, static_cast<Flag>(9), true), "`flag` 9");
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

void queries_find_agents_routes_and_tasks() {
    Scene scene;
    World& world = *scene.world;
    Filter reds{};
    reds.teams = 1U << world.content()->find_team("red");
    CHECK(world.select_box({15, -1, 0}, {25, 5, 20}, {})[0] == scene.guards[1]);
    CHECK(world.select_planes(all<Plane>({{{-1, 0, 0}, 12}}), {}).size() == 1 && world.select_planes({}, reds).empty());
    CHECK(world.raycast({5, 1, 10}, {30, 1, 10}, {}, true).agent == scene.guards[0]);
    CHECK(world.route("guard", {5, 0, 5}, {25, 0, 5}).back().x == 25 && world.content()->find_unit("guard") == 0);
    CHECK(world.living()[0] == 2 && world.projectiles(1).empty() && world.stage_times()[0].name == "commands");
    CHECK(world.tree_states(scene.guards[0]).back().name == "calm");
    CHECK(world.layer_status(scene.guards[0], 0).state == "idle");
    const uint32_t task = world.move_to(scene.first, all<Vec3>({{30, 0, 30}}), {});
    CHECK(world.tasks()[0] == task && world.task_agents(task)[0] == scene.guards[0]);
    CHECK(scene.agent(0).task == task && world.events()[0].request_kind == RequestKind::SpawnIndices);
    THROWS(world.army("horde"), "scenario");
}

void a_crowd_is_baked_and_sorted_for_a_camera() {
    Scene scene;
    World& world = *scene.world;
    rust::Box<Bakes> bakes = Bakes::create();
    const BakeInfo info = bakes->info(bakes->add(world, "guard", 10));
    CHECK(bakes->texels(0).size() == 4 * info.width * info.height && world.content()->warnings().empty());
    CHECK(bakes->records(0, world, slice(scene.guards), 1)[1].position.x == 20);
    THROWS(bakes->info(1), "out of range");

    // From 10 m behind the first guard, along +Z, with a view of 53 degrees, which leaves the second out.
    const std::array<float, 16> view{-2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 1, 20, -2, 0, 0};
    const rust::Vec<DrawBatch> batches =
        DrawList::create(DrawList::defaults())->update(world, {10, 1, 0}, view, *bakes, 1);
    CHECK(batches.size() == 1 && batches[0].agents.size() == 1 && batches[0].records[0].position.x == 10);

    DrawListOptions options = DrawList::defaults();
    options.looks = options.previous_records = true;
    rust::Box<DrawList> list = DrawList::create(DrawList::defaults());
    list->set_options(options);
    list->set_unit(0, true, 6);
    list->set_style(world, scene.first, Style::Tint, all<float>({1, 0, 0}));
    list->update(world, {10, 1, 0}, view, *bakes, 1);
    CHECK(list->looks()[0].tint == 0xff0000 && list->looks()[0].hidden_parts == 6);
    CHECK(list->previous_records()[0].position.x == list->records()[0].position.x);
    CHECK(bakes->mask_frame(bakes->add_layered(world, "guard", 10)) == -1);
    const rust::Box<Character> figure = Character::load("builtin:figure.glb");
    CHECK(!figure->find_role(Role::Death).stands_in && std::fabs(figure->height() - 1.8) < 0.05);

    const rust::Vec<uint8_t> before = world.save();
    TaskOptions drawn{};
    drawn.template_key = "drawn";
    const uint32_t task = world.move_to(scene.first, all<Vec3>({{30, 0, 30}}), drawn);
    world.step();
    CHECK(world.debug_lines(0).at(0).task == task);
    CHECK(World::diff(slice(before), slice(before)).empty() &&
          !World::diff(slice(before), slice(world.save())).empty());
}

// A custom command buys a guard, who keeps its bytes.
void rules(World& world) {
    for (const Event& command : world.events()) {
        if (command.kind != EventKind::Custom) continue;
        Placement placement{};
        placement.position = {static_cast<float>(30 + world.random(0) % 10), 0, 30};
        world.set_agent_state(slice(world.spawn_now("guard", 1, placement)), "rank", 1, slice(command.data));
        world.set_game_state("buyer", all<uint8_t>({static_cast<uint8_t>(command.request)}));
    }
}

void a_guest_buys_in_a_session_and_the_replay_verifies() {
    Scene scenes[2];
    std::vector<rust::Box<Session>> sessions;
    SessionOptions options = Session::defaults();
    options.players_to_start = 2;
    for (options.player = 0; options.player < 2; ++options.player)
        sessions.push_back(Session::create(*scenes[options.player].world, options));
    World& leader = *scenes[0].world;
    World& guest = *scenes[1].world;
    leader.start_recording();
    guest.set_sync_test(true);
    guest.send_custom(7, {}, all<uint8_t>({42}));
    sessions[1]->submit(guest);
    for (int frame = 0; frame < 60; ++frame) {
        for (uint32_t peer = 0; peer < 2; ++peer) {
            World& world = *scenes[peer].world;
            sessions[peer]->update(world, frame / 30.0);
            if (world.tick() < 20 && sessions[peer]->begin_step(world)) {
                do {
                    rules(world);
                } while (sessions[peer]->end_step(world));
            }
            for (const Packet& packet : sessions[peer]->take_packets())
                sessions[packet.to]->receive(peer, slice(packet.data));
        }
    }
    CHECK(guest.tick() == 20 && guest.checksum() == leader.checksum() && sessions[0]->info().players == 3);
    CHECK(leader.game_state("buyer")[0] == 1 && leader.agent_state(leader.agents()[2], "rank")[0] == 42);
    CHECK(sessions[1]->take_events()[0].kind == SessionEventKind::Joined);

    rust::Box<Replay> replay = Replay::open(slice(leader.take_recording(true)), guest);
    CHECK(guest.tick() == 1);
    while (replay->step(guest) == ReplayStep::Verified) continue;
    CHECK(guest.checksum() == leader.checksum());
}

void state_is_rolled_back_queued_limited_and_migrated() {
    Scene scene;
    World& world = *scene.world;
    rust::Box<Snapshot> snapshot = Snapshot::create();
    snapshot->take(world);
    world.set_lockstep(true);
    world.set_variables(slice(scene.guards), "morale", all<Value>({number(2), number(3)}));
    CHECK(world.variable(scene.guards[1], "morale").number == 1);
    world.submit(world.tick(), 0, 0, slice(world.take_orders()));
    world.begin_tick();
    CHECK(!world.end_tick() && world.variable(scene.guards[1], "morale").number == 3);
    snapshot->restore(world);
    CHECK(world.tick() == 1 && world.variable(scene.guards[1], "morale").number == 1);

    WorldOptions small{};
    small.memory_limit = world.info().counted_bytes + 100000;
    THROWS(World::load(content, small)->spawn_now("guard", 100000, {}), "limit");
    const rust::Vec<Change> changes = World::load("builtin:clash.toml", {})->load_state_migrating(slice(world.save()));
    const auto drops_both = [](const Change& change) {
        return change.kind == ChangeKind::Dropped && change.agents == 2;
    };
    CHECK(std::any_of(changes.begin(), changes.end(), drops_both));
}

std::string arena() { return std::filesystem::path(content).replace_filename("arena.toml").string(); }

void queries_reach_combat_and_the_ground() {
    rust::Box<World> world = World::load(arena(), {});
    Placement placement{};
    placement.position = {10, 0, 10};
    const rust::Vec<uint64_t> man = world->spawn_now("man", 1, placement);
    world->apply_effect(slice(man), "slow", 0);
    world->add_zones("mud", all<Vec3>({{50, 0, 5}}), 1, 0);
    world->fire("gun", "", all<Vec3>({{5, 1, 20}}), all<Vec3>({{55, 1, 20}}), 0, 0);
    for (int tick = 0; tick < 20; ++tick) world->step();
    CHECK(world->read_stat(slice(man), "speed")[0] == 2 && world->effects(man[0])[0].name == "slow");
    CHECK(world->zones()[0].centre.x == 50 && world->projectiles(1)[0].velocity.x > 29);
    const Fog fog = world->fog(0);
    CHECK(fog.cells.size() == fog.grid.columns * fog.grid.rows && fog.cells.back() == 0);
    TaskOptions later{};
    later.queued = true;
    world->hold(slice(man), {});
    const uint32_t task = world->move_to(slice(man), all<Vec3>({{20, 0, 20}}), later);
    CHECK(world->queue(man[0]).at(0) == task);
    Filter seen{};
    seen.seen_by = "red";
    CHECK(world->select_cone({5, 1, 10}, {1, 0, 0}, 0.2F, 9, {}).size() == 1 && world->select_planes({}, seen).empty());
    CHECK(world->select_capsule({5, 1, 13}, {15, 1, 13}, 1, {}).empty());
    CHECK(world->sweep_sphere({5, 1, 11}, {15, 1, 11}, 1, {}, true).agent == man[0]);
    CHECK(world->floor_at({40, 3, 40}).y == 4 && std::fabs(world->cast_ground({40, 8, 40}, {40, 0, 40}) - 0.5) < 0.01);
    CHECK(world->slide(man[0], {-5, 0, 10}, {}).x > 0 && world->footprint_fits("wall", {20, 0, 20}, 0));
    const rust::Vec<Block> blocks = Ground::of(*world->content())->blocks();
    CHECK(blocks.size() == 2 && blocks[1].is_upper);
}

void a_level_of_the_hosts_has_its_floors_and_its_links() {
    const std::vector<Vec3> vertices = {Vec3{0, 0, 0}, Vec3{20, 0, 0}, Vec3{0, 0, 20},
                                        Vec3{0, 5, 0}, Vec3{9, 5, 0},  Vec3{0, 5, 9}};
    rust::Box<Ground> level = Ground::from_navmesh(all(vertices), all<uint32_t>({0, 1, 2, 3, 4, 5}), {});
    Link lift{};
    lift.name = "lift";
    lift.from = {2, 0, 2};
    lift.to = {2, 5, 2};
    lift.closed = true;
    level->add_link(lift);
    rust::Box<LoadOptions> options = LoadOptions::create();
    level->give_to(*options);
    rust::Box<World> world = World::create(*Content::load(*Files::disk(), arena(), *options), {});
    world->reload(*Content::load(*Files::disk(), arena(), *options));
    CHECK(world->floor_at({3, 4, 3}).y == 5 && world->floor_at({3, 1, 3}).y == 0 && !world->is_link_open("lift"));
    THROWS(Ground::from_navmesh(all(vertices), all<uint32_t>({0, 1}), {}), "three indices");
}

}  // namespace

int main(int, char** arguments) {
    content = arguments[1];
    orders_change_bodies();
    orders_reach_trees_and_machines();
    orders_run_a_task_through_its_life();
    orders_change_the_ground_and_the_rules();
    queries_find_agents_routes_and_tasks();
    a_crowd_is_baked_and_sorted_for_a_camera();
    a_guest_buys_in_a_session_and_the_replay_verifies();
    queries_reach_combat_and_the_ground();
    a_level_of_the_hosts_has_its_floors_and_its_links();
    state_is_rolled_back_queued_limited_and_migrated();
    THROWS(Machines::create(*Character::load("builtin:figure.glb"), "hero.toml",
                            "states = [{ name = 'a', clip = 'idle' }]", SIZE_MAX),
           "no memory");
}
