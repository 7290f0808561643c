/* An input of the fuzzer for chunks is a series of records, each after its size as a uint16_t: the
 * shares of this job, and then what their writers made. */
#pragma once

#include "tests/unit/synthetic.h"

static const struct synthetic chunks_job = {.seed = 4, .job_size = 3, .paths = 4};
