/* The public functions for regions, and for what else has a name and a time or count. */
#include "core/event/guess.h"
#include "core/marks/marks.h"
#include "core/record/recorder.h"
#include "libpmpi/api/callbacks.h"
#include "libpmpi/api/formatted.h"

#include <stdarg.h>
#include <stdlib.h>

_Static_assert((int)REGION_BAD_NAME == PMPIPROF_ERROR_NAME &&
                   (int)REGION_NOT_OPEN == PMPIPROF_ERROR_NOT_OPEN &&
                   (int)REGION_TOO_LATE == PMPIPROF_ERROR_FINALIZED &&
                   (int)REGION_NO_ROOM == PMPIPROF_ERROR_LIMIT,
               "results pass straight through");

static NEVER_INLINE int begin_behind_gate(const char *name)
{
    return region_begin_quickly(name, GATE_DETOUR) || guess_begin(name, NODE_REGION, GATE_DETOUR)
               ? 0
               : callbacks_run(name, EVENT_BEGIN);
}

static NEVER_INLINE int end_behind_gate(const char *name)
{
    return region_end_quickly(name, GATE_DETOUR) || guess_end(name, GATE_DETOUR)
               ? 0
               : callbacks_run(name, EVENT_END);
}

static NEVER_INLINE int begin_by_content(const char *name)
{
    return LIKELY(guess_begin(name, NODE_REGION, 0)) ? 0 : callbacks_run(name, EVENT_BEGIN);
}

static NEVER_INLINE int end_by_content(const char *name)
{
    return LIKELY(guess_end(name, 0)) ? 0 : callbacks_run(name, EVENT_END);
}

EXPORT int pmpiprof_region_begin(const char *name)
{
    if (region_begin_quickly(name, 0))
        return 0;
    return thread_gate_is(this_thread, 0) ? begin_by_content(name) : begin_behind_gate(name);
}

EXPORT int pmpiprof_region_end(const char *name)
{
    if (region_end_quickly(name, 0))
        return 0;
    return thread_gate_is(this_thread, 0) ? end_by_content(name) : end_behind_gate(name);
}

PRINTF_LIKE(2, 0)
static int mark_formatted(enum region_event event, const char *format, va_list arguments)
{
    char room[256];
    char *name = format ? formatted_in(room, sizeof room, format, arguments) : NULL;
    int result = callbacks_run(name, event);
    if (name != room)
        free(name);
    return result;
}

EXPORT int pmpiprof_region_beginf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int result = mark_formatted(EVENT_BEGIN, format, arguments);
    va_end(arguments);
    return result;
}

EXPORT int pmpiprof_region_endf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int result = mark_formatted(EVENT_END, format, arguments);
    va_end(arguments);
    return result;
}

EXPORT int pmpiprof_process_region_begin(const char *name)
{
    return callbacks_run(name, EVENT_PROCESS_BEGIN);
}

EXPORT int pmpiprof_process_region_end(const char *name)
{
    return callbacks_run(name, EVENT_END);
}

EXPORT int pmpiprof_loop_begin(const char *name)
{
    return pmpiprof_region_begin(name);
}

EXPORT int pmpiprof_loop_end(const char *name)
{
    iterations_end_inside(name);
    return pmpiprof_region_end(name);
}

EXPORT int pmpiprof_iteration_begin(const char *loop)
{
    return (int)iteration_begin(loop);
}

EXPORT int pmpiprof_iteration_end(const char *loop)
{
    return (int)iteration_end(loop);
}

EXPORT int pmpiprof_interval_begin(const char *name, pmpiprof_interval *interval)
{
    if (interval)
        return (int)interval_begin(name, interval);
    recorder_warn("an interval was begun with a null handle; the call was ignored");
    return PMPIPROF_ERROR_ARGUMENT;
}

EXPORT int pmpiprof_interval_end(pmpiprof_interval interval)
{
    return (int)interval_end(interval);
}

EXPORT int pmpiprof_counter_add(const char *name, int64_t amount)
{
    if (amount >= 0 || !name)
        return (int)counter_add(name, (uint64_t)amount);
    recorder_warn("the counter '%.200s' was given a negative amount, which was ignored", name);
    return PMPIPROF_ERROR_ARGUMENT;
}
