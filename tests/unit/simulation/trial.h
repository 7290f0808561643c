/* A simulated run, what its ranks recorded, and what the analysis made of that. */
#pragma once

#include "core/waits/analysis.h"
#include "core/waits/excerpt.h"
#include "tests/unit/simulation/truth.h"
#include "tests/unit/simulation/witness.h"

struct recording {
    uint32_t window_blocks; /* of the excerpt; 0 for a trace */
    uint64_t clock_error;   /* the most by which a rank's comparisons with rank 0 are off */
};

#define TRACED ((struct recording){0})
#define BY_DEFAULT ((struct recording){.window_blocks = WINDOW_BLOCKS})

#define ANY_ROUNDS UINT64_MAX

struct trial {
    struct run *run;
    struct truth truth;
    uint64_t clock_error;
    struct witness *witnesses;
    struct analyst **analysts;
    struct wait_results *results;
};

/* Takes over `run`. Each rank has a clock of its own, which the product corrects. With no
 * `clock_error` that leaves only rounding, and the truth is taken from the rounded times. */
struct trial *trial_create(struct run *run, struct recording recording);
void trial_destroy(struct trial *trial);

/* Uses up the logs. */
void trial_analyse(struct trial *trial, uint64_t most_rounds);

/* The same in parts. The second frees the analysts, and returns the first failure. */
void trial_hire(struct trial *trial);
enum status trial_conclude(struct trial *trial, const struct bulletin *heard);

/* Zeros where the analysis says nothing. */
struct node_waits trial_found(const struct trial *trial, int32_t rank, uint32_t site);

/* `usual`, times the variable SIMULATION_EFFORT. */
uint32_t seeds(uint32_t usual);

/* Fails the test unless `found` is within `error` of `truth`. `site` may be NONE. */
void expect_near(const struct trial *trial, int32_t rank, uint32_t site, const char *what,
                 uint64_t found, uint64_t truth, uint64_t error);

static inline uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}
