/* A seat is a CPU, or in the second pass a core. */
#include "tools/analysis/crowds.h"

#include <stdlib.h>

/* Hardware threads of a core slow each other only while both work, which takes this share of the
 * run to be sure of. */
static const double least_work_beside = 0.5;

/* An entry of `placements` with busy threads. */
struct worker {
    const struct rank *rank;
    const struct placement *placement;
    struct cpu_mask seats;
    uint32_t threads, seat_count;
};

struct seating {
    const struct job_host *host;
    const struct rank *topology; /* null while seats are CPUs */
    double main_delay;
    GArray *workers; /* those with the fewest seats first */
    uint32_t spare, unseated;
};

static const struct worker *worker_at(const struct seating *seating, unsigned index)
{
    return &g_array_index(seating->workers, struct worker, index);
}

/* The kernel counts on in a pause. */
static double within_run(const struct rank *rank, const struct placement *placement, uint64_t time)
{
    return (double)time *
           MIN((double)rank->totals[TOTAL_RUN] / MAX((double)placement->watched, 1), 1);
}

static double useful_share(const struct rank *rank)
{
    return (double)rank->totals[TOTAL_USEFUL] / MAX((double)rank->totals[TOTAL_RUN], 1);
}

/* Of one of its threads. A main thread that spins in MPI does no work. */
static double work_of(const struct worker *worker)
{
    double time = within_run(worker->rank, worker->placement, worker->placement->cpu_time);
    return worker->placement->is_main ? MIN(time, (double)worker->rank->totals[TOTAL_USEFUL])
                                      : time / worker->threads;
}

static double delay_of(const struct seating *seating, const struct worker *worker)
{
    const struct rank *rank = worker->rank;
    double wait = within_run(rank, worker->placement, worker->placement->core_wait);
    if (!worker->placement->is_main)
        return wait / worker->threads;
    return rank->finished ? MIN(wait, seating->main_delay) : wait * useful_share(rank);
}

static int by_seats(const void *left, const void *right)
{
    const struct worker *a = left, *b = right;
    return a->seat_count != b->seat_count ? COMPARE(a->seat_count, b->seat_count)
                                          : memcmp(&a->seats, &b->seats, sizeof a->seats);
}

static struct cpu_mask as_seats(const struct seating *seating, struct cpu_mask cpus)
{
    return seating->topology ? cores_of(&cpus, seating->topology) : cpus;
}

static void list_workers(struct seating *seating)
{
    for (unsigned i = 0; i < seating->host->ranks->len; i++) {
        const struct rank *rank = host_rank(seating->host, i);
        for (uint32_t k = 0; k < rank->placement_count; k++) {
            struct worker worker = {rank, &rank->placements[k],
                                    .threads = placement_busy_threads(rank, &rank->placements[k])};
            if (!worker.threads)
                continue;
            worker.seats = as_seats(seating, rank_cpus(rank, worker.placement->cpu_set));
            worker.seat_count = cpu_mask_count(&worker.seats);
            if (worker.seat_count)
                g_array_append_val(seating->workers, worker);
        }
    }
    g_array_sort(seating->workers, by_seats);
}

/* This seats as many as can be, if any two sets are apart or one holds the other. */
static void take_seats(struct seating *seating)
{
    struct cpu_mask taken = {0}, all = as_seats(seating, host_cpus(seating->host));
    for (unsigned i = 0; i < seating->workers->len; i++) {
        const struct worker *worker = worker_at(seating, i);
        uint32_t left = worker->threads;
        for (uint32_t seat = 0; left && (seat = cpu_mask_next(&worker->seats, seat)) < CPU_LIMIT;
             seat++) {
            left -= !cpu_mask_has(&taken, seat);
            cpu_mask_add(&taken, seat);
        }
        seating->unseated += left;
    }
    seating->spare = cpu_mask_count(&all) - cpu_mask_count(&taken);
}

static bool is_member(const struct seating *seating, const struct worker *worker,
                      const struct cpu_mask *seats)
{
    if (!cpu_mask_is_within(&worker->seats, seats))
        return false;
    return !seating->topology ||
           work_of(worker) >= least_work_beside * (double)worker->rank->totals[TOTAL_RUN];
}

