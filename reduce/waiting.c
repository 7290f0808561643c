#include "reduce/waiting.h"

#include "core/clock.h"
#include "core/waits/analysis.h"
#include "reduce/router.h"

/* Following chains of waits may take this part of the run, or else this long. One who asks for a
 * timeline accepts more. */
enum { RUN_PER_ALLOWANCE = 100, LEAST_ALLOWANCE = 500000000, LEAST_TRACED_ALLOWANCE = 2000000000 };

static bool all_have_timelines(MPI_Comm comm, const struct call_log *timeline)
{
    struct notes none = {0}, also_none = {0};
    struct bulletin bulletin = {.items[SAID_NO_TIMELINE] = !timeline->is_whole};
    router_deliver(comm, &none, &also_none, &bulletin);
    return !bulletin.items[SAID_NO_TIMELINE];
}

static uint64_t allowance(uint64_t run, bool is_traced)
{
    return is_traced ? LEAST_TRACED_ALLOWANCE + run : LEAST_ALLOWANCE + run / RUN_PER_ALLOWANCE;
}

/* The time counts from the end of the first round, when the last rank has come. */
static struct bulletin run_rounds(MPI_Comm comm, struct analyst *analyst, bool is_traced)
{
    struct notes inbox = {0}, outbox = {0};
    struct bulletin heard = {0}, said;
    uint64_t deadline = 0;
    do {
        analyst_step(analyst, &inbox, &heard, &outbox, &said);
        said.items[SAID_HURRY] = deadline && clock_nanoseconds(CLOCK_MONOTONIC) > deadline;
        notes_empty(&inbox);
        router_deliver(comm, &outbox, &inbox, &said);
        heard = said;
        if (!deadline)
            deadline =
                clock_nanoseconds(CLOCK_MONOTONIC) + allowance(heard.items[SAID_RUN], is_traced);
    } while (bulletin_goes_on(&heard));
    bytes_clear(&inbox.bytes);
    bytes_clear(&outbox.bytes);
    return heard;
}

void waiting_analyse(MPI_Comm comm, struct rank_logs *logs, bool may_have_timelines,
                     struct profile *profile, struct rank *rank)
{
    int id = 0, size = 1;
    pmpi.Comm_rank(comm, &id);
    pmpi.Comm_size(comm, &size);
    struct call_log *excerpt = &logs->excerpt, *timeline = &logs->timeline;
    bool is_traced = may_have_timelines && all_have_timelines(comm, timeline);
    log_clear(is_traced ? excerpt : timeline);
    struct analyst *analyst =
        analyst_create(id, size, is_traced ? timeline : excerpt, profile, rank);
    struct bulletin heard = run_rounds(comm, analyst, is_traced);
    struct wait_results results;
    enum status status = analyst_finish(analyst, &heard, &results);
    analyst_destroy(analyst);
    if (!status && profile)
        status = wait_results_apply(&results, profile, rank);
    if (status && profile)
        profile_warn(profile, "memory ran short, so the waiting was not analysed");
    wait_results_clear(&results);
}
