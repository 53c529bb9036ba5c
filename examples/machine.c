// One hero crossfades from idle into a run, with no world.
#include "must.h"

static const char DEFINITION[] =
    "parameters.speed = { type = 'float' }\n"
    "states = [{ name = 'idle', clip = 'idle' }, { name = 'run', clip = 'run' }]\n"
    "transitions = [{ from = 'idle', to = 'run', when = 'speed > 0.5', duration = 0.2 }]\n";

int main(void) {
    throng_character figure;
    throng_machine machine;
    throng_machine_instance hero;
    throng_plan plan;
    throng_evaluator evaluator;
    must(throng_character_load("builtin:figure.glb", NULL, &figure));
    must(throng_machine_create(figure, "hero.toml", DEFINITION, sizeof DEFINITION - 1, &machine));
    must(throng_machine_instance_create(machine, &hero));
    must(throng_plan_create(figure, THRONG_POSE_SKINNING_4X4, NULL, 0, &plan));
    must(throng_evaluator_create(&evaluator));

    uint32_t speed = 0;
    float matrices[64 * 16];
    throng_layer_status status;
    must(throng_machine_find(machine, THRONG_MACHINE_LIST_PARAMETERS, 0, "speed", &speed));
    must(throng_machine_set_parameter(hero, speed, (throng_value){.type = THRONG_TYPE_FLOAT, .number = 3}));
    for (int frame = 0; frame < 7; ++frame) {
        must(throng_machine_evaluate(evaluator, &hero, 1, 1.0F / 60, NULL, plan, matrices,
                                     sizeof matrices / sizeof(float)));
    }
    must(throng_machine_status(hero, 0, &status, sizeof status));
    printf("%s at %.0f%%\n", status.name, 100 * status.progress);

    must(throng_evaluator_destroy(evaluator));
    must(throng_plan_destroy(plan));
    must(throng_machine_instance_destroy(hero));
    must(throng_machine_destroy(machine));
    must(throng_character_destroy(figure));
    return 0;
}
