// A Windows host that loads the library as Unreal does: it is linked with /DELAYLOAD, starts without the library, and
// loads it by its path. It has no C runtime's start-up code, so that lld-link can link it without Microsoft's files.
#include <throng.h>

__declspec(dllimport) void* LoadLibraryA(const char* path);
__declspec(dllimport) void* GetModuleHandleA(const char* name);
__declspec(dllimport) void ExitProcess(unsigned code);
__declspec(dllimport) int printf(const char* format, ...);

static unsigned fail(const char* why) {
    printf("%s\n", why);
    return 1;
}

static unsigned play(void) {
    if (GetModuleHandleA("throng.dll")) return fail("the library was loaded before the program started");
    if (!LoadLibraryA("plugin\\throng.dll")) return fail("the library is missing");

    throng_load_options load;
    throng_content content;
    throng_world world;
    uint64_t checksum = 0;
    if (throng_load_options_defaults(&load, sizeof load) != THRONG_OK) return fail(throng_last_error());
    load.agents = 600;
    if (throng_content_load("builtin:siege.toml", &load, &content) != THRONG_OK) return fail(throng_last_error());
    if (throng_world_create(content, NULL, &world) != THRONG_OK) return fail(throng_last_error());
    for (int tick = 0; tick < 1500; ++tick) throng_world_step(world);
    throng_world_checksum(world, &checksum);
    throng_world_destroy(world);
    printf("checksum %08x%08x\n", (unsigned)(checksum >> 32), (unsigned)checksum);
    return 0;
}

void start(void) { ExitProcess(play()); }
