// A state with two tasks is done when both are.
#include "must.h"

int main(void) {
    const throng_mask_group groups[] = {{.name = "global"},
                                        {.name = "reload", .tasks = 2, .rule = THRONG_MASK_RULE_ALL}};
    throng_mask_layout layout;
    throng_mask mask;
    must(throng_mask_layout_create_chain(groups, 2, sizeof *groups, &layout));
    must(throng_mask_create(layout, &mask));

    for (uint32_t task = 0; task < 2; ++task) {
        throng_mask_status status;
        must(throng_mask_set_task(mask, 1, task, THRONG_MASK_STATUS_SUCCEEDED));
        must(throng_mask_get_group(mask, 1, &status));
        puts(status == THRONG_MASK_STATUS_SUCCEEDED ? "done" : "running");
    }
    must(throng_mask_destroy(mask));
    must(throng_mask_layout_destroy(layout));
    return 0;
}
