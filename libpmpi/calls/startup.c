#include "libpmpi/calls/startup.h"

#include "core/record/counting.h"
#include "core/run/run.h"
#include "libpmpi/binding/route.h"
#include "libpmpi/calls/communicators.h"
#include "libpmpi/calls/outcome.h"
#include "libpmpi/job/job.h"

static THREAD_LOCAL unsigned depth;

void startup_before_init(void)
{
    if (depth++ == 0)
        job_before_init();
}

void startup_after_init(int result)
{
    if (--depth || result != MPI_SUCCESS)
        return;
    int started = 0;
    pmpi.Initialized(&started);
    if (!started) {
        route_give_up();
        return;
    }
    outcome_locate();
    communicator_created(MPI_COMM_WORLD);
    communicator_created(MPI_COMM_SELF);
    job_after_init();
    int size = 0;
    pmpi.Comm_size(MPI_COMM_WORLD, &size);
    counting_know_world((uint32_t)size);
}

#ifdef MPI_SESSION_NULL
void startup_before_session_init(void)
{
    startup_before_init();
}

void startup_after_session_init(int result, MPI_Session session)
{
    if (--depth || result != MPI_SUCCESS)
        return;
    outcome_locate();
    communicators_use_session(session);
    job_after_session_init();
}

void startup_before_session_finalize(MPI_Session session)
{
    depth++;
    communicators_drop_session(session);
}

void startup_after_session_finalize(int result)
{
    if (--depth == 0 && result == MPI_SUCCESS)
        job_after_session_finalize();
}
#endif

void startup_control(int level)
{
    if (level == 0 || level == 1)
        run_set_paused(level == 0);
}
