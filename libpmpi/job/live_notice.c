#include "libpmpi/job/live_notice.h"

#include "core/live/store.h"
#include "core/record/recorder.h"
#include "libpmpi/job/guest.h"

#include <stdatomic.h>

enum trouble { TROUBLE_NONE, TROUBLE_MOVED, TROUBLE_NO_FILE };

static enum trouble find_trouble(void)
{
    if (!recorder_started())
        return TROUBLE_NONE;
    if (*store_problem())
        return TROUBLE_NO_FILE;
    return *store_full_place() && *store_path() ? TROUBLE_MOVED : TROUBLE_NONE;
}

void live_notice_give_own(void)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;
    enum trouble trouble = find_trouble();
    if (trouble == TROUBLE_NONE || settings_only_archives(recorder_settings()) ||
        atomic_flag_test_and_set(&given))
        return;
    struct phrase live = store_folder();
    if (trouble == TROUBLE_NO_FILE)
        guest_say("on %s, %s", store_header->host, store_problem());
    else if (!recorder_settings()->quiet)
        guest_say("on %s, %s is full or nearly so. Live data goes to %.*s instead",
                  store_header->host, store_full_place(), (int)live.length, live.start);
}

void live_notice_give(const struct job *job)
{
    struct {
        int trouble, rank;
    } own = {find_trouble(), job->rank}, worst = own;
    if (job->comm != MPI_COMM_NULL)
        pmpi.Allreduce(&own, &worst, 1, MPI_2INT, MPI_MAXLOC, job->comm);
    if (worst.rank == own.rank)
        live_notice_give_own();
}
