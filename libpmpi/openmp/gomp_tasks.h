/* libgomp runs tasks inside its barriers, where they would pass for waiting. */
#pragma once

#include "libpmpi/openmp/gomp_waits.h"

/* What to run in place of a task's body: a function that tells the team of it. */
body_function gomp_task_watched(body_function body);
