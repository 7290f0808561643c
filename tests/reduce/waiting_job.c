/* Drives the router and the analysis of waiting on real ranks, with made-up logs. Rank 0 prints one
 * line for each argument. */
#include "core/array.h"
#include "core/profile/accumulate.h"
#include "reduce/router.h"
#include "reduce/waiting.h"
#include "tests/reduce/trials.h"
#include "tests/unit/merge/scarcity.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_RANKS = 64, STEPS = 5, MILLISECOND = 1000000, START = 1000 * MILLISECOND };

static int id, size;

struct content {
    int32_t from, to;
    uint64_t number;
};

static uint64_t sum_over_ranks(uint64_t value)
{
    uint64_t values[MOST_RANKS], sum = 0;
    MPI_Allgather(&value, sizeof value, MPI_BYTE, values, sizeof value, MPI_BYTE, MPI_COMM_WORLD);
    for (int rank = 0; rank < size; rank++)
        sum += values[rank];
    return sum;
}

/* Rank n sends n times `count` notes to each rank, so the two ends of a step differ in length. */
static void try_router(MPI_Comm comm, uint64_t count)
{
    struct notes outbox = {0}, inbox = {0};
    for (uint64_t number = 0; number < count * (uint64_t)id; number++)
        for (int to = 0; to < size; to++)
            notes_add(&outbox, to, 0, &(struct content){id, to, number}, sizeof(struct content));
    struct bulletin bulletin = {.items[SAID_RUN] = (uint64_t)id + 1,
                                .items[SAID_WORK] = (uint64_t)(size - id)};
    router_deliver(comm, &outbox, &inbox, &bulletin);
    uint64_t *next = array_create((size_t)size, sizeof *next), right = 0, all = 0;
    for (const struct note *note = NULL; next && (note = notes_next(&inbox, note)); all++) {
        const struct content *content = note_content(note);
        right += content->to == id && content->number == next[content->from]++;
    }
    bool heard =
        bulletin.items[SAID_RUN] == (uint64_t)size && bulletin.items[SAID_WORK] == (uint64_t)size;
    uint64_t totals[] = {sum_over_ranks(all), sum_over_ranks(right), sum_over_ranks(heard)};
    if (id == 0)
        printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", totals[0], totals[1], totals[2]);
    free(next);
    bytes_clear(&inbox.bytes);
    bytes_clear(&outbox.bytes);
}

/* In each step rank n works for n + 1 ms, and then all meet. */
static struct call_log make_log(void)
{
    uint64_t step = (uint64_t)size * MILLISECOND, work = ((uint64_t)id + 1) * MILLISECOND;
    struct call_log log = {.run_start = START,
                           .run_end = START + STEPS * step,
                           .is_whole = true,
                           .finished = true,
                           .calls = array_create(STEPS, sizeof *log.calls),
                           .call_count = STEPS,
                           .links = array_create(STEPS, sizeof *log.links),
                           .link_count = STEPS};
    for (uint32_t i = 0; i < STEPS; i++) {
        uint64_t start = START + i * step + work;
        log.calls[i] =
            (struct logged_call){start, start + step - work, work, step - work, .follows = true};
        log.links[i] = (struct logged_link){
            start, i, 1, i, PEER_UNKNOWN, id, (uint32_t)size, .kind = LINK_ALL};
    }
    return log;
}

static struct profile *make_profile(struct rank *rank)
{
    struct profile *profile = profile_create();
    profile_add_node(profile, &(struct node){"MPI_Barrier", 0, NONE, NONE, NODE_MPI,
                                             .classes = CALL_COLLECTIVE});
    *rank = (struct rank){.id = id,
                          .has_rows = true,
                          .totals[TOTAL_RUN] = (uint64_t)STEPS * (uint64_t)size * MILLISECOND,
                          .rows = array_create(1, sizeof *rank->rows),
                          .row_count = 1,
                          .columns = array_create(BUILT_IN_METRICS, sizeof *rank->columns),
                          .column_count = BUILT_IN_METRICS};
    for (int metric = 0; metric < BUILT_IN_METRICS; metric++) {
        rank->columns[metric].values = array_create(1, sizeof(uint64_t));
        rank->columns[metric].values[0] = rank->totals[TOTAL_RUN];
    }
    rank_summarize(rank, profile);
    return profile;
}

struct outcome {
    uint64_t right, wrong, warned; /* ranks */
    bool was_starved;
};

/* One rank may have no data, or fail in an allocation. */
static struct outcome analyse(MPI_Comm comm, int absent, int starved, long allowed, bool lasting)
{
    struct rank rank;
    struct profile *profile = make_profile(&rank);
    struct rank_logs logs = {.excerpt = make_log()};
    if (id == starved)
        scarcity_begin(allowed, lasting);
    waiting_analyse(comm, &logs, 1, id == absent ? NULL : profile, id == absent ? NULL : &rank);
    bool failed = id == starved && scarcity_end();
    const struct wait_total *total = rank.wait_total_count ? rank.wait_total : NULL;
    uint64_t truth = (uint64_t)STEPS * (uint64_t)(size - 1 - id) * MILLISECOND;
    uint64_t miss = !total ? 0 : total->wait > truth ? total->wait - truth : truth - total->wait;
    struct outcome outcome = {sum_over_ranks(total && !miss && !total->wait_error),
                              sum_over_ranks(total && miss > total->wait_error),
                              sum_over_ranks(profile->warning_count), sum_over_ranks(failed) > 0};
    rank_clear(&rank);
    profile_destroy(profile);
    return outcome;
}

/* Fails every `step`th allocation of one rank in turn. */
static void starve(MPI_Comm comm, int starved, long step)
{
    uint64_t trials = 0, wrong = 0, silent = 0;
    struct outcome outcome = {.was_starved = true};
    for (long allowed = 0; outcome.was_starved; allowed += step, trials++) {
        wrong += analyse(comm, -1, starved, allowed, true).wrong;
        outcome = analyse(comm, -1, starved, allowed, false);
        wrong += outcome.wrong;
        silent += outcome.right < (uint64_t)size && !outcome.warned;
    }
    if (id == 0)
        printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", trials, wrong, silent,
               outcome.right);
}

static void run_trial(const char *trial, MPI_Comm comm)
{
    char *rest;
    long number = strtol(trial + strcspn(trial, "=") + 1, &rest, 10);
    if (strstr(trial, "notes=")) {
        try_router(comm, (uint64_t)number);
    } else if (strstr(trial, "starved=")) {
        starve(comm, (int)number, strtol(rest + 1, NULL, 10));
    } else {
        struct outcome outcome = analyse(comm, (int)number, -1, 0, false);
        if (id == 0)
            printf("%" PRIu64 " %" PRIu64 "\n", outcome.right, outcome.wrong);
    }
}

int main(int argc, char **argv)
{
    return run_trials(argc, argv, run_trial, &id, &size);
}
