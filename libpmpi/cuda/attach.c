#include "libpmpi/cuda/attach.h"

#include "core/loaded.h"
#include "core/record/recorder.h"
#include "core/static_code.h"
#include "libpmpi/cuda/driver.h"
#include "libpmpi/cuda/program.h"
#include "libpmpi/cupti/session.h"
#include "libpmpi/interpose/symbols.h"
#include "libpmpi/job/guest.h"
#include "libpmpi/job/offer.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define VARIABLE "CUDA_INJECTION64_PATH"
#define UNRECORDED "CUDA is not recorded: "
#define NO_CUPTI "this pmpiprof was built without CUPTI"

#ifdef PMPIPROF_CUPTI_FOLDER
#define HAS_CUPTI true
#else
#define HAS_CUPTI false
#endif

static _Atomic enum { UNCALLED, STARTING, RECORDING, REFUSED, UNWANTED } state;
static char refusal[400];

static bool is_wanted(void)
{
    return recorder_settings()->enable && recorder_settings()->cuda;
}

/* A child of a program that is linked to the profiler inherits the variable alone. The driver then
 * opens the library, but no one has asked to profile that process. */
static bool was_opened_by_driver(void)
{
    if (!getenv(VARIABLE) || offer_other_tool(VARIABLE) || !cuda_driver_is_loaded())
        return false;
    bool is_known_to_all = dlsym(dlopen(NULL, RTLD_LAZY), "InitializeInjection");
    dlerror();
    return !is_known_to_all;
}

void cuda_attach(const char *library)
{
    if (was_opened_by_driver())
        state = UNWANTED;
    else if (HAS_CUPTI && is_wanted())
        offer_make(VARIABLE, library);
}

/* Whoever loaded a CUPTI may subscribe later, and some tools abort if they are refused. */
static enum status start_unless_taken(void)
{
#ifdef PMPIPROF_CUPTI_FOLDER
    const char *named = recorder_settings()->cupti_library;
    const char *theirs = *named ? NULL : symbols_first_definer("cuptiSubscribe").path;
    if (!theirs)
        return cupti_session_start(named);
    return status_fail(STATUS_SYSTEM,
                       "CUPTI serves one tool, and the program has loaded %.200s for its own. If "
                       "that stays unused, name the library with --cupti-library",
                       *theirs ? theirs : "it");
#else
    return status_fail(STATUS_SYSTEM, NO_CUPTI);
#endif
}

/* An MPI may start CUDA for a program that has no use for it, and needs no warning. */
static void start(void)
{
    struct guest guest;
    guest_enter(&guest);
    if (start_unless_taken() == STATUS_OK) {
        state = RECORDING;
    } else {
        snprintf(refusal, sizeof refusal, "%s", status_message());
        state = REFUSED;
        if (cuda_is_in_executable())
            recorder_warn(UNRECORDED "%s", refusal);
    }
    guest_leave(&guest);
}

/* The driver calls this in the first cuInit, on any thread. The result 1 lets it go on. */
EXPORT int InitializeInjection(void)
{
    static atomic_flag was_called = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&was_called) || state == UNWANTED)
        return 1;
    bool is_over = recorder_state == RECORDER_STOPPED || recorder_state == RECORDER_OFF;
    state = is_wanted() && !is_over ? STARTING : UNWANTED;
    if (state == STARTING)
        start();
    return 1;
}

static void explain_no_call(void)
{
    const char *other = offer_other_tool(VARIABLE);
    if (static_code_is_linked())
        recorder_warn(UNRECORDED "the driver cannot load libpmpiprof.a");
    else if (!cuda_driver_is_loaded())
        recorder_warn(UNRECORDED "the program was built for it, but never loaded NVIDIA's driver. "
                                 "If it is meant to run without a GPU, pass --no-cuda");
    else if (cuda_driver_device_count() == 0)
        recorder_warn(UNRECORDED "NVIDIA's driver was never started, or found no GPU. If the "
                                 "program is meant to run without one, pass --no-cuda");
    else if (other)
        recorder_warn(UNRECORDED "the driver loads one tool, and " VARIABLE " names %.200s", other);
    else if (!HAS_CUPTI)
        recorder_warn(UNRECORDED NO_CUPTI);
    else
        recorder_warn(UNRECORDED "it started before the profiler had set " VARIABLE ". Set that "
                                 "to libpmpiprof.so's path before the program starts");
}

void cuda_warn_if_unrecorded(void)
{
    if ((state != UNCALLED && state != REFUSED) || !is_wanted())
        return;
    int saved_errno = errno;
    if (cuda_driver_has_context() || cuda_is_in_executable()) {
        if (state == REFUSED)
            recorder_warn(UNRECORDED "%s", refusal);
        else
            explain_no_call();
    }
    errno = saved_errno;
}
