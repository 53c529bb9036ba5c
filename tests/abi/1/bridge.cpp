// A program of the first release, built against today's cxx bridge. It is never changed, and must always build and run.
#include <rust/cxx.h>
#include <throng-cxx/src/latent.rs.h>
#include <throng-cxx/src/mask.rs.h>
#include <throng-cxx/src/ticket.rs.h>
#include <throng-cxx/src/world.rs.h>

#include <fstream>
#include <iostream>
#include <stdexcept>
#include <vector>

using namespace throng::api;

#define CHECK(condition) \
    if (!(condition)) throw std::logic_error("bridge.cpp:" + std::to_string(__LINE__) + ": " #condition)

namespace {

template <class T>
rust::Slice<const T> all(const std::vector<T>& items) {
    return {items.data(), items.size()};
}

Value number(float value) { return {Type::Float, false, 0, value, {0, 0, 0}, 0}; }

void masks_and_latent_properties() {
    rust::Box<Mask> mask = Mask::create(all<Group>({{2, true, 0, 0}}));
    const rust::Box<Mask> before = mask->copy();
    mask->set_task(0, 1, Status::Failed);
    CHECK(mask->task(0, 1) == Status::Failed && before->group(0) == Status::Running && mask->words()[0] == 2);
    mask->set_group(0, Status::Succeeded);

    auto expressions = Expressions::create(all<Input>({{"speed", Type::Float}}), all<rust::Str>({"2 * speed"}));
    auto latent = Latent::create(all<Property>({{number(0), 0, true}}))->sibling();
    latent->snapshot(false, *expressions, all<Value>({number(3)}));
    const auto [index, offset, can_freeze] = latent->handle(0);
    CHECK(latent->read(0).number == 6 && index == 0 && offset > 0 && can_freeze);
}

void tickets() {
    auto spawner = Spawner::create();
    auto ticket = spawner->create_ticket(all<Prototype>({{{}, {1}}, {{}, {}}}))->retain();
    ticket->request(RequestKind::SpawnAll, false);
    ticket->spawn(all<uint32_t>({1}), false, false);
    const rust::Vec<TicketEvent> events = spawner->process(0);
    CHECK(events[0].ticket == ticket->id() && spawner->entity(events[0].entities[0]).references.size() == 1);
    spawner->remove(events[1].entities[0]);
    ticket->despawn(events[0].entities[0], true);
    ticket->reload(all<Prototype>({{{}, {}}}), false);
    CHECK(spawner->process(0).back().kind == RequestKind::Reload);
}

void machines(const Character& figure, const Plan& plan) {
    auto heroes = Machines::create(figure, "hero.toml",
                                   "parameters.mood.type = 'float'\n"
                                   "states = [{ name = 'a', clip = 'idle' }, { name = 'b', clip = 'run' }]",
                                   2);
    heroes->set_parameter(0, "mood", number(1));
    heroes->set_layer_weight(0, 0, 1);
    heroes->play(1, 0, "b", 1, 0);
    CHECK(heroes->advance(0.25F).empty() && heroes->root_motion().size() == 2);
    const rust::Vec<uint8_t> captured = heroes->capture(1);
    heroes->apply(0, {captured.data(), captured.size()});
    CHECK(heroes->status(0, 0).state == "b" && heroes->status(0, 0).progress == 0.25F);
    std::vector<float> floats(2 * plan.floats());
    heroes->pose(plan, {floats.data(), floats.size()});
}

void worlds(const std::string& path, const Plan& plan) {
    std::ofstream(path) << "include = 'builtin:figure.toml'\n"
                           "teams = { blue = {}, red = {} }\n"
                           "units.guard = { tree = 'guard', machine = 'figure', health = 100, sight = 0 }\n"
                           "scenario.armies = [{ name = 'watch', prefab = 'guard', at = [50, 50] }]\n"
                           "trees.guard.variables.morale = 1.0\n"
                           "trees.guard.states = [\n"
                           "{ name = 'a', tasks = [{ task = 'wait' }], transitions = [{ event = 'go', to = 'b' }] },\n"
                           "{ name = 'b', tasks = [{ task = 'host', name = 'lift' }] }]\n";
    rust::Box<World> world = World::load(path, WorldOptions{0, 1});
    const uint32_t ticket = world->open_ticket("guard");
    world->spawn(ticket, all<uint32_t>({0, 0}), {0, 0, 0}, "red");
    world->step();
    CHECK(world->tick() == 1 && world->agents().size() == 3 && world->events()[0].kind == EventKind::Ticket);
    const rust::Vec<uint64_t> guards = world->ticket_agents(ticket);
    const rust::Slice<const uint64_t> first = {guards.data(), 1};

    world->damage(first, 30, 0);
    world->set_positions(first, all<Vec3>({{20, 0, 20}}));
    world->set_variable(first, "morale", number(0.5F));
    world->send_event(first, "go");
    world->step();
    const auto [unit, team, position, yaw, velocity, health, target, dying] = world->agent(guards[0]);
    CHECK(team == 1 && position.x == 20 && health == 70 && !dying);
    CHECK(world->select_circle({20, 0, 20}, 1).size() == 1);
    int host_tasks = 0;
    for (const Event& event : world->events()) {
        if (event.kind != EventKind::HostTask) continue;
        world->finish_host_task(first, {event.details.data(), 1}, true);
        host_tasks += event.name == "lift";
    }
    CHECK(host_tasks == 1 && static_cast<int>(EventKind::Animation) == 16 && static_cast<int>(EventKind::Other) == 17);

    world->cancel(world->move_to(first, all<Vec3>({{0, 0, 30}}), {}));
    world->chase(first, guards[1], TaskOptions{true, false, 0, 0, "", 7});
    std::vector<float> floats(plan.floats());
    world->poses(first, 1, plan, {floats.data(), floats.size()});
    world->transforms(first, 1, {floats.data(), 12});
    CHECK(floats[3] == 20);

    const uint64_t checksum = world->checksum();
    const rust::Vec<uint8_t> saved = world->save();
    world->close_ticket(ticket);
    world->step();
    world->restore({saved.data(), saved.size()});
    CHECK(world->checksum() == checksum);
    world->is_scenario_over();
    try {
        world->open_ticket("gard");
        CHECK(false);
    } catch (const rust::Error& error) {
        CHECK(std::string(error.what()).find("gard") != std::string::npos);
    }
}

}  // namespace

int main(int, char** arguments) {
    masks_and_latent_properties();
    tickets();
    const rust::Box<Character> figure = Character::load("builtin:figure.glb");
    const rust::Box<Plan> plan = figure->plan(PoseFormat::Model3x4, all<size_t>({figure->find_joint("head")}));
    machines(*figure, *plan);
    worlds(std::string(arguments[0]) + ".toml", *plan);
    std::cout << "passed\n";
}
