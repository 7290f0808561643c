/* The energy that this host uses, by its own meter. Only the thread that started MPI, or that ends
 * it, calls these. None changes errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NO_ENERGY UINT64_MAX

/* Takes the first reading of the setting `energy_meter`, and says whether there was one. */
bool energy_start(const char *meter);

/* Takes another, if the meter's counters can wrap. Safe in a signal handler. */
void energy_glance(void);

/* Microjoules since the start, or NO_ENERGY if a reading failed or a wrap may have gone unseen. */
uint64_t energy_used(void);

/* What the meter covers: "host", or "processors and memory". */
const char *energy_source(void);
