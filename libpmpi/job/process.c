/* What runs when the library is loaded, and when the process ends. */
#include "libpmpi/job/process.h"

#include "core/record/placement.h"
#include "core/static_code.h"
#include "libpmpi/binding/tools.h"
#include "libpmpi/binding/weak.h"
#include "libpmpi/cuda/attach.h"
#include "libpmpi/instrument/attach.h"
#include "libpmpi/job/alone.h"
#include "libpmpi/job/install.h"
#include "libpmpi/job/job.h"
#include "libpmpi/job/linkage.h"
#include "libpmpi/job/loading.h"
#include "libpmpi/job/plan.h"
#include "libpmpi/job/step.h"
#include "libpmpi/kokkos/attach.h"
#include "libpmpi/python/attach.h"
#include "libpmpi/ranges/attach.h"

#include <errno.h>
#include <stdlib.h>

static void at_exit(int status, void *context)
{
    (void)context;
    job_at_exit(status);
}

/* Unlike with atexit, the handler belongs to no library. */
void process_watch_exit(void)
{
    on_exit(at_exit, NULL);
}

/* These need the profiler to be a module of its own. */
static void attach_as_library(void)
{
    const char *library = install_locate();
    kokkos_attach();
    cuda_attach(library);
    tools_join_earlier();
    weak_references_clear();
    loading_check_static_mpi();
}

__attribute__((constructor)) static void on_load(void)
{
    if (linkage_has_other_profiler())
        return;
    int saved_errno = errno;
    placement_note_start();
    step_watch_forks();
    if (!static_code_is_linked())
        attach_as_library();
    ranges_attach();
    python_look_for();
    /* Another library's constructor may have started MPI, through the wrappers. */
    if (!job_has_started())
        loading_check_order();
    plan_arrange();
    alone_start_sampling();
    instrument_at_load();
    if (!static_code_is_linked()) /* static/start.c has done it */
        process_watch_exit();
    errno = saved_errno;
}

/* MPI's own destructors run later, so it can still be asked. */
__attribute__((destructor)) static void on_unload(void)
{
    if (!linkage_has_other_profiler())
        job_at_unload();
}
