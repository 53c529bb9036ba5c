// Latent property handles, through the shared library.
#include "check.h"

static void expect(throng_latent_handle handle, int32_t index, uint32_t offset, bool can_freeze,
                   throng_latent_state state) {
    throng_latent_info info;
    OK(throng_latent_query(handle, INFO(info)));
    CHECK(info.index == index && info.index_valid == (index >= 0) && info.offset == offset &&
          info.offset_valid == (offset > 0));
    CHECK(info.can_freeze == can_freeze && info.state == state);
}

static throng_latent_handle handle_of(throng_latent_layout layout, uint32_t property) {
    throng_latent_handle handle;
    OK(throng_latent_layout_handle(layout, property, &handle));
    return handle;
}

static float read_float(throng_latent instance, uint32_t property) {
    float value;
    OK(throng_latent_read(instance, property, INFO(value)));
    return value;
}

static void a_handle_packs_into_four_bytes(void) {
    throng_latent_handle handle;
    CHECK(sizeof handle == 4);
    OK(throng_latent_pack(-1, 0, true, &handle));
    CHECK(handle.word == 0xffff && handle.offset == 0);
    expect(handle, -1, 0, false, THRONG_LATENT_STATE_INVALID);
    OK(throng_latent_pack(0, 4, false, &handle));
    CHECK(handle.word == 1);
    expect(handle, 0, 4, false, THRONG_LATENT_STATE_LATENT_AND_CACHED);
    OK(throng_latent_pack(32765, 65535, true, &handle));
    CHECK(handle.word == 0xfffe);
    expect(handle, 32765, 65535, true, THRONG_LATENT_STATE_LATENT_AND_CACHED);
    expect((throng_latent_handle){0x8000, 8}, -1, 8, false, THRONG_LATENT_STATE_CACHED_ONLY);
    FAILS(throng_latent_pack(32766, 4, false, &handle), LIMIT, "32766");
    FAILS(throng_latent_pack(0, 65536, false, &handle), LIMIT, "16 bits");
}

static void a_layout_aligns_values_and_shares_slots(void) {
    const int32_t seven = 7;
    const throng_latent_property properties[] = {
        {.type = THRONG_TYPE_BOOL, .slot = 5, .can_freeze = true},
        {.type = THRONG_TYPE_INT, .slot = -1, .value = &seven},
        {.type = THRONG_TYPE_VECTOR, .slot = 1, .can_freeze = true},
        {.type = THRONG_TYPE_VECTOR, .slot = 1},
        {.type = THRONG_TYPE_ENTITY, .slot = 2},
        {.type = THRONG_TYPE_BYTES, .slot = 3, .size = 5, .alignment = 64},
    };
    throng_latent_layout layout;
    size_t size;
    OK(throng_latent_layout_create(ARRAY(properties), &layout));
    expect(handle_of(layout, 0), 5, 1, true, THRONG_LATENT_STATE_LATENT_AND_CACHED);
    expect(handle_of(layout, 1), -1, 0, false, THRONG_LATENT_STATE_INVALID);
    expect(handle_of(layout, 2), 1, 4, false, THRONG_LATENT_STATE_LATENT_AND_CACHED);
    expect(handle_of(layout, 3), -1, 4, false, THRONG_LATENT_STATE_CACHED_ONLY);
    expect(handle_of(layout, 4), 2, 16, false, THRONG_LATENT_STATE_LATENT_AND_CACHED);
    expect(handle_of(layout, 5), 3, 64, false, THRONG_LATENT_STATE_LATENT_AND_CACHED);
    OK(throng_latent_layout_size(layout, &size));
    CHECK(size == 69);
    OK(throng_latent_layout_destroy(layout));

    const throng_latent_property clash[] = {{.type = THRONG_TYPE_INT}, {.type = THRONG_TYPE_FLOAT}};
    FAILS(throng_latent_layout_create(ARRAY(clash), &layout), ARGUMENT, "differ in type");
    const throng_latent_property huge[] = {{.type = THRONG_TYPE_BYTES, .size = 65535, .alignment = 1}, {.slot = 1}};
    FAILS(throng_latent_layout_create(ARRAY(huge), &layout), LIMIT, "16 bits");
}

typedef struct {
    float now;
    int calls[2];
} Host;

