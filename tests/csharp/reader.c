// The C side of Bench.cs.
#define _POSIX_C_SOURCE 199309L  // NOLINT(bugprone-reserved-identifier)
#include <time.h>

#include "../../examples/must.h"

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double time_transforms(throng_world world, const throng_entity* agents, size_t count, float* floats) {
    const double start = now();
    must(throng_world_transforms(world, agents, count, 0.5F, THRONG_TRANSFORM_3X4, 12, floats, 12 * count));
    return now() - start;
}
