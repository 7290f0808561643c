#include "tests/unit/synthetic_job.h"

#include "core/array.h"
#include "core/clock.h"
#include "core/hash.h"
#include "core/profile/accumulate.h"
#include "core/profile/encoding.h"
#include "io/spool/spooling.h"

#include <stdlib.h>

/* A history has 32 to 63 bins. The waits and predecessors are as many as a rank can keep. */
enum { FEWEST_BINS = 32, THREADS = 3, NEIGHBOURS = 6, CORES = 64 };

static uint64_t noise_state;

static uint64_t noise(uint64_t below)
{
    noise_state = hash_add(noise_state, 1);
    return (noise_state >> 8) % (below + !below);
}

/* Every fourth path is a region. */
static uint32_t some_call(const struct rank *rank, uint64_t number)
{
    return (uint32_t)(number % (rank->row_count / 2)) * 2 + 1;
}

static void *open_entries(struct rank *rank, enum table_id table, uint32_t count)
{
    free(rank_entries(rank, &rank_tables[table]).first);
    char *first = rank_open_entries(rank, &rank_tables[table], count).first;
    if (!first)
        abort();
    return first;
}

/* Each is some part of a built-in metric, at one MPI call in `every`. */
static void add_metrics(struct profile *profile, struct rank *rank)
{
    static const struct {
        enum metric_role role;
        uint32_t whole, every;
    } added[] = {{ROLE_WAIT_TIME, METRIC_TIME, 1},
                 {ROLE_WAIT_ERROR, METRIC_TIME, 1},
                 {ROLE_LATE_RECEIVER, METRIC_TIME, 4},
                 {ROLE_CAUSED_WAIT, METRIC_TIME_BEFORE, 4},
                 {ROLE_CAUSED_IN_TURN, METRIC_TIME_BEFORE, 8},
                 {ROLE_CRITICAL_TIME, METRIC_TIME, 64},
                 {ROLE_CRITICAL_BEFORE, METRIC_TIME_BEFORE, 64}};
    rank->columns =
        reallocarray(rank->columns, rank->column_count + COUNT_OF(added), sizeof *rank->columns);
    for (size_t i = 0; i < COUNT_OF(added); i++) {
        uint64_t *values = array_create(rank->row_count, sizeof *values);
        if (!values || !rank->columns ||
            profile_add_metric(profile, metric_of_role(added[i].role, NULL)) != rank->column_count)
            abort();
        for (uint32_t row = 0; row < rank->row_count; row++)
            if (profile->nodes[row].kind == NODE_MPI && noise(added[i].every) == 0)
                values[row] = noise(rank_value(rank, added[i].whole, row) / 2);
        rank->columns[rank->column_count++] = (struct column){true, values};
    }
}

static void add_waits(struct rank *rank, uint32_t job_size)
{
    uint64_t mpi = rank->totals[TOTAL_MPI], run = rank->totals[TOTAL_RUN];
    *(struct wait_total *)open_entries(rank, TABLE_WAIT_TOTALS, 1) =
        (struct wait_total){.wait = mpi / 2 + noise(mpi / 4),
                            .wait_error = noise(mpi / 50),
                            .caused = noise(mpi),
                            .critical = noise(2 * run / job_size),
                            .final_wait = noise(1000000),
                            .final_before = noise(1000000),
                            .calls_seen = 10000 + noise(5000),
                            .calls_unmatched = noise(500),
                            .ideal_run = run - run / 20,
                            .has_path = true};
    struct wait *waits = open_entries(rank, TABLE_WAITS, WAITS_KEPT);
    for (uint32_t i = 0; i < WAITS_KEPT; i++)
        waits[i] = (struct wait){.time = (mpi / 4 + noise(mpi / 200)) / (i + 2),
                                 .cause_key = (uint32_t)hash_add(0, noise(50)),
                                 .node = some_call(rank, noise(50)),
                                 .cause_node = NONE,
                                 .peer = (int32_t)noise(job_size),
                                 .cause_rank = (int32_t)noise(job_size),
                                 .path = NONE,
                                 .cause_path = NONE};
}

