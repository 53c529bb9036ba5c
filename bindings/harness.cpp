// Uses each block through the cxx API, and plays a small siege.
//
//     cargo build --release -p throng-cxx
//     c++ -std=c++17 bindings/harness.cpp -Itarget/cxxbridge target/release/libthrong_cxx.a -o harness
//     ./harness
#include <rust/cxx.h>
#include <throng-cxx/src/draw.rs.h>
#include <throng-cxx/src/inspect.rs.h>
#include <throng-cxx/src/latent.rs.h>
#include <throng-cxx/src/mask.rs.h>
#include <throng-cxx/src/ticket.rs.h>
#include <throng-cxx/src/world.rs.h>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <vector>

using namespace throng::api;

namespace {

template <class T>
rust::Slice<const T> all(const std::vector<T>& items) {
    return {items.data(), items.size()};
}

void expect(bool holds, const char* what) {
    if (!holds) throw std::logic_error(what);
}

Value number(float value) { return {Type::Float, false, 0, value, {}, 0}; }

void blocks() {
    auto mask = Mask::create(all<Group>({{2, true, 0, 0}}));
    mask->set_task(0, 1, Status::Failed);
    expect(mask->group(0) == Status::Failed && mask->words()[0] == 2, "a failed task fails its group");
    const auto kept = mask->copy();
    mask->reset_group(0);
    expect(mask->group(0) == Status::Running && kept->task(0, 1) == Status::Failed, "a copy outlasts a reset");
    try {
        mask->group(7);
        expect(false, "a bad index throws");
    } catch (const rust::Error& error) {
        expect(std::string(error.what()).find("group 7") != std::string::npos, "the error names the cause");
    }

    auto expressions = Expressions::create(all<Input>({{"speed", Type::Float}}), all<rust::Str>({"2 * speed"}));
    auto latent = Latent::create(all<Property>({{number(0), 0, true}}));
    latent->snapshot(false, *expressions, all<Value>({number(3)}));
    latent->snapshot(true, *expressions, all<Value>({number(0)}));
    expect(latent->read(0).number == 6, "a frozen value is kept");

    auto spawner = Spawner::create();
    auto ticket = spawner->create_ticket(all<Prototype>({{{}, {1}}, {{}, {}}}));
    ticket->request(RequestKind::SpawnAll, false);
    const auto spawned = spawner->process(0)[0].entities;
    expect(spawner->entity(spawned[0]).references[0] == spawned[1], "a reference is fixed up");
    const auto found = spawner->find_ticket(ticket->id());
    expect(found->count() == 2 && spawner->ticket_info(found->id()).entities == 2, "a ticket is found by its id");

    auto heroes = Machines::create(*Character::load("builtin:figure.glb"), "hero.toml",
                                   "states = [{ name = 'a', clip = 'idle' }, { name = 'b', clip = 'run' }]", 2);
    heroes->play(1, 0, "b", 1, 0);
    heroes->advance(0.25F);
    expect(heroes->status(1, 0).progress == 0.25F && heroes->status(0, 0).state == "a", "one instance fades");
    const auto captured = heroes->capture(1);
    heroes->apply(0, {captured.data(), captured.size()});
    expect(heroes->status(0, 0).state == "b" && heroes->entries(0, 0).size() == 2, "the other takes on its state");

    auto world = World::load("builtin:soldiers.toml", {});
    const uint32_t squad = world->open_ticket("squad");
    world->spawn(squad, {}, {}, "red");
    world->step();
    const auto agents = world->ticket_agents(squad);
    const uint32_t task = world->move_to({agents.data(), agents.size()}, all<Vec3>({{0, 0, 30}}), {});
    world->step();
    expect(world->events()[0].kind == EventKind::TaskStart && world->events()[0].id == task && agents.size() == 25,
           "a task starts");
}

void drawing() {
    auto world = World::load("builtin:battle.toml", {});
    const auto plan = Character::load("builtin:figure.glb")->plan(PoseFormat::Skinning3x4, {});
    std::vector<float> floats(size_t{12} * 10000);
    world->step();
    const auto agents = world->agents();
    world->transforms({agents.data(), agents.size()}, 1, {floats.data(), floats.size()});
    expect(floats[3] == world->agent(agents[0]).position.x, "a transform has its agent's place");
    world->poses({agents.data(), 100}, 1, *plan, {floats.data(), floats.size()});
    const auto props = DrawList::create(DrawList::defaults())->props(*world, {agents.data(), 1}, 1);
    expect(props[0].record.position.x == world->agent(agents[0]).position.x, "a prop has its agent's place");
}

// A character of two joints, whose second rises a metre a second.
rust::Box<Character> jack() {
    const Joint foot{"foot", -1, {0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    const Joint head{"head", 0, {0, 1, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    auto made = Character::create(all<Joint>({foot, head}), {});
    made->add_clip("rise", all<Track>({{1, Channel::Translation, Interpolation::Linear, {0, 1}, {0, 1, 0, 0, 2, 0}}}));
    expect(made->joints()[1].parent == 0 && made->clips()[0].duration == 1, "a character is as it was made");
    std::vector<float> pose(32);
    made->sample(0, 0.5F, *made->plan(PoseFormat::Model4x4, {}), {pose.data(), pose.size()});
    expect(std::abs(pose[16 + 13] - 1.5F) < 1e-3F, "a clip is sampled");
    return made;
}

rust::Box<Ground> bridge() {
    auto ground = Ground::create({-20, -20, 1, 40, 40}, {}, {});
    ground->paint_wall({15, 15, 2, 0, 0, 0}, 3);
    ground->add_floors(all<Floor>({{{8, 0, 0, 4, 20, 0}, {3, 3}, false, 0}}));
    expect(ground->floors_at(8, 0).size() == 2 && ground->cell(15, 15) == 255, "ground has a deck and a wall");
    return ground;
}

void content_from_the_host() {
    const std::string text =
        "characters.jack = {}\n"
        "machines.jack = { character = 'jack', states = [{ name = 'up', clip = 'rise' }] }\n"
        "trees.idle.states = [{ name = 'rest', tasks = [{ task = 'wait' }] }]\n"
        "units.jack = { machine = 'jack', tree = 'idle', health = 7, attacks = [{ name = 'jab' }] }";
    auto files = Files::in_memory();
    files->add("game.toml", {reinterpret_cast<const uint8_t*>(text.data()), text.size()});
    auto options = LoadOptions::create();
    jack()->give_to(*options, "jack");
    bridge()->give_to(*options);
    const auto content = Content::load(*files, "game.toml", *options);
    const Unit unit = content->units()[0];
    expect(unit.max_health == 7 && unit.character == "jack" && unit.attacks.back() == "jab", "a unit is as written");
    expect(Ground::of(*content)->grid().columns == 40, "content has the host's ground");
    expect(Machines::of(*content, "jack", 1)->names().layers[0].states[0] == "up", "a machine names its states");

    auto world = World::create(*content, {});
    const uint64_t agent = world->spawn_now("jack", 1, {})[0];
    world->step();
    expect(Inspect::tree(*world, agent).states.back().tasks[0].kind == "wait", "a tree shows its tasks");
    expect(Inspect::entries(*world, agent, 0)[0].weight == 1, "one state plays");
    const Checksums before = Inspect::checksums(*world);
    world->set_positions({&agent, 1}, all<Vec3>({{3, 0, 3}}));
    const Checksums after = Inspect::checksums(*world);
    expect(after.movement != before.movement && after.tickets == before.tickets, "a move changes its own part");
}

}  // namespace

int main() {
    blocks();
    drawing();
    content_from_the_host();
    WorldOptions options{};
    options.agents = 600;
    auto world = World::load("builtin:siege.toml", options);
    while (world->tick() < 1500) world->step();
    std::cout << "checksum " << std::hex << std::setfill('0') << std::setw(16) << world->checksum() << '\n';
}
