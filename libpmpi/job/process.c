/* What runs when the library is loaded, and when the process ends. */
#include "core/record/placement.h"
#include "libpmpi/binding/tools.h"
#include "libpmpi/binding/weak.h"
#include "libpmpi/cuda/attach.h"
#include "libpmpi/instrument/attach.h"
#include "libpmpi/job/alone.h"
#include "libpmpi/job/install.h"
#include "libpmpi/job/job.h"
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

__attribute__((constructor)) static void on_load(void)
{
    int saved_errno = errno;
    placement_note_start();
    step_watch_forks();
    const char *library = install_locate();
    kokkos_attach(install_library);
    ranges_attach();
    cuda_attach(library);
    python_look_for();
    tools_join_earlier();
    weak_references_clear();
    /* Another library's constructor may have started MPI, through the wrappers. */
    if (!job_has_started())
        loading_check_order();
    plan_arrange();
    alone_start_sampling();
    instrument_at_load();
    /* Unlike atexit, this runs after the destructors of all libraries, which may still call MPI. */
    on_exit(at_exit, NULL);
    errno = saved_errno;
}

/* MPI's own destructors run later, so it can still be asked. */
__attribute__((destructor)) static void on_unload(void)
{
    job_at_unload();
}
