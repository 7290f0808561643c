#include "reduce/waiting.h"

#include "core/clock.h"
#include "core/waits/analysis.h"
#include "reduce/router.h"

/* Following chains of waits may take this long, and a part of the run. One who asks for a timeline
 * accepts more. */
static const uint64_t allowance = 500000000, traced_allowance = 30000000000;
enum { RUN_PER_ALLOWANCE = 100 };

/* A call or a link takes about 170 bytes in the analysis, so this is four times `trace_memory`. */
enum { ENTRIES_PER_MEBIBYTE = 24576 };

static bool all_have_timelines(MPI_Comm comm, const struct call_log *timeline,
                               uint64_t trace_memory, struct profile *profile)
{
    bool fits = (uint64_t)timeline->call_count + timeline->link_count <=
                trace_memory * ENTRIES_PER_MEBIBYTE;
    enum { USABLE, TOO_LONG, NOT_WHOLE }; /* all hear the worst */
    struct notes none = {0}, also_none = {0};
    struct bulletin bulletin = {0};
    bulletin.items[SAID_NO_TIMELINE] = !timeline->is_whole ? NOT_WHOLE : fits ? USABLE : TOO_LONG;
    router_deliver(comm, &none, &also_none, &bulletin);
    if (!fits && profile && bulletin.items[SAID_NO_TIMELINE] == TOO_LONG)
        profile_warn(profile, "the timeline is too long to be analysed within trace_memory, so the "
                              "waiting is estimated. To measure it, triple trace_memory");
    return bulletin.items[SAID_NO_TIMELINE] == USABLE;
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
            deadline = clock_nanoseconds(CLOCK_MONOTONIC) +
                       (is_traced ? traced_allowance : allowance) +
                       heard.items[SAID_RUN] / RUN_PER_ALLOWANCE;
    } while (bulletin_goes_on(&heard));
    bytes_clear(&inbox.bytes);
    bytes_clear(&outbox.bytes);
    return heard;
}

void waiting_analyse(MPI_Comm comm, struct rank_logs *logs, uint64_t trace_memory,
                     struct profile *profile, struct rank *rank)
{
    int id = 0, size = 1;
    pmpi.Comm_rank(comm, &id);
    pmpi.Comm_size(comm, &size);
    struct call_log *excerpt = &logs->excerpt, *timeline = &logs->timeline;
    bool is_traced = trace_memory && all_have_timelines(comm, timeline, trace_memory, profile);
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
