/* Reduces synthetic ranks over real MPI, with the failures that the arguments name. Rank 0 checks
 * all that reaches its sink, and prints one line of JSON for each reduction.
 *
 * Each argument is one trial, with some of these joined by commas: paths=N, max_rows=N, absent=SET,
 * sink_fails_at=N, starved=STEP. Or it is stream=BYTES, which tries one stream alone. */
#include "core/profile/encoding.h"
#include "reduce/exchange.h"
#include "reduce/stream.h"
#include "tests/unit/merge/scarcity.h"
#include "tests/unit/synthetic.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_RANKS = 64, ROOM = 32 << 20 };

struct trial {
    const char *name;
    struct synthetic job;
    uint64_t max_rows, absent;
    long sink_fails_at;
    int starved_rank;
    long allowed;
    bool lasting;
};

/* It does not allocate, so that only the exchange meets the failures. */
static struct {
    unsigned char bytes[ROOM];
    size_t ends[MOST_RANKS + 2];
    long calls, records, fails_at;
    bool committed;
} sink;

static int id, size;

static enum status count_call(void)
{
    return ++sink.calls == sink.fails_at ? status_fail(STATUS_SYSTEM, "the disk is full")
                                         : STATUS_OK;
}

static enum status put(void *unused, const void *bytes, size_t length)
{
    (void)unused;
    size_t start = sink.ends[sink.records];
    if (length > ROOM - start || sink.records > MOST_RANKS)
        abort();
    memcpy(sink.bytes + start, bytes, length);
    sink.ends[++sink.records] = start + length;
    return count_call();
}

static enum status commit(void *unused)
{
    (void)unused;
    enum status status = count_call();
    sink.committed = !status;
    return status;
}

static const char *check_sink(const struct trial *trial, uint64_t *ranks, uint64_t *with_rows)
{
    struct profile *profile;
    if (profile_decode(sink.bytes, sink.ends[1], &profile))
        return "the profile is damaged";
    const char *problem = NULL;
    struct rank rank = {0};
    for (long i = 1; !problem && i < sink.records; i++) {
        if (rank_decode(sink.bytes + sink.ends[i], sink.ends[i + 1] - sink.ends[i], profile, &rank))
            problem = "a rank is damaged";
        else if (*ranks >> rank.id)
            problem = "the ranks are out of order";
        else
            problem = synthetic_check_rank(&trial->job, profile, &rank);
        *ranks |= UINT64_C(1) << rank.id;
        *with_rows |= (uint64_t)rank.has_rows << rank.id;
    }
    if (!problem)
        problem = synthetic_check_statistics(&trial->job, *ranks, profile);
    /* A merge that failed half way may have left a fact or a warning of its ranks. */
    if (!problem && trial->starved_rank < 0)
        problem = synthetic_check_details(&trial->job, *ranks, profile);
    rank_clear(&rank);
    profile_destroy(profile);
    return problem;
}

static void report(const struct trial *trial, enum status status, int succeeded, bool starved)
{
    uint64_t ranks = 0, with_rows = 0;
    printf("{\"trial\": \"%s\", \"message\": \"%s\", ", trial->name,
           status ? status_message() : "");
    const char *problem = sink.committed ? check_sink(trial, &ranks, &with_rows) : NULL;
    printf("\"succeeded\": %d, \"starved\": %d, \"sink_calls\": %ld, \"ranks\": %" PRIu64
           ", \"with_rows\": %" PRIu64 ", \"problem\": \"%s\"}\n",
           succeeded, starved ? trial->starved_rank : -1, sink.calls, ranks, with_rows,
           problem ? problem : "");
}

/* Returns whether an allocation failed on any rank. */
static bool reduce(const struct trial *trial, MPI_Comm comm)
{
    struct profile *profile = NULL;
    struct rank rank;
    if (!(trial->absent >> id & 1) && synthetic_rank(&trial->job, id, &profile, &rank))
        abort();
    sink.calls = sink.records = 0;
    sink.committed = false;
    sink.fails_at = trial->sink_fails_at;
    scarcity_begin(id == trial->starved_rank ? trial->allowed : LONG_MAX, trial->lasting);
    enum status status = exchange_reduce(comm, profile, profile ? &rank : NULL,
                                         &(struct settings){.max_rows = trial->max_rows},
                                         &(struct exchange_sink){put, put, commit, NULL});
    int counts[] = {status == STATUS_OK, scarcity_end()};
    MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT, MPI_SUM, comm);
    if (id == 0)
        report(trial, status, counts[0], counts[1]);
    return counts[1];
}

/* On each rank in turn, fails every `step`th allocation: alone, or with all that follow it. */
static void starve(struct trial *trial, long step, MPI_Comm comm)
{
    for (trial->starved_rank = 0; trial->starved_rank < size; trial->starved_rank++) {
        for (trial->allowed = 0;; trial->allowed += step) {
            trial->lasting = false;
            if (!reduce(trial, comm))
                break;
            trial->lasting = true;
            reduce(trial, comm);
        }
    }
}

/* Rank 2 writes, rank 1 passes it on, and rank 0 reads. */
static void try_stream(const char *name, size_t length, MPI_Comm comm)
{
    struct outlet outlet = outlet_open(comm, id - 1);
    struct inlet inlet = inlet_open(comm, id + 1);
    for (size_t i = 0; id == 2 && i < length; i++)
        outlet_write(&outlet, &(unsigned char){i % 251}, 1);
    size_t count = 0, wrong = 0;
    for (unsigned char byte; id == 0 && inlet_read(&inlet, &byte, 1); count++)
        wrong += byte != count % 251;
    if (id < 2)
        inlet_close(&inlet, id ? &outlet : NULL);
    if (id == 1 || id == 2)
        outlet_close(&outlet);
    if (id == 0)
        printf("{\"trial\": \"%s\", \"bytes\": %zu, \"problem\": \"%s\"}\n", name, count,
               wrong ? "a byte is wrong" : "");
}

static long option(const char *options, const char *name, long fallback)
{
    const char *found = strstr(options, name);
    return found ? strtol(found + strlen(name), NULL, 0) : fallback;
}

static void run_trial(const char *options, MPI_Comm comm)
{
    long paths = option(options, "paths=", 0);
    struct trial trial = {.name = options,
                          .job = {1, (uint32_t)size, paths ? (uint32_t)paths : 40, !paths},
                          .max_rows = (uint64_t)option(options, "max_rows=", LONG_MAX),
                          .absent = (uint64_t)option(options, "absent=", 0),
                          .sink_fails_at = option(options, "sink_fails_at=", 0),
                          .starved_rank = -1};
    long step = option(options, "starved=", 0), length = option(options, "stream=", -1);
    if (length >= 0)
        try_stream(options, (size_t)length, comm);
    else if (step)
        starve(&trial, step, comm);
    else
        reduce(&trial, comm);
}

int main(int argc, char **argv)
{
    MPI_Comm comm;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm, &id);
    MPI_Comm_size(comm, &size);
    for (int i = 1; i < argc; i++)
        run_trial(argv[i], comm);
    MPI_Comm_free(&comm);
    MPI_Finalize();
    return 0;
}