static void add_history(struct rank *rank)
{
    uint32_t count = FEWEST_BINS + (uint32_t)noise(FEWEST_BINS);
    struct bin *bins = open_entries(rank, TABLE_BINS, count);
    struct bin_code *code = open_entries(rank, TABLE_BIN_CODE, count * CODE_PER_BIN);
    uint64_t length = rank->totals[TOTAL_RUN] / count, start = 0;
    for (uint32_t i = 0; i < count; start += bins[i++].duration) {
        uint64_t duration = length - noise(length / 100);
        uint64_t mpi = rank->totals[TOTAL_MPI] / count - noise(length / 100), work = duration - mpi;
        bins[i] = (struct bin){.start = start,
                               .duration = duration,
                               .mpi_time = mpi,
                               .calls = 1500 + noise(100),
                               .bytes_sent = 800 * noise(100000),
                               .bytes_received = 800 * noise(100000),
                               .resident = (200000 + noise(16)) * 4096,
                               .anonymous = (190000 + noise(16)) * 4096,
                               .core_wait = noise(100000),
                               .watched_work = work,
                               .work_core_wait = noise(50000),
                               .work_cpu_time = work - noise(100000),
                               .thread_cpu_time = noise(100000),
                               .paths = INT64_MAX,
                               .mix = mix_of_path(noise(4))};
        for (uint32_t k = 0; k < CODE_PER_BIN; k++)
            *code++ = (struct bin_code){i, some_call(rank, k + noise(2) * CODE_PER_BIN),
                                        20 + noise(4), (work + noise(work / 50)) / (8 + k), NONE};
    }
    bins_sum_outside_mpi(bins, count, open_entries(rank, TABLE_OUTSIDE_MPI, 1));
}

static void add_neighbours(struct rank *rank, uint32_t job_size)
{
    struct predecessor *pairs = open_entries(rank, TABLE_PREDECESSORS, PREDECESSORS_KEPT);
    for (uint32_t i = 0; i < PREDECESSORS_KEPT; i++) {
        uint64_t call = i + noise(8);
        pairs[i] = (struct predecessor){some_call(rank, call + 1), NONE, some_call(rank, call),
                                        NONE, (1000000000 + noise(10000000)) / (i + 1)};
    }
    uint32_t count = job_size < NEIGHBOURS ? job_size : NEIGHBOURS;
    uint32_t first = (uint32_t)rank->id < job_size - count ? (uint32_t)rank->id : job_size - count;
    struct message *messages = open_entries(rank, TABLE_MESSAGES, count);
    for (uint32_t i = 0; i < count; i++)
        messages[i] = (struct message){(int32_t)(first + i), 4000, 800 * noise(1000000)};
}

static void add_placements(struct rank *rank)
{
    uint32_t core = (uint32_t)rank->id % CORES;
    struct cpu_range *ranges = open_entries(rank, TABLE_CPU_SETS, FIRST_THREAD_CPUS + 1);
    for (uint32_t set = 0; set <= FIRST_THREAD_CPUS; set++)
        ranges[set] = set < CPUS_AT_START ? (struct cpu_range){set, 0, CORES - 1}
                                          : (struct cpu_range){set, core, core};
    struct placement *threads = open_entries(rank, TABLE_PLACEMENTS, THREADS);
    for (int32_t i = 0; i < THREADS; i++)
        threads[i] =
            (struct placement){.tid = rank->pid + i,
                               .is_main = i == 0,
                               .cpu_set = FIRST_THREAD_CPUS,
                               .count = 1,
                               .at_once = 1,
                               .cpu_time = (i ? 0 : rank->totals[TOTAL_USEFUL]) + noise(1000000),
                               .core_wait = noise(1000000),
                               .watched = rank->totals[TOTAL_RUN]};
}

static enum status make_rank(const struct synthetic *job, int32_t id, struct profile **profile,
                             struct rank *rank)
{
    enum status status = synthetic_rank(job, id, profile, rank);
    if (status)
        return status;
    noise_state = hash_add(job->seed, (uint64_t)id);
    add_metrics(*profile, rank);
    add_waits(rank, job->job_size);
    add_history(rank);
    add_neighbours(rank, job->job_size);
    add_placements(rank);
    rank->totals[TOTAL_PEAK_RESIDENT] = (200016 + noise(1000)) * 4096;
    /* The rank is summarized again, with its further metrics. Its visits stay. */
    (*profile)->rank_count = (*profile)->finished_count = 0;
    for (uint32_t node = 0; node < (*profile)->node_count; node++)
        (*profile)->nodes[node].ranks_present = 0;
    for (uint32_t metric = 0; metric < (*profile)->metric_count; metric++)
        (*profile)->metrics[metric].ranks = 0;
    return rank_summarize(rank, *profile);
}

