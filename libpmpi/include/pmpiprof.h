/* pmpiprof: marks a program for its profile. Link with -lpmpiprof. docs/api.md has more.
 *
 * Every function works from any thread, before MPI_Init too, and without MPI. None is collective,
 * none ends the program, and none changes errno. All text is copied. Names match by content, and
 * are cut to 4,096 bytes.
 *
 * With -DPMPIPROF_DISABLE every function but the timers' does nothing and succeeds, and the
 * compiler drops the call. Arguments are still evaluated. */
#ifndef PMPIPROF_H
#define PMPIPROF_H

#include <stdint.h>

/* Grows when something is added here. Nothing is ever changed or taken out. */
#define PMPIPROF_API_VERSION 1

#ifdef __GNUC__
#define PMPIPROF_PRINTF_ __attribute__((format(printf, 1, 2)))
#else
#define PMPIPROF_PRINTF_
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* What the functions return. */
enum {
    PMPIPROF_SUCCESS = 0,
    PMPIPROF_ERROR_NAME = 1,      /* the name is null, empty, or not free for this use */
    PMPIPROF_ERROR_NOT_OPEN = 2,  /* there is nothing of the kind to end */
    PMPIPROF_ERROR_FINALIZED = 3, /* the profile is already made */
    PMPIPROF_ERROR_LIMIT = 4,     /* a stated limit was reached, or memory is short */
    PMPIPROF_ERROR_ARGUMENT = 5,  /* a null pointer, or a number out of range */
    PMPIPROF_ERROR_SETTING = 6,   /* a malformed string, unknown setting or bad value */
    PMPIPROF_ERROR_STATE = 7,     /* it is too early or too late for this */
    PMPIPROF_ERROR_SYSTEM = 8     /* a file could not be written */
};

/* An open interval. 0 stands for none, and ending that succeeds. */
typedef uint64_t pmpiprof_interval;

/* What runs at a region's begin and end. Its result is that of the program's call. Either function
 * may be null: that event then goes to the previous callbacks. */
typedef struct pmpiprof_callbacks {
    int (*region_begin)(const char *name, void *context);
    int (*region_end)(const char *name, void *context);
    void *context;
} pmpiprof_callbacks;

/* The clocks of a timer. */
enum {
    PMPIPROF_CLOCK_WALL = 0,       /* seconds that pass */
    PMPIPROF_CLOCK_CPU = 1,        /* CPU seconds of the whole process */
    PMPIPROF_CLOCK_THREAD_CPU = 2, /* CPU seconds of the calling thread */
    PMPIPROF_CLOCK_CYCLES = 3      /* ticks of the processor's cycle counter */
};

/* A stopwatch in the program's own memory. Its fields are private. All zero, it is a stopped timer
 * on the wall clock. */
typedef struct pmpiprof_timer {
    uint64_t total_, start_;
    int32_t clock_, running_;
} pmpiprof_timer;

/* Timers are not in the profile, ignore pauses, and work while the profiler is off. One thread at a
 * time may use each. Starting and stopping adds up, and pmpiprof_timer_init() goes back to zero. */
int pmpiprof_timer_init(pmpiprof_timer *timer, int clock_id);
int pmpiprof_timer_start(pmpiprof_timer *timer);
int pmpiprof_timer_stop(pmpiprof_timer *timer);

/* The total so far, running or not. NaN for a null timer. */
double pmpiprof_timer_read(const pmpiprof_timer *timer);

#ifdef PMPIPROF_DISABLE
#include "pmpiprof/disabled.h"
#else

/* What a code means. Never null. */
const char *pmpiprof_error_string(int code);

/* Why the calling thread's latest pmpiprof_configure() or pmpiprof_flush() failed; empty if it did
 * not. Valid until that thread calls one of them again. */
const char *pmpiprof_error_detail(void);

/* Opens a region inside the calling thread's innermost open one. A string literal costs least. */
int pmpiprof_region_begin(const char *name);

/* Ends the calling thread's innermost open region of this name, and any inside it. A region that is
 * open at MPI_Finalize ends there, and may still be ended here later. */
int pmpiprof_region_end(const char *name);

/* The same, with a name made as by printf. */
int pmpiprof_region_beginf(const char *format, ...) PMPIPROF_PRINTF_;
int pmpiprof_region_endf(const char *format, ...) PMPIPROF_PRINTF_;