static void evaluate(void* user, size_t instance, uint32_t slot, void* value, size_t size) {
    Host* host = user;
    CHECK(size == sizeof(float));
    host->calls[slot] += 1;
    *(float*)value = host->now + 100.0F * (float)instance;
}

static void a_frozen_snapshot_keeps_what_can_freeze_except_the_first_time(void) {
    const float half = 0.5F;
    const throng_latent_property properties[] = {
        {.type = THRONG_TYPE_FLOAT, .slot = 0, .can_freeze = true},
        {.type = THRONG_TYPE_FLOAT, .slot = 1},
        {.type = THRONG_TYPE_FLOAT, .slot = 0, .can_freeze = true},
        {.type = THRONG_TYPE_FLOAT, .slot = -1, .value = &half},
    };
    throng_latent_layout layout;
    throng_latent instances[2];
    float value;
    OK(throng_latent_layout_create(ARRAY(properties), &layout));
    OK(throng_latent_create(layout, &instances[0]));
    OK(throng_latent_create(layout, &instances[1]));
    FAILS(throng_latent_read(instances[0], 0, INFO(value)), REFUSED, "first snapshot");

    Host host = {.now = 1};
    OK(throng_latent_snapshot(instances, 2, true, evaluate, &host));
    CHECK(host.calls[0] == 2 && host.calls[1] == 2 && read_float(instances[1], 2) == 101);
    host = (Host){.now = 2};
    OK(throng_latent_snapshot(instances, 1, true, evaluate, &host));
    CHECK(host.calls[0] == 0 && read_float(instances[0], 0) == 1 && read_float(instances[0], 1) == 2 &&
          read_float(instances[0], 3) == half);
    host = (Host){.now = 3};
    OK(throng_latent_snapshot(instances, 1, false, evaluate, &host));
    CHECK(host.calls[0] == 1 && host.calls[1] == 1);
    for (uint32_t property = 0; property < 4; ++property) {
        OK(throng_latent_read_handle(instances[0], handle_of(layout, property), &half, INFO(value)));
        CHECK(value == (property < 3 ? 3 : half));
    }
    OK(throng_latent_layout_destroy(layout));
    OK(throng_latent_destroy(instances[0]));
    OK(throng_latent_destroy(instances[1]));
}

static void expressions_feed_many_instances(void) {
    const throng_latent_input inputs[] = {{"health", THRONG_TYPE_FLOAT}, {"max_health", THRONG_TYPE_FLOAT}};
    const throng_latent_property properties[] = {{.type = THRONG_TYPE_BOOL, .slot = 0},
                                                 {.type = THRONG_TYPE_VECTOR, .slot = 1}};
    throng_expressions expressions;
    throng_latent_layout layout;
    throng_latent instances[2];
    FAILS(throng_expressions_create(ARRAY(inputs), (const char*[]){"helth > 1"}, 1, &expressions), NOT_FOUND,
          "did you mean \"health\"");
    OK(throng_expressions_create(ARRAY(inputs), (const char*[]){"health < 0.25 * max_health", "vec(1, health, 3)"}, 2,
                                 &expressions));
    OK(throng_latent_layout_create(ARRAY(properties), &layout));
    OK(throng_latent_create(layout, &instances[0]));
    OK(throng_latent_create(layout, &instances[1]));
    const throng_value full = {.type = THRONG_TYPE_FLOAT, .number = 100},
                       low = {.type = THRONG_TYPE_INT, .integer = 20};
    OK(throng_latent_snapshot_expressions(instances, 2, false, expressions, (throng_value[]){full, full, low, full},
                                          4));
    for (int at = 0; at < 2; ++at) {
        bool hurt;
        throng_vec3 vector;
        OK(throng_latent_read(instances[at], 0, INFO(hurt)));
        OK(throng_latent_read(instances[at], 1, INFO(vector)));
        CHECK(hurt == (at == 1) && vector.y == (at ? 20 : 100) && vector.z == 3);
        OK(throng_latent_destroy(instances[at]));
    }
    OK(throng_latent_layout_destroy(layout));
    OK(throng_expressions_destroy(expressions));
}

int main(void) {
    a_handle_packs_into_four_bytes();
    a_layout_aligns_values_and_shares_slots();
    a_frozen_snapshot_keeps_what_can_freeze_except_the_first_time();
    expressions_feed_many_instances();
    return 0;
}