struct running {
    const struct synthetic *job;
    struct spooling spooling;
    struct shares shares; /* its size is 0 in a job without */
    struct bytes record;
    struct synthetic_costs *costs;
    double encoding, writing;
};

static double cpu_seconds(void)
{
    return (double)clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) / 1e9;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

/* All ranks number their nodes alike, so their values need no map. */
static enum status put_rank(struct running *running, const struct rank *rank)
{
    uint32_t size = running->shares.size, id = (uint32_t)rank->id;
    double began = cpu_seconds();
    enum status status = rank_encode(rank, &running->record);
    double encoded = cpu_seconds();
    running->encoding = larger(running->encoding, encoded - began);
    if (!status && size && id % size == 0) {
        status = spooling_open_share(&running->spooling, id / size);
        running->writing = 0;
    }
    if (!status)
        status = spooling_put(&running->spooling, running->record.data, running->record.size);
    if (size) {
        struct share own = share_of_rank(rank);
        share_add(&running->shares.each[id / size], &own);
        if (status)
            spooling_close_share(&running->spooling, false);
        else if ((id + 1) % size == 0 || id + 1 == running->job->job_size)
            status = spooling_close_share(&running->spooling, true);
    }
    running->writing += cpu_seconds() - encoded;
    running->costs->writer = larger(running->costs->writer, running->writing);
    return status;
}

/* Visits the ranks in order. `*ready` is when the subtree's profile would be, with a core for each.
 */
static enum status reduce(struct running *running, int32_t first, uint32_t count, bool puts,
                          struct profile **profile, double *ready)
{
    struct rank rank;
    enum status status = make_rank(running->job, first, profile, &rank);
    if (!status && puts)
        status = put_rank(running, &rank);
    rank_clear(&rank);
    *ready = 0;
    for (uint32_t step = 1; !status && step < count; step *= 2) {
        struct profile *part;
        uint32_t left = count - step;
        double arrives;
        status = reduce(running, first + (int32_t)step, left < step ? left : step, puts, &part,
                        &arrives);
        double began = cpu_seconds();
        if (!status)
            status = profile_merge(*profile, part, NULL);
        *ready = larger(*ready, arrives) + cpu_seconds() - began;
        profile_destroy(part);
    }
    return status;
}

/* Without shares the ranks follow the tree in one file, so they are made a second time. */
static enum status put_ranks(struct running *running)
{
    enum status status = STATUS_OK;
    for (int32_t id = 0; !status && (uint32_t)id < running->job->job_size; id++) {
        struct profile *profile;
        status = reduce(running, id, 1, true, &profile, &(double){0});
        profile_destroy(profile);
    }
    return status;
}

enum status synthetic_spool_job(const struct synthetic *job, uint32_t share_size,
                                const char *folder, struct synthetic_costs *costs)
{
    struct running running = {.job = job, .costs = costs};
    *costs = (struct synthetic_costs){0};
    spooling_start(&running.spooling, folder, "synthetic", share_size, true);
    if (share_size)
        shares_start(&running.shares, job->job_size, share_size);
    struct profile *whole;
    enum status status = reduce(&running, 0, job->job_size, share_size, &whole, &costs->merges);
    costs->closing = -cpu_seconds();
    if (!status)
        status = profile_encode_pieces(whole, spooling_put, &running.spooling);
    costs->closing += cpu_seconds();
    if (!status)
        status = share_size ? spooling_put_shares(&running.spooling, &running.shares)
                            : put_ranks(&running);
    costs->closing -= cpu_seconds();
    if (!status)
        status = spooling_commit(&running.spooling);
    costs->closing += cpu_seconds();
    costs->merges += running.encoding;
    spooling_end(&running.spooling);
    bytes_clear(&running.record);
    profile_destroy(whole);
    return status;
}
