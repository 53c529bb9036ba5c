// What the harnesses assert with. A failure names its line and ends the program.
#ifndef THRONG_TESTS_CHECK_H
#define THRONG_TESTS_CHECK_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <throng.h>

static inline void check(bool holds, const char* what, const char* file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n  last error: %s\n", file, line, what, throng_last_error());
    exit(1);
}

#define CHECK(condition) check(!!(condition), #condition, __FILE__, __LINE__)
#define OK(call) check((call) == THRONG_OK, #call, __FILE__, __LINE__)
// The call fails with this status, and its message has these words.
#define FAILS(call, status, words) \
    check((call) == THRONG_ERROR_##status && strstr(throng_last_error(), words), #call, __FILE__, __LINE__)
#define NEAR(a, b) check(fabs((double)(a) - (double)(b)) < 1e-4, #a " is near " #b, __FILE__, __LINE__)
#define COUNT(array) (sizeof(array) / sizeof *(array))
// An array of structs, as its pointer, count and stride.
#define ARRAY(array) (array), COUNT(array), sizeof *(array)
#define INFO(variable) &(variable), sizeof(variable)

#endif
