// Animation state machines on a character built from plain arrays, through the shared library.
//
// Each clip lasts a second. "a" slides the hand from x = 0 to 1, "b" holds it at 10, and "c" at 20. "walk" takes the
// root 2 m forward. "still" has length 0.
#include "check.h"

#define STATES "states = [{ name = 'a', clip = 'a' }, { name = 'b', clip = 'b' }, { name = 'c', clip = 'c' }]\n"
#define PARAMETERS "parameters = { go = { type = 'trigger' }, n = { type = 'int' }, x = { type = 'float' } }\n"

enum { A, B, C };
enum { GO, N, X };

static throng_character character;
static throng_plan plan;
static throng_evaluator evaluator;
static throng_machine_instance hero;
static throng_evaluate_options options;
static throng_transform pose[2];
static throng_machine_event events[16];
static throng_machine_entry entries[4];

static void add_clip(const char* name, uint32_t joint, throng_vec3 from, throng_vec3 to, size_t keys) {
    const float times[] = {0, 1}, values[] = {from.x, from.y, from.z, to.x, to.y, to.z};
    const throng_track tracks[] = {
        {joint, THRONG_CHANNEL_TRANSLATION, THRONG_INTERPOLATION_LINEAR, times, keys, values, 3 * keys}};
    OK(throng_character_add_clip(character, name, ARRAY(tracks), NULL));
}

static void start(const char* definition) {
    throng_machine machine;
    if (hero.id) OK(throng_machine_instance_destroy(hero));
    OK(throng_machine_create(character, "hero.toml", definition, strlen(definition), &machine));
    OK(throng_machine_instance_create(machine, &hero));
    OK(throng_machine_destroy(machine));
    OK(throng_evaluate_options_defaults(INFO(options)));
}

// Returns the number of events.
static size_t step(float seconds) {
    size_t count;
    OK(throng_machine_evaluate(evaluator, &hero, 1, seconds, &options, plan, &pose[0].translation.x, 20));
    OK(throng_evaluator_events(evaluator, ARRAY(events), &count));
    return count;
}

static throng_layer_status status(void) {
    throng_layer_status found;
    size_t count;
    OK(throng_machine_status(hero, 0, INFO(found)));
    OK(throng_machine_entries(hero, 0, ARRAY(entries), &count));
    CHECK(count == found.entries);
    return found;
}

static void set_n(int32_t n) {
    OK(throng_machine_set_parameter(hero, N, (throng_value){.type = THRONG_TYPE_INT, .integer = n}));
}

static void set_x(float x) {
    OK(throng_machine_set_parameter(hero, X, (throng_value){.type = THRONG_TYPE_FLOAT, .number = x}));
}

static void fire(void) {
    OK(throng_machine_set_parameter(hero, GO, (throng_value){.type = THRONG_TYPE_BOOL, .boolean = true}));
}

static void entries_below_keep_playing_and_fading(void) {
    start(STATES);
    CHECK(status().entries == 1 && !status().in_transition && status().progress == 1 &&
          strcmp(status().name, "a") == 0);
    OK(throng_machine_play_named(hero, 0, "b", 1, 0));
    step(0.25F);
    OK(throng_machine_play(hero, 0, C, 0.5F, 7));
    CHECK(status().time == 1 && status().progress == 0);
    step(0.25F);
    CHECK(status().entries == 3 && status().in_transition && status().state == C);
    NEAR(entries[0].weight, 0.25);
    NEAR(entries[1].weight, 0.25);
    NEAR(entries[2].weight, 0.5);
    NEAR(entries[0].time, 0.5);
    NEAR(pose[1].translation.x, 0.25 * 0.5 + 0.25 * 10 + 0.5 * 20);
    step(0.25F);
    CHECK(status().entries == 1);
    FAILS(throng_machine_play_named(hero, 0, "d", 0, 0), NOT_FOUND, "\"d\"");
    OK(throng_machine_play(hero, 0, B, 0, 0));
    CHECK(status().entries == 1 && status().state == B);
}

static void a_fifth_entry_follows_the_overflow_policy(void) {
    for (int lightest = 0; lightest < 2; ++lightest) {
        start(lightest ? "overflow = 'lightest'\n" STATES : STATES);
        const uint32_t states[] = {B, C, B, C};
        for (int at = 0; at < 4; ++at) {
            OK(throng_machine_play(hero, 0, states[at], 1, 0));
            if (at < 3) step(0.1F);
        }
        CHECK(status().entries == 4 && entries[0].state == (lightest ? A : B));
        // The fades were 0.3, 0.2 and 0.1, so the weights were 0.504, 0.216, 0.18 and 0.1.
        NEAR(entries[0].weight, lightest ? 0.504 / 0.9 : 0.72);
        NEAR(entries[1].weight, lightest ? 0.216 / 0.9 : 0.18);
    }
}

