/* The peak of this process's memory, and the record that holds it. Both keep errno. */
#pragma once

#include "core/live/resources.h"

/* Makes the record at first use. Null if there is no room. */
struct live_resources *resources_record(void);

/* Brings the peak up to date, if there is a record and the run has not ended. Safe in a signal
 * handler, and needs little stack. */
void resources_note_peak(void);
