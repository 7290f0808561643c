/* How well estimates and their stated errors fit the truth, over many trials. */
#pragma once

#include "tests/unit/simulation/trial.h"

/* Sizes are shares of the run. */
struct score {
    const char *what;
    uint32_t count, covered, unknown;
    double errors, misses; /* the sums of the stated errors, and of the real ones */
    double worst;          /* the most by which an estimate was off, beyond twice its error */
    char worst_place[128];
};

struct scores {
    struct score wait, path, ideal;
};

#define NO_SCORES ((struct scores){{.what = "wait_time"}, {.what = "path"}, {.what = "ideal_run"}})

/* Adds each site that has 1% of the run; the worst piece of the path; and the ideal run. */
void scores_add(struct scores *scores, const struct trial *trial);

/* The errors are 95% bounds, and no wait or ideal run is far outside its own. */
void expect_honest(const struct scores *scores);

/* At most these shares: of estimates that are unknown, and of the run as their mean error. */
void expect_useful(const struct score *score, double unknown, double error);
