#include "libpmpi/job/loading.h"

#include "core/record/recorder.h"
#include "core/static_code.h"
#include "libpmpi/binding/library.h"
#include "libpmpi/interpose/lookup.h"
#include "libpmpi/job/guest.h"
#include "libpmpi/job/launch.h"
#include "libpmpi/job/linkage.h"
#include "libpmpi/job/step.h"

#include <errno.h>
#include <stdio.h>

#define UNRECORDED ", so MPI calls are not recorded, or only some. "
#define USE_LAUNCHER UNRECORDED "Start the program with pmpiprof"

static bool bypassed, loaded_late;

static void describe_bypass(char *text, size_t size)
{
    struct loaded first = loaded_at((uintptr_t)lookup_first("MPI_Init"));
    if (loaded_is_profiler(first))
        first = loaded_at((uintptr_t)lookup_first("MPI_Init_thread"));
    if (static_code_is_linked())
        snprintf(text, size,
                 "the program started MPI past the profiler" UNRECORDED
                 "That happens when it calls PMPI_Init, or when libpmpiprof.a is not linked "
                 "between the program's own files and MPI's libraries");
    else if (loaded_late)
        snprintf(text, size, "the profiler was loaded after MPI_Init" USE_LAUNCHER);
    else if (!first.path || loaded_is_mpi(first))
        snprintf(text, size, "the profiler was loaded after the MPI library" USE_LAUNCHER);
    else if (loaded_is_profiler(first) || !*first.path)
        snprintf(text, size,
                 "the program started MPI past the profiler" UNRECORDED
                 "That happens when it calls PMPI_Init, opens a library with RTLD_DEEPBIND, or "
                 "passes dlsym a handle of its own, where RTLD_DEFAULT would find the profiler");
    else
        snprintf(text, size,
                 "%s comes before the profiler and took MPI_Init" UNRECORDED
                 "Put the profiler first in LD_PRELOAD, as pmpiprof does",
                 first.path);
}

static void report_bypass(void)
{
    if (!recorder_settings()->enable)
        return;
    bypassed = true;
    char text[2 * PATH_MAX];
    describe_bypass(text, sizeof text);
    if (recorder_started())
        recorder_warn("%s", text);
    if (launch_find().rank == 0 && !settings_left_to_site(recorder_settings()))
        guest_say("%s", text);
}

static void report_static_mpi(void)
{
    if (launch_find().rank == 0 && !settings_left_to_site(recorder_settings()))
        guest_say("%s holds a static MPI, so its MPI calls are not recorded. Link it with the "
                  "flags of `pkg-config --libs pmpiprof-static` before MPI's",
                  program_invocation_short_name);
}

void loading_check_static_mpi(void)
{
    if (recorder_settings()->enable && linkage_has_mpi())
        step_take(report_static_mpi);
}

void loading_check_order(void)
{
    loaded_late = library_any_has_started();
    if (loaded_late)
        step_take(report_bypass);
}

void loading_check_bypass(void)
{
    if (!loaded_late && library_any_has_started())
        step_take(report_bypass);
}

bool loading_was_bypassed(void)
{
    return bypassed;
}
