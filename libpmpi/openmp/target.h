/* Target regions and their data, as OMPT's callbacks for devices report them. Those run on the
 * host. So they time a device exactly only if that is the host itself: any other may still be at
 * work when they return. Nothing here changes errno. */
#pragma once

#include "libpmpi/openmp/ompt_types.h"

void target_attach(ompt_set_callback *setter);

/* Whether a parallel region that begins is no part of the program's work on the host: it lies in a
 * kernel, or the runtime starts it to serve `nowait`. */
bool target_hides_region(const union ompt_data *task, uintptr_t site);

/* The calling thread turns to this task, which may be null. */
void target_run_task(const union ompt_data *task);

/* For each task that is over. */
void target_end_task(union ompt_data *task);
