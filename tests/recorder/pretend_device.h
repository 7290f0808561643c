/* A runtime for devices that does no work, and reports what it is told to. Times are nanoseconds,
 * and a start is since 1970. */
#pragma once

#include "core/profile/devices.h"
#include "core/profile/kinds.h"

#include <stdint.h>

struct pretend_work {
    const char *name;    /* may be null */
    enum node_kind kind; /* left out, it is a kernel */
    enum copy_direction direction;
    uint32_t device; /* from pretend_declare() */
    uint64_t stream, start, length, bytes;

    bool paused; /* these two are set by the launch */
    uint32_t path;
};

/* From when to when a call was in progress. */
struct pretend_span {
    uint64_t start, end;
};

uint64_t pretend_now(void);

/* A device of the runtime "Pretend". */
uint32_t pretend_declare(int index, const char *name, const char *identity);

/* A recorded call with these enum call_class, which runs `inside` unless that is null. The span
 * lies within the call's own. `work` will hang under the call, and may be null. */
struct pretend_span pretend_call(const char *name, unsigned classes, void (*inside)(void),
                                 struct pretend_work *work);

/* The same for a call that sleeps. */
struct pretend_span pretend_block(const char *name, unsigned classes, uint64_t length,
                                  struct pretend_work *work);

/* The same for a call "launch" that returns at once. */
void pretend_launch(struct pretend_work *work);

void pretend_report(const struct pretend_work *work);

/* Reports the work when the profiler next asks. It must last until then. For one thread. */
void pretend_report_at_flush(const struct pretend_work *work);

void pretend_drop(uint64_t count);
