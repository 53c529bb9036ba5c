// A user's program. It plays a small siege until the armies have met, as every package does, and prints the checksum.
//
//     siege [TICKS]
#include <inttypes.h>

#include "must.h"

enum { AGENTS = 600, TICKS = 1500 };

int main(int argc, char** argv) {
    const long ticks = argc > 1 ? strtol(argv[1], NULL, 10) : TICKS;
    throng_load_options load;
    throng_content content;
    throng_world world;
    uint64_t checksum = 0;
    must(throng_load_options_defaults(&load, sizeof load));
    load.agents = AGENTS;
    must(throng_content_load("builtin:siege.toml", &load, &content));
    must(throng_world_create(content, NULL, &world));
    for (long tick = 0; tick < ticks; ++tick) must(throng_world_step(world));
    must(throng_world_checksum(world, &checksum));
    printf("checksum %016" PRIx64 "\n", checksum);
    must(throng_world_destroy(world));
    must(throng_content_destroy(content));
    return 0;
}
