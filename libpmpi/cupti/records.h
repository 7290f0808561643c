/* Lends CUPTI buffers, and reports the kernels, copies and fills in those that come back. */
#pragma once

#include "core/event/device.h"
#include "core/status.h"

/* On failure no kind of record is left on. */
enum status cupti_records_start(const struct device_runtime *runtime);

/* Reports the buffers whose work is all over; or with `is_forced` all buffers, whose unfinished
 * work counts as lost. It does not wait for a device. From one thread at a time. */
void cupti_records_flush(bool is_forced);
