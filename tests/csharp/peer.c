// The guest of Lockstep.cs. After the last frame it writes the checksum that its world had at one tick.
#include "../../examples/must.h"

enum { AGENTS = 400, TICKS = 300, ORDER_FRAME = 90, MOST_BYTES = 1 << 16 };

static void receive_all(throng_session session) {
    static uint8_t data[MOST_BYTES];
    for (;;) {
        uint32_t size = 0;
        if (fread(&size, sizeof size, 1, stdin) != 1 || size > sizeof data) exit(1);
        if (size == 0) return;
        if (fread(data, size, 1, stdin) != 1) exit(1);
        must(throng_session_receive(session, 0, data, size));
    }
}

static void send_all(throng_session session) {
    throng_packet packet;
    do {
        must(throng_session_next_packet(session, &packet, sizeof packet));
        const uint32_t size = (uint32_t)packet.size;
        if (fwrite(&size, sizeof size, 1, stdout) != 1) exit(1);
        if (size != 0 && fwrite(packet.data, size, 1, stdout) != 1) exit(1);
    } while (packet.size != 0);
    if (fflush(stdout) != 0) exit(1);
}

static void give_orders(throng_world world, throng_world outbox) {
    static throng_entity agents[AGENTS];
    const uint8_t seven = 7;
    size_t count = 0;
    must(throng_world_agents(world, agents, AGENTS, &count));
    must(throng_task_halt(outbox, agents + count / 2, count / 4, NULL, NULL));
    must(throng_world_send_custom(outbox, 0, NULL, 0, &seven, sizeof seven));
}

int main(void) {
    throng_load_options load;
    throng_session_options options;
    throng_content content;
    throng_world world;
    throng_world outbox;
    throng_session session;
    must(throng_load_options_defaults(&load, sizeof load));
    must(throng_session_options_defaults(&options, sizeof options));
    load.agents = AGENTS;
    options.player = 1;
    must(throng_content_load("builtin:battle.toml", &load, &content));
    must(throng_world_create(content, NULL, &world));
    must(throng_outbox_create(&outbox));
    must(throng_session_create(world, &options, &session));

    uint64_t checksum = 0;
    for (int frame = 0; frame < 2 * TICKS; ++frame) {
        bool stepped = false;
        throng_world_info info;
        receive_all(session);
        must(throng_session_update(session, frame / 30.0));
        if (frame == ORDER_FRAME) give_orders(world, outbox);
        must(throng_session_submit(session, outbox));
        must(throng_session_step(session, &stepped));
        must(throng_world_get_info(world, &info, sizeof info));
        if (info.tick == TICKS) must(throng_world_checksum(world, &checksum));
        send_all(session);
    }
    return fwrite(&checksum, sizeof checksum, 1, stdout) == 1 ? 0 : 1;
}
