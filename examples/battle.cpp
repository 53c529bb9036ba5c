// Plays the built-in battle through throng.hpp, and draws it from baked clips.
//
//     battle [TICKS [AGENTS]]
#include <cinttypes>
#include <throng.hpp>

#include "must.h"

int main(int argc, char** argv) {
    const uint64_t ticks = argc > 1 ? strtoull(argv[1], nullptr, 10) : 0;
    auto load = throng::defaults(throng_load_options_defaults);
    load.agents = argc > 2 ? strtoul(argv[2], nullptr, 10) : 0;
    throng::Content content;
    throng::Machine machine;
    throng::Bake bake;
    must(throng_content_load("builtin:battle.toml", &load, content.out()));
    must(throng_content_machine(content, "figure", machine.out()));
    must(throng_bake_create(machine, 30, bake.out()));
    auto made = throng::World::create(content);
    must(made.code);
    throng::World& world = made.value;

    auto visible = throng::defaults(throng_filter_defaults);
    visible.dying = true;
    std::vector<throng_event> events;
    std::vector<throng_entity> agents;
    std::vector<throng_record> records;
    uint64_t deaths = 0;
    while (ticks != 0 ? world.info().value.tick < ticks : !world.scenario_status().value.over) {
        must(world.step().code);
        must(world.events(events).code);
        for (const throng_event& event : events) {
            if (event.kind == THRONG_EVENT_DEATH) deaths += throng::agents_of(event).size();
        }
        must(world.select({}, visible, agents).code);
        records.resize(agents.size());
        must(world.records(agents, 0.5F, bake, records).code);
    }
    printf("%" PRIu64 " deaths\nchecksum %016" PRIx64 "\n", deaths, world.checksum().value);
}
