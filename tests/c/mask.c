// Completion masks, through the shared library.
#include "check.h"

#define RUNNING THRONG_MASK_STATUS_RUNNING
#define STOPPED THRONG_MASK_STATUS_STOPPED
#define SUCCEEDED THRONG_MASK_STATUS_SUCCEEDED
#define FAILED THRONG_MASK_STATUS_FAILED

static throng_mask chain(const throng_mask_group* groups, size_t count, size_t stride) {
    throng_mask_layout layout;
    throng_mask mask;
    OK(throng_mask_layout_create_chain(groups, count, stride, &layout));
    OK(throng_mask_create(layout, &mask));
    OK(throng_mask_layout_destroy(layout));
    return mask;
}

static throng_mask_status group_status(throng_mask mask, uint32_t group) {
    throng_mask_status status;
    OK(throng_mask_get_group(mask, group, &status));
    return status;
}

static void expect_places(throng_mask_layout layout, const throng_mask_place* wanted, uint32_t count, size_t words) {
    for (uint32_t group = 0; group < count; ++group) {
        throng_mask_place place;
        OK(throng_mask_layout_place(layout, group, INFO(place)));
        CHECK(memcmp(&place, &wanted[group], sizeof place) == 0);
    }
    size_t found;
    OK(throng_mask_layout_words(layout, &found));
    CHECK(found == words);
    OK(throng_mask_layout_destroy(layout));
}

static void a_status_is_one_bit_in_each_word_of_a_pair(void) {
    const throng_mask_group groups[] = {{.tasks = 4}};
    const throng_mask read = chain(ARRAY(groups)), written = chain(ARRAY(groups));
    const throng_mask_status wanted[] = {RUNNING, STOPPED, SUCCEEDED, FAILED};
    OK(throng_mask_set_words(read, (uint32_t[]){0xc, 0xa}, 2));
    for (uint32_t task = 0; task < 4; ++task) {
        throng_mask_status status;
        OK(throng_mask_get_task(read, 0, task, &status));
        CHECK(status == wanted[task]);
        OK(throng_mask_set_task(written, 0, task, wanted[task]));
    }
    uint32_t words[2];
    size_t count;
    OK(throng_mask_get_words(written, words, 2, &count));
    CHECK(count == 2 && words[0] == 0xc && words[1] == 0xa);
    OK(throng_mask_destroy(read));
    OK(throng_mask_destroy(written));
}

static void groups_fill_pairs_and_never_straddle_them(void) {
    throng_mask_layout layout;
    const throng_mask_group six[] = {{.tasks = 8},  {.tasks = 6}, {.tasks = 0},
                                     {.tasks = 10}, {.tasks = 8}, {.tasks = 1}};
    OK(throng_mask_layout_create_chain(ARRAY(six), &layout));
    expect_places(layout, (throng_mask_place[]){{0, 0, 8}, {0, 8, 6}, {0, 14, 1}, {0, 15, 10}, {1, 0, 8}, {1, 8, 1}}, 6,
                  4);

    const throng_mask_group exact[] = {{.tasks = 20}, {.tasks = 12}, {.tasks = 32}};
    OK(throng_mask_layout_create_chain(ARRAY(exact), &layout));
    expect_places(layout, (throng_mask_place[]){{0, 0, 20}, {0, 20, 12}, {1, 0, 32}}, 3, 4);

    const throng_mask_group large[] = {{.tasks = 1}, {.tasks = 33, .name = "siege"}};
    FAILS(throng_mask_layout_create_chain(ARRAY(large), &layout), LIMIT, "siege");
}

static void siblings_share_bits_and_the_worst_path_sets_the_size(void) {
    throng_mask_layout layout;
    const throng_mask_group tree[] = {
        {.tasks = 2}, {.tasks = 30}, {.tasks = 29}, {.tasks = 1, .parent = 2}, {.tasks = 1, .parent = 1}};
    OK(throng_mask_layout_create_tree(tree, 4, sizeof *tree, &layout));
    expect_places(layout, (throng_mask_place[]){{0, 0, 2}, {0, 2, 30}, {0, 2, 29}, {0, 31, 1}}, 4, 2);
    OK(throng_mask_layout_create_tree(ARRAY(tree), &layout));
    expect_places(layout, (throng_mask_place[]){{0, 0, 2}, {0, 2, 30}, {0, 2, 29}, {0, 31, 1}, {1, 0, 1}}, 5, 4);
}

static void each_rule_gives_its_first_match(void) {
    // Two tasks, then the result under "any" and under "all".
    const throng_mask_status table[][4] = {
        {RUNNING, RUNNING, RUNNING, RUNNING},     {RUNNING, STOPPED, STOPPED, RUNNING},
        {RUNNING, SUCCEEDED, SUCCEEDED, RUNNING}, {RUNNING, FAILED, FAILED, FAILED},
        {STOPPED, STOPPED, STOPPED, STOPPED},     {STOPPED, SUCCEEDED, SUCCEEDED, SUCCEEDED},
        {STOPPED, FAILED, FAILED, FAILED},        {SUCCEEDED, SUCCEEDED, SUCCEEDED, SUCCEEDED},
        {SUCCEEDED, FAILED, FAILED, FAILED},      {FAILED, FAILED, FAILED, FAILED}};
    const throng_mask_group groups[] = {{.tasks = 2}, {.tasks = 2, .rule = THRONG_MASK_RULE_ALL}};
    const throng_mask mask = chain(ARRAY(groups));
    for (size_t row = 0; row < COUNT(table); ++row) {
        for (uint32_t group = 0; group < 2; ++group) {
            OK(throng_mask_set_task(mask, group, 0, table[row][0]));
            OK(throng_mask_set_task(mask, group, 1, table[row][1]));
            CHECK(group_status(mask, group) == table[row][2 + group]);
        }
    }
    OK(throng_mask_destroy(mask));
}

static void only_tasks_that_count_decide_and_a_reset_touches_one_group(void) {
    const throng_mask_group groups[] = {
        {.tasks = 2, .ignored = 1}, {.tasks = 2, .ignored = 3, .rule = THRONG_MASK_RULE_ALL}, {.tasks = 0}};
    throng_mask masks[2] = {chain(ARRAY(groups))};
    OK(throng_mask_set_task(masks[0], 0, 0, FAILED));
    OK(throng_mask_set_group(masks[0], 1, FAILED));
    CHECK(group_status(masks[0], 0) == RUNNING && group_status(masks[0], 1) == RUNNING &&
          group_status(masks[0], 2) == RUNNING);
    OK(throng_mask_set_group(masks[0], 2, SUCCEEDED));
    OK(throng_mask_copy(masks[0], &masks[1]));

    uint32_t words[2];
    size_t count;
    OK(throng_mask_reset_group(masks[1], 1));
    OK(throng_mask_get_words(masks[1], words, 2, &count));
    CHECK(words[0] == 0x11 && words[1] == 0x01);

    throng_mask_status statuses[2];
    OK(throng_mask_reset_group(masks[1], 2));
    OK(throng_mask_get_groups(masks, 2, 2, statuses));
    CHECK(statuses[0] == SUCCEEDED && statuses[1] == RUNNING);
    OK(throng_mask_destroy(masks[0]));
    OK(throng_mask_destroy(masks[1]));
}

int main(void) {
    a_status_is_one_bit_in_each_word_of_a_pair();
    groups_fill_pairs_and_never_straddle_them();
    siblings_share_bits_and_the_worst_path_sets_the_size();
    each_rule_gives_its_first_match();
    only_tasks_that_count_decide_and_a_reset_touches_one_group();
    return 0;
}
