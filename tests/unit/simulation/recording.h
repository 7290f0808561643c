/* Passes a rank's calls through the product's recorder of excerpts, as the wrappers do. */
#pragma once

#include "tests/unit/simulation/skew.h"
#include "tests/unit/simulation/witness.h"

/* Sets the witness's log. `run` still has its true times. */
void record_excerpt(struct witness *witness, struct run *run, const struct skew *skew,
                    uint32_t window_blocks);
