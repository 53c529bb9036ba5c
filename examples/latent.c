// A run keeps its pace while it fades out, although the character has stopped.
#include "must.h"

static void evaluate(void* user, size_t instance, uint32_t slot, void* value, size_t size) {
    (void)instance, (void)slot, (void)size;
    *(float*)value = *(const float*)user;
}

int main(void) {
    const throng_latent_property pace = {.type = THRONG_TYPE_FLOAT, .slot = 0, .can_freeze = true};
    throng_latent_layout layout;
    throng_latent run;
    must(throng_latent_layout_create(&pace, 1, sizeof pace, &layout));
    must(throng_latent_create(layout, &run));

    float speed = 3.5F;
    must(throng_latent_snapshot(&run, 1, false, evaluate, &speed));
    speed = 0;
    must(throng_latent_snapshot(&run, 1, true, evaluate, &speed));

    float value = 0;
    must(throng_latent_read(run, 0, &value, sizeof value));
    printf("pace %.1f\n", value);
    must(throng_latent_destroy(run));
    must(throng_latent_layout_destroy(layout));
    return 0;
}
