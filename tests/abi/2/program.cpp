// A program of the second release, built against today's throng.hpp. It is never changed, and must always build and
// run.
#include <cstdio>
#include <cstdlib>
#include <throng.hpp>
#include <vector>

#define CHECK(condition)                                                                                  \
    if (!(condition)) {                                                                                   \
        fprintf(stderr, "program.cpp:%d: failed: %s\n  %s\n", __LINE__, #condition, throng_last_error()); \
        exit(1);                                                                                          \
    }
#define OK(call) CHECK((call) == THRONG_OK)

using Agents = std::vector<throng_entity>;
using Points = std::vector<throng_vec3>;

static const char GAME[] = R"(
include = 'builtin:figure.toml'
teams = { blue = {}, red = {} }
fog = {}
effects.slow = { seconds = 2, modifiers.speed.scale = 0.5 }
zones.mud = { radius = 3, effects = 'slow' }
units.gun = { sight = 0, attack = { range = 50, projectile_speed = 30, flight = 'straight' } }
units.man = { machine = 'figure', speed = 4, sight = 10 }
units.wall = { footprint.size = [4, 1], height = 3 }
ground.size = [60, 60]
ground.floors = [{ at = [40, 40], size = [10, 10], height = 4 }]
ground.links = [{ name = 'ladder', from = [34, 0, 40], to = [36, 4, 40] }]
)";

static void orders(throng::World& world, const Agents& men) {
    auto later = throng::defaults(throng_task_options_defaults);
    later.queued = true;
    CHECK(world.halt(men) && world.step() && world.hold(men));
    CHECK(world.patrol(men, Points{{20, 0, 20}, {30, 0, 20}}, &later));
    CHECK(world.guard({&men[0], 1}, men[1], 2, &later));
    CHECK(world.attack({&men[0], 1}, men[1], "", true, &later));
    CHECK(world.bombard(men, Points{{20, 0, 20}}, "", true, &later));
    CHECK(world.form_up(men, {20, 0, 20}, 0, THRONG_FORMATION_LINE, 0, 0, Points{}, false, &later));
    std::vector<uint32_t> queue;
    CHECK(world.queue(men[0], queue) && queue.size() == 5);
}

static void combat(throng::World& world, const Agents& men) {
    std::vector<float> speeds;
    std::vector<throng_effect> effects;
    std::vector<throng_zone> zones;
    std::vector<throng_projectile> missiles;
    std::vector<uint8_t> fog;
    CHECK(world.apply_effect(men, "slow", 0) && world.modify_stat({&men[1], 1}, "speed", 2, 1));
    CHECK(world.add_zones("mud", Points{{50, 0, 5}}, 1, 0) && world.set_allied(0, 1, false));
    CHECK(world.fire("gun", "", Points{{5, 1, 20}}, Points{{55, 1, 20}}, 0, 0) && world.step());
    CHECK(world.stats(men, "speed", speeds) && speeds == std::vector<float>({2, 3}));
    CHECK(world.effects(men[0], effects) && effects.size() == 1 && world.zones(zones) && zones.size() == 1);
    CHECK(world.projectiles(1, missiles) && missiles.size() == 1 && world.fog(0, fog).value.columns > 0);
    CHECK(world.remove_effect(men, "slow") && world.modify_team_stat(1, "man", "speed", 0, 2) && world.step());
    CHECK(world.stats(men, "speed", speeds) && speeds[0] == 8);
}

static void ground(throng::World& world, const Agents& men) {
    const auto all = throng::defaults(throng_filter_defaults);
    Agents found;
    CHECK(world.select_cone({0, 1, 10}, {1, 0, 0}, 0.5F, 20, all, found) && found.size() == 2);
    CHECK(world.select_capsule({5, 1, 30}, {15, 1, 30}, 1, all, found) && found.empty());
    CHECK(world.sweep_sphere({1, 1, 10}, {20, 1, 10}, 1, all, true).value.agent != 0);
    CHECK(world.floor_at({40, 3, 40}).value.y == 4 && world.cast_ground({40, 8, 40}, {40, 0, 40}).value < 0.6F);
    CHECK(world.set_links("ladder", false) && !world.is_link_open("ladder").value);
    CHECK(world.slide(men[0], {-5, 0, 10}, all).value.x > 0 && world.footprint_fits(2, {20, 0, 30}, 0).value);
}

static void rules(throng::World& world, const Agents& men) {
    const uint16_t price = 300;
    CHECK(world.send_custom(7, men, throng::bytes_of(price)) && world.set_sync_test(true));
    int runs = 0;
    CHECK(world.step_with([&](throng::World& own) {
        CHECK(own.set_game_state("spent", throng::bytes_of(price)));
        CHECK(own.set_agent_state(men, "price", sizeof price, throng::bytes_of(price)));
        runs += 1;
    }));
    std::vector<uint8_t> spent;
    std::vector<uint16_t> prices;
    CHECK(runs == 2 && world.game_state("spent", spent) && spent.size() == 2);
    CHECK(world.agent_states(men, "price", prices) && prices == std::vector<uint16_t>(2, price));
    const auto saved = world.save();
    const auto report = world.load_migrating(saved.value.span());
    CHECK(report && report.value.empty());
}

int main() {
    throng::Content content;
    OK(throng_content_from_text("game.toml", GAME, content.out()));
    throng::World world = throng::World::create(content).value;
    auto placement = throng::defaults(throng_placement_defaults);
    placement.position = {10, 0, 10};
    const Agents men = world.spawn("man", 2, &placement).value;
    CHECK(men.size() == 2);
    orders(world, men);
    combat(world, men);
    ground(world, men);
    rules(world, men);
    puts("passed");
}
