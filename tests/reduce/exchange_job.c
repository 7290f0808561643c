/* Reduces synthetic ranks over real MPI, with the failures that the arguments name. Rank 0 checks
 * all that reaches its sink, and prints one line of JSON for each reduction.
 *
 * Each argument is one trial, with some of these joined by commas: paths=N, max_rows=N,
 * max_nodes=N, absent=SET, sink_fails_at=N, starved=STEP, share_size=N, apart=SET. With shares the
 * sink is a real spool, whose folder the ranks that are `apart` do not see. Or it is stream=BYTES,
 * which tries one stream alone. */
#include "core/profile/accumulate.h"
#include "core/profile/encoding.h"
#include "io/spool/folder.h"
#include "io/spool/spooling.h"
#include "reduce/exchange.h"
#include "reduce/stream.h"
#include "tests/reduce/trials.h"
#include "tests/unit/in_one_piece.h"
#include "tests/unit/merge/scarcity.h"
#include "tests/unit/synthetic.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_RANKS = 64, ROOM = 32 << 20 };

struct trial {
    const char *name;
    struct synthetic job;
    uint64_t max_rows, max_nodes, absent, apart;
    uint32_t share_size;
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
    uint32_t node_count;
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

/* The pieces of the profile make one record. */
static enum status put_piece(void *unused, const void *bytes, size_t length)
{
    size_t before = sink.records ? sink.ends[1] : 0;
    if (length > ROOM - before)
        abort();
    (void)unused;
    memcpy(sink.bytes + before, bytes, length);
    sink.ends[sink.records = 1] = before + length;
    return count_call();
}

static enum status commit(void *unused)
{
    (void)unused;
    enum status status = count_call();
    sink.committed = !status;
    return status;
}

/* Like a folded value, it stops at the largest that a row can hold. */
static uint128 column_sum(const struct rank *rank, uint32_t metric)
{
    uint128 sum = 0;
    for (uint32_t row = 0; row < rank->row_count; row++)
        sum += rank_value(rank, metric, row);
    return sum < UINT64_MAX ? sum : UINT64_MAX;
}

/* Where paths were folded, the model knows only the sums over each rank's nodes. The statistics
 * must be those of the rows. */
static const char *check_folded(const struct trial *trial, const struct profile *profile,
                                const struct rank *rank, struct profile *from_rows)
{
    struct profile *unused;
    struct rank own;
    if (synthetic_rank(&trial->job, rank->id, &unused, &own) || rank_accumulate(rank, from_rows))
        abort();
    bool kept = true;
    for (uint32_t metric = METRIC_SELF_TIME; metric < BUILT_IN_METRICS; metric++)
        kept &= column_sum(&own, metric) == column_sum(rank, metric);
    profile_destroy(unused);
    rank_clear(&own);
    if (!kept)
        return "a total was lost";
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        for (uint32_t node = 0; node < profile->node_count; node++) {
            struct spread a = profile_spread(profile, metric, node);
            struct spread b = profile_spread(from_rows, metric, node);
            if (from_rows->rank_count == profile->rank_count &&
                (a.sum != b.sum || a.min != b.min || a.max != b.max || a.max_rank != b.max_rank ||
                 a.min_rank != b.min_rank ||
                 profile->nodes[node].ranks_present != from_rows->nodes[node].ranks_present))
                return "the statistics are not those of the rows";
        }
    }
    return NULL;
}

static const char *check_sink(const struct trial *trial, uint64_t *ranks, uint64_t *with_rows)
{
    struct profile *profile, *from_rows;
    if (profile_decode(sink.bytes, sink.ends[1], &profile) ||
        profile_decode(sink.bytes, sink.ends[1], &from_rows))
        return "the profile is damaged";
    profile_forget_ranks(from_rows);
    bool folds = trial->max_nodes < trial->job.paths;
    sink.node_count = profile->node_count;
    const char *problem = NULL;
    struct rank rank = {0};
    for (long i = 1; !problem && i < sink.records; i++) {
        if (rank_decode(sink.bytes + sink.ends[i], sink.ends[i + 1] - sink.ends[i], profile, &rank))
            problem = "a rank is damaged";
        else if (*ranks >> rank.id)
            problem = "the ranks are out of order";
        else if (folds)
            problem = check_folded(trial, profile, &rank, from_rows);
        else
            problem = synthetic_check_rank(&trial->job, profile, &rank);
        *ranks |= UINT64_C(1) << rank.id;
        *with_rows |= (uint64_t)rank.has_rows << rank.id;
    }
    if (!problem && !folds)
        problem = synthetic_check_statistics(&trial->job, *ranks, profile);
    if (!problem && !folds)
        problem = synthetic_check_details(&trial->job, *ranks, profile);
    rank_clear(&rank);
    profile_destroy(profile);
    profile_destroy(from_rows);
    return problem;
}

