#include "libpmpi/instrument/attach.h"

#include "core/event/call.h"
#include "core/event/patched.h"
#include "core/instrumenter.h"
#include "core/kernel_counts.h"
#include "core/own_stack.h"
#include "core/record/recorder.h"
#include "core/static_code.h"
#include "libpmpi/instrument/vfork.h"
#include "libpmpi/interpose/symbols.h"
#include "libpmpi/job/guest.h"
#include "libpmpi/job/install.h"
#include "libpmpi/job/step.h"

#include <libgen.h>
#include <stdio.h>
#include <string.h>

static bool has_tried;
static const struct instrumenter *module; /* null unless it has started */
static char failure[1024];                /* kept until the recording starts */

enum { MOST_EARLY_THREADS = 1024 };

/* The threads that were there before MPI started. */
static struct {
    pid_t ids[MOST_EARLY_THREADS];
    unsigned count; /* may be more than there is room for */
    bool is_whole;
} early;

static void note_early_thread(pid_t thread, void *unused)
{
    (void)unused;
    if (early.count < MOST_EARLY_THREADS)
        early.ids[early.count] = thread;
    early.count++;
}

/* The module asks no later than at the end of MPI_Init. */
static bool is_thread_of_mpi(pid_t thread)
{
    for (unsigned i = 0; early.is_whole && i < early.count; i++)
        if (early.ids[i] == thread)
            return false;
    return early.is_whole;
}

static void add_library(void *address)
{
    struct guest guest;
    guest_enter(&guest);
    call_mute();
    module->add_library(*(uintptr_t *)address);
    vfork_redirect(loaded_at(*(uintptr_t *)address));
    call_unmute();
    guest_leave(&guest);
}

/* It is no step: a step may wait for the dynamic linker's lock, which this thread holds. */
static void library_starts(uintptr_t address)
{
    own_stack_run_open(add_library, &address);
}

static void warn(const char *text)
{
    recorder_warn("%s", text);
}

static void note_count(const char *key, uint64_t count)
{
    recorder_set_fact(&(struct fact){
        .scope = FACT_RUN, .key = key, .type = FACT_UNSIGNED, .number.natural = count});
}

static bool is_wanted(void)
{
    const struct settings *settings = recorder_settings();
    return !has_tried && settings->enable && instrumenter_is_wanted(settings);
}

/* Another thread may still be relocating any other. */
static bool redirect_if_permanent(struct loaded other, void *unused)
{
    (void)unused;
    if (loaded_at_start(other))
        vfork_redirect(other);
    return false;
}

static void start(bool before_main)
{
    static const struct instrumenter_host host = {&patched_host, library_starts, warn,
                                                  recorder_note, note_count,     is_thread_of_mpi};
    const struct settings *settings = recorder_settings();
    const struct instrumenter *opened;
    char library[PATH_MAX];
    has_tried = true;
    if (static_code_is_linked()) {
        snprintf(failure, sizeof failure, "libpmpiprof.a cannot patch functions. Use --sample");
        return;
    }
    snprintf(library, sizeof library, "%s", install_library());
    const char *problem =
        instrumenter_open(dirname(library), true, &opened)
            ? status_message()
            : opened->read_patterns(settings->instrument, settings->instrument_file);
    if (problem) {
        snprintf(failure, sizeof failure, "%s", problem);
        return;
    }
    module = opened;
    module->start(&host, before_main);
    loaded_find(redirect_if_permanent, NULL);
}

static bool names_profiler(const char *name, void *unused)
{
    (void)unused;
    return strstr(name, "libpmpiprof");
}

static bool needs_profiler(struct loaded other, void *unused)
{
    return loaded_needs(other, names_profiler, unused);
}

static void start_at_load(void)
{
    start(loaded_at_start(loaded_profiler()));
}

void instrument_at_load(void)
{
    bool very_process;
    if (!is_wanted())
        return;
    settings_alone(&very_process);
    if (very_process || symbols_first_definer("PMPI_Init").path ||
        loaded_find(needs_profiler, NULL).path)
        step_take(start_at_load);
}

void instrument_before_mpi(void)
{
    if (!has_tried && !early.count)
        early.is_whole =
            kernel_each_thread(note_early_thread, NULL) && early.count <= MOST_EARLY_THREADS;
}

void instrument_at_start(void)
{
    if (is_wanted())
        start(false);
    if (module)
        module->report(false);
    else if (*failure)
        recorder_warn("no function is instrumented: %s", failure);
}

void instrument_at_stop(void)
{
    if (module)
        module->report(true);
}
