// The examples stop at the first error. A game would log it and go on.
#ifndef THRONG_EXAMPLES_MUST_H
#define THRONG_EXAMPLES_MUST_H

#include <stdio.h>
#include <stdlib.h>
#include <throng.h>

static inline void must(throng_status status) {
    if (status == THRONG_OK) return;
    fprintf(stderr, "error: %s\n", throng_last_error());
    exit(1);
}

#endif