/* A region of the calling thread that all other threads record under as well, each as soon as it
 * has no open region of its own. The thread that began it ends it. */
int pmpiprof_process_region_begin(const char *name);
int pmpiprof_process_region_end(const char *name);

/* A region whose end also ends the iteration that is open inside it. */
int pmpiprof_loop_begin(const char *name);
int pmpiprof_loop_end(const char *name);

/* Times one iteration of the named loop, on any thread. It is no node of the tree. A begin ends the
 * previous iteration, so one call at the top of the loop's body is enough. */
int pmpiprof_iteration_begin(const char *loop);
int pmpiprof_iteration_end(const char *loop);

/* Times something that need not nest, such as a task. Any thread may end it, once. Many of one name
 * may be open. On failure `*interval` is 0. */
int pmpiprof_interval_begin(const char *name, pmpiprof_interval *interval);
int pmpiprof_interval_end(pmpiprof_interval interval);

/* Adds `amount`, which is not negative, to a counter at the innermost open region. The name is that
 * of a metric in the profile, and has at most 200 bytes. */
int pmpiprof_counter_add(const char *name, int64_t amount);

/* Describes the run. A key's latest value stands, and the lowest rank's. A string has at most
 * 65,536 bytes. */
int pmpiprof_metadata_set_string(const char *key, const char *value);
int pmpiprof_metadata_set_int(const char *key, int64_t value);
int pmpiprof_metadata_set_uint(const char *key, uint64_t value);
int pmpiprof_metadata_set_double(const char *key, double value);

/* Pause and resume the whole process, as MPI_Pcontrol(0) and (1) do. Pauses do not nest. */
int pmpiprof_pause(void);
int pmpiprof_resume(void);

/* The same for the calling thread alone. A thread that it creates meanwhile starts paused. */
int pmpiprof_thread_pause(void);
int pmpiprof_thread_resume(void);

/* Applies a string as in PMPIPROF_CONFIG, over any flags and variables: all of it, or on failure
 * none. MPI_Init gives every rank the settings of rank 0. After that only some can change, and for
 * the calling process alone. */
int pmpiprof_configure(const char *settings);

/* Copies this process's data so far to the output folder, for `h5-report recover`. Only after
 * MPI_Init. */
int pmpiprof_flush(void);

/* Add callbacks for all threads. Observers run and then the previous callbacks do, whose result
 * counts. Replacements run alone, and may call the previous ones. At first those are the
 * profiler's own.
 *
 * `previous` may be null. It is filled before the new callbacks can run, and never has a null
 * function. Replacing with it takes the new ones out again; replacing with null takes all out.
 * A callback must return. Regions that it marks itself go straight to the profiler. */
int pmpiprof_callbacks_observe(const pmpiprof_callbacks *callbacks, pmpiprof_callbacks *previous);
int pmpiprof_callbacks_replace(const pmpiprof_callbacks *callbacks, pmpiprof_callbacks *previous);

#endif

#ifdef __cplusplus
}
#endif

/* A region named after the enclosing function. */
#define PMPIPROF_FUNCTION_BEGIN() pmpiprof_region_begin(__func__)
#define PMPIPROF_FUNCTION_END() pmpiprof_region_end(__func__)

#define PMPIPROF_PASTE_(left, right) left##right
#define PMPIPROF_JOIN_(left, right) PMPIPROF_PASTE_(left, right)

/* Declarations that open a region until the end of the block, whose name must last as long. In C
 * they need GCC or Clang; pmpiprof.hpp has them for C++. */
#if defined(__GNUC__) && !defined(__cplusplus)
static __inline__ void pmpiprof_scope_end_(const char *const *name)
{
    if (*name)
        pmpiprof_region_end(*name);
}

static __inline__ const char *pmpiprof_scope_begin_(const char *name)
{
    return pmpiprof_region_begin(name) == PMPIPROF_ERROR_FINALIZED ? 0 : name;
}

#define PMPIPROF_SCOPE(name)                                    \
    const char *const PMPIPROF_JOIN_(pmpiprof_scope_, __LINE__) \
        __attribute__((cleanup(pmpiprof_scope_end_), unused)) = pmpiprof_scope_begin_(name)
#define PMPIPROF_FUNCTION() PMPIPROF_SCOPE(__func__)
#endif

#endif