static void report(const struct trial *trial, enum status status, int succeeded, bool starved)
{
    uint64_t ranks = 0, with_rows = 0;
    printf("{\"trial\": \"%s\", \"message\": \"%s\", ", trial->name,
           status ? status_message() : "");
    const char *problem = sink.committed ? check_sink(trial, &ranks, &with_rows) : NULL;
    printf("\"nodes\": %" PRIu32 ", ", sink.node_count);
    printf("\"succeeded\": %d, \"starved\": %d, \"sink_calls\": %ld, \"ranks\": %" PRIu64
           ", \"with_rows\": %" PRIu64 ", \"problem\": \"%s\"}\n",
           succeeded, starved ? trial->starved_rank : -1, sink.calls, ranks, with_rows,
           problem ? problem : "");
}

static struct exchange_sink choose_sink(const struct trial *trial, struct spooling *spooling)
{
    spooling_start(spooling, trial->apart >> id & 1 ? "apart" : ".", "job", trial->share_size,
                   id == 0);
    if (!trial->share_size)
        return (struct exchange_sink){.put_profile = put_piece, .put_rank = put, .commit = commit};
    return (struct exchange_sink){.put_profile = spooling_put,
                                  .put_rank = spooling_put,
                                  .commit = spooling_commit,
                                  .context = spooling,
                                  .share_size = trial->share_size,
                                  .open_share = spooling_open_share,
                                  .close_share = spooling_close_share,
                                  .finds_share = spooling_finds_share,
                                  .put_shares = spooling_put_shares};
}

/* Moves a real spool into the sink. Its list of shares must say what they hold. */
static void take_spool(void)
{
    struct spool_reader *reader;
    struct profile *profile;
    if (spool_open("./" FOLDER_SPOOL, &reader, &profile) ||
        profile_encode_pieces(profile, put_piece, NULL))
        abort();
    struct shares found;
    shares_start(&found, (uint32_t)size, spool_shares(reader)->size);
    struct rank_source source = spool_ranks(reader);
    struct rank rank = {0};
    struct bytes bytes = {0};
    for (bool done; !source.next(source.context, &rank, &done) && !done;) {
        struct share own = share_of_rank(&rank);
        share_add(&found.each[(uint32_t)rank.id / found.size], &own);
        if (rank_encode(&rank, &bytes) || put(NULL, bytes.data, bytes.size))
            abort();
    }
    if (memcmp(&found, spool_shares(reader), sizeof found) != 0)
        abort();
    sink.committed = true;
    bytes_clear(&bytes);
    rank_clear(&rank);
    spool_close(reader);
    profile_destroy(profile);
    unlink(FOLDER_SPOOL);
    share_files_remove(FOLDER_SPOOL);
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
    struct spooling spooling;
    const struct exchange_sink chosen = choose_sink(trial, &spooling);
    scarcity_begin(id == trial->starved_rank ? trial->allowed : LONG_MAX, trial->lasting);
    enum status status = exchange_reduce(
        comm, profile, profile ? &rank : NULL,
        &(struct settings){.max_rows = trial->max_rows, .max_nodes = trial->max_nodes}, UINT64_MAX,
        &chosen);
    int counts[] = {status == STATUS_OK, scarcity_end()};
    MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT, MPI_SUM, comm);
    spooling_end(&spooling);
    if (spooling.committed)
        take_spool();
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
                          .max_nodes = (uint64_t)option(options, "max_nodes=", LONG_MAX),
                          .absent = (uint64_t)option(options, "absent=", 0),
                          .apart = (uint64_t)option(options, "apart=", 0),
                          .share_size = (uint32_t)option(options, "share_size=", 0),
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
    return run_trials(argc, argv, run_trial, &id, &size);
}