static void any_state_transitions_come_first_and_triggers_last_one_update(void) {
    start(STATES PARAMETERS
          "transitions = [{ from = 'a', to = 'b', when = 'go' }, { to = 'c', when = 'n == 1' }, { from = 'c', to = "
          "'a', when = 'go and n == 2' }, { from = 'c', to = 'c', when = 'n == 3', to_self = true }]");
    fire();
    set_n(1);
    step(0);
    CHECK(status().state == C && status().entries == 2);
    step(0.1F);
    NEAR(status().progress, 0.5);
    fire();
    step(0.1F);
    CHECK(status().entries == 1);
    set_n(2);
    step(0.1F);
    CHECK(status().state == C);
    set_n(3);
    step(0.1F);
    CHECK(status().entries == 2 && entries[0].state == C && entries[1].state == C);
}

static void an_exit_time_is_reached_when_passed_or_looped_over(void) {
    start(STATES "transitions = [{ from = 'a', to = 'b', exit_time = 0.9, duration = 0, offset = 0.5 }]");
    step(0.8F);
    CHECK(status().state == A);
    step(0.3F);
    CHECK(status().state == B && status().time == 0.5F);
}

static void the_running_transition_says_who_may_interrupt(void) {
    const char* const rules[] = {"none", "source", "destination", "source_then_destination"};
    const uint32_t wanted[] = {B, C, A, C};
    for (int rule = 0; rule < 4; ++rule) {
        char text[512];
        snprintf(text, sizeof text,
                 STATES PARAMETERS
                 "transitions = [{ from = 'a', to = 'b', when = 'go', duration = 1, interrupt = '%s' }, { from = 'a', "
                 "to = 'c', when = 'n == 1' }, { from = 'b', to = 'a', when = 'n == 1' }, { to = 'c', when = 'n == 2', "
                 "always = true }]",
                 rules[rule]);
        start(text);
        fire();
        step(0);
        set_n(1);
        step(0.1F);
        CHECK(status().state == wanted[rule]);
        set_n(2);
        step(0.01F);
        CHECK(status().state == C);
        OK(throng_machine_play(hero, 0, B, 1, 0));
        step(0.5F);
        CHECK(status().state == B);
    }
}

#define EVENTS                                                                                                        \
    "clips.a = { events = [{ name = 'first', at = 0 }, { name = 'last', at = 1 }], tags = [{ name = 'planted', from " \
    "= 0.2, to = 0.6 }] }\n"

static void events_fire_once_for_each_pass_and_tags_carry_weights(void) {
    start(STATES EVENTS);
    CHECK(step(0.5F) == 1 && step(0.25F) == 0 && step(2) == 4 && events[0].label != events[1].label);
    start("states = [{ name = 'a', clip = 'a', speed = -1 }]\n" EVENTS);
    OK(throng_machine_play(hero, 0, A, 0, 0.5F));
    CHECK(step(0.4F) == 0 && step(0.2F) == 2);
    NEAR(status().time, 0.9);
    start("states = [{ name = 'a', clip = 'a', mode = 'ping_pong' }]\n" EVENTS);
    CHECK(step(1.25F) == 2);
    NEAR(pose[1].translation.x, 0.75);

    start("states = [{ name = 'a', clip = 'a', mode = 'clamp' }, { name = 'b', clip = 'still' }]\n" EVENTS);
    OK(throng_machine_play(hero, 0, B, 2, 0));
    options.layer = 0;
    options.weight = 0.5F;
    step(0.5F);
    throng_machine_tag tags[2];
    size_t count;
    OK(throng_machine_tags(hero, ARRAY(tags), &count));
    CHECK(count == 1);
    NEAR(tags[0].weight, 0.5 * 0.75);
    CHECK(step(0.5F) == 1 && events[0].state == A && events[0].layer == 0);
    NEAR(events[0].weight, 0.5 * 0.5);
    CHECK(step(0.5F) == 0);
}

static void blends_and_layers_weigh_their_motions(void) {
    start(PARAMETERS
          "states = [{ name = 'mix', blend = { x = 'x', motions = [{ clip = 'b', x = 0 }, { clip = 'c', x = 4 }] } }]");
    set_x(1);
    step(0.1F);
    NEAR(pose[1].translation.x, 12.5);
    start(PARAMETERS
          "states = [{ name = 'mix', blend = { x = 'x', y = 'n', motions = [{ clip = 'a', x = 0, y = 0 }, { clip = "
          "'b', x = 1, y = 0 }, { clip = 'c', x = 0, y = 1 }] } }]");
    set_n(1);
    step(0.1F);
    NEAR(pose[1].translation.x, 20);

    start(
        "states = [{ name = 'walk', clip = 'walk' }]\n"
        "layers = [{ name = 'arm', mask = { hand = 0.5 }, states = [{ name = 'b', clip = 'b' }] }, { name = 'sway', "
        "additive = 'first_frame', states = [{ name = 'a', clip = 'a' }] }]");
    OK(throng_machine_set_layer_weight(hero, 2, 0.5F));
    step(0.5F);
    NEAR(pose[0].translation.z, 1);
    NEAR(pose[1].translation.x, 0.5 * 10 + 0.5 * 0.5);
    NEAR(pose[1].translation.y, 0.5);
}

