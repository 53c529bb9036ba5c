// Loads the library, runs a threaded world, destroys it and unloads, a hundred times. Its argument is the library's
// path.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <throng.h>

#define CALL(name, ...) ((__typeof__(&name))dlsym(library, #name))(__VA_ARGS__)

static int play(const char* path) {
    void* library = dlopen(path, RTLD_NOW);
    if (!library) return 1;
    throng_load_options load;
    throng_world_options options;
    throng_content content;
    throng_world world;
    uint32_t failed = CALL(throng_load_options_defaults, &load, sizeof load) |
                      CALL(throng_world_options_defaults, &options, sizeof options);
    load.agents = 3000;
    options.threads = 4;
    failed |= CALL(throng_content_load, "builtin:clash.toml", &load, &content);
    failed |= CALL(throng_world_create, content, &options, &world);
    for (int tick = 0; tick < 10; ++tick) failed |= CALL(throng_world_step, world);
    failed |= CALL(throng_world_destroy, world) | CALL(throng_content_destroy, content);
    failed |= CALL(throng_world_step, world) != THRONG_ERROR_HANDLE;
    // It must really be gone.
    return failed || dlclose(library) != 0 || dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL;
}

int main(int argc, char** argv) {
    size_t warm = 0;
    for (int round = 0; round < 100; ++round) {
        if (argc < 2 || play(argv[1])) return printf("round %d failed\n", round), 1;
        if (round == 19) warm = mallinfo2().uordblks;
    }
    const long grown = (long)mallinfo2().uordblks - (long)warm;
    printf("the heap grew by %ld bytes in the last 80 rounds\n", grown);
    return grown > 16384;
}
