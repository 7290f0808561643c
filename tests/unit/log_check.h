/* Holds a log of calls to what core/waits/log.h promises. */
#pragma once

#include "core/waits/log.h"

/* The first promise that it breaks, or null. */
const char *log_fault(const struct call_log *log, uint32_t node_count, uint32_t job_size);
