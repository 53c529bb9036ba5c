// A sheepdog trial, which docs/tutorial.md builds step by step. Usage: sheepdog CONTENT [REPLAY]
#include <math.h>
#include <string.h>

#include "must.h"

enum { MOST_SHEEP = 1000, MOST_EVENTS = 64, TICKS_A_SECOND = 30 };

typedef struct {
    throng_world world;
    throng_entity dog;
    throng_vec3 pen;
    // Those that are still loose.
    throng_entity sheep[MOST_SHEEP];
    size_t sheep_count;
} Trial;

static size_t find_all(throng_content content, throng_world world, const char* unit, throng_entity* agents,
                       size_t capacity) {
    throng_filter filter;
    size_t count;
    must(throng_filter_defaults(&filter, sizeof filter));
    must(throng_content_find_unit(content, unit, &filter.unit));
    must(throng_world_select_circle(world, (throng_vec3){0, 0, 0}, 1000, &filter, agents, capacity, &count));
    return count;
}

static void set_up(Trial* trial, const char* path) {
    throng_content content;
    must(throng_content_load(path, NULL, &content));
    must(throng_world_create(content, NULL, &trial->world));
    must(throng_world_step(trial->world));
    find_all(content, trial->world, "dog", &trial->dog, 1);
    trial->sheep_count = find_all(content, trial->world, "sheep", trial->sheep, MOST_SHEEP);
    must(throng_content_destroy(content));

    const throng_value dog = {.type = THRONG_TYPE_ENTITY, .entity = trial->dog};
    must(throng_world_set_world_variable(trial->world, "dog", dog));
    throng_value pen;
    must(throng_world_get_world_variable(trial->world, "pen", &pen));
    trial->pen = pen.vector;
}

static void send_dog(const Trial* trial, throng_vec3 point) {
    throng_task_options options;
    must(throng_task_options_defaults(&options, sizeof options));
    options.unreachable = THRONG_UNREACHABLE_NEAREST;
    must(throng_task_move_to(trial->world, &trial->dog, 1, &point, 1, &options, NULL));
}

// Stands in for the player's mouse. It points just behind the sheep that is furthest from the pen.
static throng_vec3 choose_point(const Trial* trial) {
    static throng_agent sheep[MOST_SHEEP];
    must(throng_world_read_agents(trial->world, trial->sheep, trial->sheep_count, sheep, sizeof *sheep));
    throng_vec3 point = trial->pen;
    float furthest = 0;
    for (size_t at = 0; at < trial->sheep_count; ++at) {
        const throng_vec3 own = sheep[at].position;
        const float x = own.x - trial->pen.x, z = own.z - trial->pen.z;
        const float metres = sqrtf(x * x + z * z);
        if (metres <= furthest) continue;
        furthest = metres;
        point = (throng_vec3){own.x + 5 * x / metres, 0, own.z + 5 * z / metres};
    }
    return point;
}

static void strike_off(Trial* trial, throng_entity sheep) {
    for (size_t at = 0; at < trial->sheep_count; ++at) {
        if (trial->sheep[at] == sheep) trial->sheep[at] = trial->sheep[--trial->sheep_count];
    }
}

static void read_events(Trial* trial) {
    throng_event events[MOST_EVENTS];
    size_t count;
    must(throng_world_events(trial->world, events, MOST_EVENTS, sizeof *events, &count));
    for (const throng_event* event = events; event < events + count; ++event) {
        if (event->kind != THRONG_EVENT_TREE || strcmp(event->name, "penned") != 0) continue;
        for (size_t at = 0; at < event->count; ++at) strike_off(trial, event->agents[at]);
    }
}

static void play(Trial* trial) {
    throng_scenario_status status = {0};
    for (int tick = 0; trial->sheep_count > 0 && !status.over; ++tick) {
        if (tick % (TICKS_A_SECOND / 2) == 0) send_dog(trial, choose_point(trial));
        must(throng_world_step(trial->world));
        read_events(trial);
        must(throng_world_scenario_status(trial->world, &status, sizeof status));
    }
}

static void write_replay(const Trial* trial, const char* path) {
    throng_bytes replay;
    const uint8_t* data;
    size_t size;
    must(throng_world_take_recording(trial->world, true, &replay));
    must(throng_bytes_data(replay, &data, &size));
    FILE* file = fopen(path, "wb");
    const bool is_written = file && fwrite(data, 1, size, file) == size;
    if (!file || fclose(file) != 0 || !is_written) perror(path);
    must(throng_bytes_destroy(replay));
}

int main(int count, char** arguments) {
    if (count < 2) {
        fputs("usage: sheepdog CONTENT [REPLAY]\n", stderr);
        return 1;
    }
    static Trial trial;
    set_up(&trial, arguments[1]);
    const size_t flock = trial.sheep_count;
    must(throng_world_start_recording(trial.world));
    play(&trial);
    printf("%d of %d sheep are in the pen\n", (int)(flock - trial.sheep_count), (int)flock);
    if (count > 2) write_replay(&trial, arguments[2]);
    must(throng_world_destroy(trial.world));
    return 0;
}
