/* Records the program's calls to CUDA's runtime and driver, and where they launched work. */
#pragma once

#include "core/event/device.h"
#include "libpmpi/cupti/library.h"

/* Turns on the callbacks of the functions that are recorded. False if there is no memory. */
bool cupti_calls_start(CUpti_SubscriberHandle subscriber, const struct device_runtime *runtime);

/* For those callbacks, in both domains. */
void cupti_calls_note(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const CUpti_CallbackData *data);

/* Ends the calling thread's call, if it is in one. */
void cupti_calls_end(void);

/* Whether any such call has returned; and whether by the program, rather than inside MPI. */
bool cupti_calls_were_made(void);
bool cupti_calls_were_recorded(void);