static void root_motion_is_taken_out_of_the_pose_and_sums_over_loops(void) {
    start("root_motion = { joint = 'root' }\nstates = [{ name = 'walk', clip = 'walk' }]");
    options.root_motion = true;
    float total = 0;
    for (int at = 0; at < 10; ++at) {
        throng_root_motion motions[1];
        size_t count;
        step(0.37F);
        OK(throng_evaluator_root_motion(evaluator, ARRAY(motions), &count));
        total += motions[0].translation.z;
        NEAR(pose[0].translation.z, 0);
    }
    NEAR(total, 2 * 3.7);
}

static void a_capture_in_mid_fade_goes_on_the_same_with_or_without_posing(void) {
    start(STATES PARAMETERS EVENTS);
    OK(throng_machine_play(hero, 0, B, 3, 0));
    set_n(5);
    step(0.4F);
    uint8_t state[128];
    size_t size, count;
    throng_machine machine;
    throng_machine_instance both[2] = {hero};
    throng_value n;
    OK(throng_machine_capture(hero, state, sizeof state, &size));
    OK(throng_machine_of_instance(hero, &machine));
    OK(throng_machine_instance_create(machine, &both[1]));
    OK(throng_machine_apply(both[1], state, size));
    OK(throng_machine_get_parameter(both[1], N, &n));
    CHECK(size < 96 && n.integer == 5);
    OK(throng_machine_advance(evaluator, &both[1], 1, 1, NULL));
    OK(throng_evaluator_events(evaluator, NULL, 0, 0, &count));
    CHECK(count == 2 && step(1) == 2);

    for (uint32_t format = THRONG_POSE_MODEL_4X4; format <= THRONG_POSE_SKINNING_3X4; ++format) {
        throng_plan matrices;
        size_t floats;
        float out[64];
        OK(throng_plan_create(character, (throng_pose_format)format, NULL, 0, &matrices));
        OK(throng_plan_floats(matrices, &floats));
        OK(throng_machine_pose(evaluator, both, 2, NULL, matrices, out, COUNT(out)));
        for (size_t at = 0; at < floats; ++at) CHECK(out[at] == out[floats + at]);
        NEAR(out[floats == 32 ? 16 + 12 : 12 + 3], pose[1].translation.x);
        // The hand's rest pose is 1 m up, which skinning takes away.
        NEAR(out[floats == 32 ? 16 + 13 : 12 + 7], format >= THRONG_POSE_SKINNING_4X4 ? -1 : 0);
        OK(throng_plan_destroy(matrices));
    }
    OK(throng_machine_instance_destroy(both[1]));
    OK(throng_machine_destroy(machine));
}

int main(void) {
    const throng_joint joints[] = {{"root", THRONG_NONE, {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}},
                                   {"hand", 0, {{0, 1, 0}, {0, 0, 0, 1}, {1, 1, 1}}}};
    const throng_vec3 zero = {0, 0, 0}, one = {1, 0, 0}, ten = {10, 0, 0}, twenty = {20, 0, 0}, ahead = {0, 0, 2};
    OK(throng_character_create(ARRAY(joints), NULL, 0, 0, &character));
    add_clip("a", 1, zero, one, 2);
    add_clip("b", 1, ten, ten, 2);
    add_clip("c", 1, twenty, twenty, 2);
    add_clip("walk", 0, zero, ahead, 2);
    add_clip("still", 1, ten, ten, 1);
    OK(throng_plan_create(character, THRONG_POSE_LOCAL, NULL, 0, &plan));
    OK(throng_evaluator_create(&evaluator));

    entries_below_keep_playing_and_fading();
    a_fifth_entry_follows_the_overflow_policy();
    any_state_transitions_come_first_and_triggers_last_one_update();
    an_exit_time_is_reached_when_passed_or_looped_over();
    the_running_transition_says_who_may_interrupt();
    events_fire_once_for_each_pass_and_tags_carry_weights();
    blends_and_layers_weigh_their_motions();
    root_motion_is_taken_out_of_the_pose_and_sums_over_loops();
    a_capture_in_mid_fade_goes_on_the_same_with_or_without_posing();

    OK(throng_character_destroy(character));
    OK(throng_plan_destroy(plan));
    OK(throng_evaluator_destroy(evaluator));
    OK(throng_machine_instance_destroy(hero));
    return 0;
}