/* The threads that have no other seats than these. */
static struct crowd weigh(const struct seating *seating, const struct worker *first)
{
    struct crowd crowd = {.host = seating->host,
                          .of_cores = seating->topology != NULL,
                          .room = first->seat_count,
                          .spare = seating->spare};
    double all_time = 0, most_time = 0, most = 0, all_work = 0;
    for (unsigned i = 0; i < seating->workers->len; i++) {
        const struct worker *worker = worker_at(seating, i);
        if (!is_member(seating, worker, &first->seats))
            continue;
        double time = within_run(worker->rank, worker->placement, worker->placement->cpu_time);
        double cost = crowd.of_cores ? work_of(worker) : delay_of(seating, worker);
        crowd.threads += worker->threads;
        all_time += time;
        all_work += work_of(worker) * worker->threads;
        most_time = MAX(most_time, time / worker->threads);
        if (cost > most) {
            most = cost;
            crowd.rank = worker->rank;
        }
    }
    if (crowd.threads <= crowd.room || !crowd.rank)
        return crowd;
    double room = crowd.room, excess = crowd.threads - room;
    double more = excess * MIN((double)seating->spare / seating->unseated, 1);
    /* Other programs make a thread wait too, but the crowd only for as long as it ran. */
    crowd.delay = crowd.of_cores ? all_work / crowd.threads * excess / crowd.threads
                                 : MIN(most, (all_time - most_time) / room);
    crowd.gain = crowd.delay * (more / (room + more)) / (excess / crowd.threads);
    return crowd;
}

static int by_number(const void *left, const void *right)
{
    return COMPARE(*(const int32_t *)left, *(const int32_t *)right);
}

static void list_members(struct crowd *crowd, const struct seating *seating,
                         const struct cpu_mask *seats)
{
    crowd->ranks = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (unsigned i = 0; i < seating->workers->len; i++) {
        const struct worker *worker = worker_at(seating, i);
        if (!is_member(seating, worker, seats))
            continue;
        struct cpu_mask cpus = rank_cpus(worker->rank, worker->placement->cpu_set);
        cpu_mask_join(&crowd->cpus, &cpus);
        if (crowd->ranks->len && bsearch(&worker->rank->id, crowd->ranks->data, crowd->ranks->len,
                                         sizeof(int32_t), by_number))
            continue;
        g_array_append_val(crowd->ranks, worker->rank->id);
        g_array_sort(crowd->ranks, by_number);
    }
}

static struct crowd find_worst(const struct job_host *host, const struct rank *topology,
                               double main_delay)
{
    g_autoptr(GArray) workers = g_array_new(FALSE, FALSE, sizeof(struct worker));
    struct seating seating = {host, topology, main_delay, .workers = workers};
    list_workers(&seating);
    take_seats(&seating);
    struct crowd worst = {0};
    const struct worker *of_worst = NULL;
    for (unsigned i = 0; seating.spare && seating.unseated && i < workers->len; i++) {
        const struct worker *first = worker_at(&seating, i);
        if (i && by_seats(first - 1, first) == 0)
            continue;
        struct crowd crowd = weigh(&seating, first);
        if (crowd.gain > worst.gain ||
            (of_worst && crowd.gain == worst.gain && crowd.rank->id < worst.rank->id)) {
            worst = crowd;
            of_worst = first;
        }
    }
    if (of_worst)
        list_members(&worst, &seating, &of_worst->seats);
    return worst;
}

struct crowd crowd_find(const struct job_host *host, double main_delay)
{
    struct crowd of_cpus = find_worst(host, NULL, main_delay), of_cores = {0};
    if (host_topology(host))
        of_cores = find_worst(host, host_topology(host), main_delay);
    /* Threads on one CPU are on one core too. */
    bool is_of_cores =
        of_cores.gain > of_cpus.gain && of_cores.threads <= cpu_mask_count(&of_cores.cpus);
    crowd_clear(is_of_cores ? &of_cpus : &of_cores);
    return is_of_cores ? of_cores : of_cpus;
}

void crowd_clear(struct crowd *crowd)
{
    g_clear_pointer(&crowd->ranks, g_array_unref);
    crowd->gain = 0;
}
