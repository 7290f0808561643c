/* Checks of the findings of a made-up job. Each finishes and destroys the scene. */
#pragma once

#include "tests/unit/viewer/scene.h"
#include "tools/analysis/findings.h"

struct expected {
    const char *kind;
    int32_t rank;
    const char *where;
    double seconds;
};

struct analysis analyse(struct scene *scene);

/* The seconds of all findings of this kind. */
double gain_of(struct scene *scene, const char *kind);

/* These findings, in this order, and no others. */
void expect_all(struct scene *scene, const struct expected *expected, size_t count);
void expect(struct scene *scene, struct expected expected);

/* One finding, which says these words. */
void expect_saying(struct scene *scene, struct expected expected, bool uncertain,
                   const char *words);

void expect_health(struct scene *scene);

/* No finding, and no claim of health either. */
void expect_verdict(struct scene *scene, const char *words);
