/* The ranks form a binomial tree, so a subtree is a run of consecutive ranks. Four streams pass
 * along each edge, whatever goes wrong; a failure only leaves one empty or short.
 *
 *   up    the merged profile of the subtree
 *   down  the plan, and the job's numbers for that profile's nodes and metrics
 *   up    if paths were folded, the subtree's summary: see overflow.h
 *   up    the values of each rank of the subtree, in order: see delivery.c, also for shares
 *
 * No rank talks to more than log2(size) + 1 others, and only rank 0 holds the job's whole tree. A
 * rank holds one tree at a time, and keeps its own values encoded until that is gone. */
#include "reduce/exchange.h"

#include "core/profile/encoding.h"
#include "reduce/delivery.h"
#include "reduce/map.h"
#include "reduce/overflow.h"
#include "reduce/row_choice.h"
#include "reduce/stream.h"

#include <inttypes.h>

struct child {
    bool merged;
    struct profile_map map; /* from its profile to ours */
};

/* What rank 0 decides for all. Holds no pointer. */
struct plan {
    struct row_choice choice;
    bool folded;
    struct overflows overflows;
};

/* What goes up ahead of a subtree's profile. */
struct preface {
    uint64_t affordable; /* the most of any of its ranks */
    uint64_t folded;     /* not 0 if some of its paths were */
};

struct reduction {
    struct family family;
    struct child children[MOST_CHILDREN];

    struct profile *profile; /* of the subtree; null once it has been passed on */
    struct profile *summary; /* likewise */
    struct merge_limits limits;
    struct preface preface;
    struct bytes record;

    struct rank rank;
    struct bytes encoded_rank; /* in place of `rank`, until it is needed */
    struct outline outline;
    bool has_data; /* of this rank */

    bool accepted; /* the subtree's profile is part of the job's */
    struct plan plan;
    struct profile_map map; /* from our profile to the job's; unused on rank 0 */
};

static void drop(struct profile **profile)
{
    profile_destroy(*profile);
    *profile = NULL;
}

/* Rank 0 keeps all of its paths, so its summary is known from the start. */
static enum status set_rank_aside(struct reduction *reduction, const struct rank *rank)
{
    enum status status = rank_encode(rank, &reduction->encoded_rank);
    if (!status)
        status = outline_make(&reduction->outline, reduction->profile);
    if (!status && reduction->family.id == 0)
        status = overflow_summarize(reduction->profile, &reduction->summary);
    return status;
}

/* Takes over the profile and the rank. If memory is short, goes on as a rank without data. */
static void start(struct reduction *reduction, struct profile *profile, struct rank *rank)
{
    reduction->profile = profile;
    reduction->has_data = profile && rank && !set_rank_aside(reduction, rank);
    if (rank)
        rank_clear(rank);
    if (!reduction->has_data) {
        drop(&reduction->profile);
        drop(&reduction->summary);
        reduction->profile = profile_create();
    }
    if (reduction->profile && reduction->profile->job_size < (uint32_t)reduction->family.size)
        reduction->profile->job_size = (uint32_t)reduction->family.size;
}

static enum status restore_rank(struct reduction *reduction)
{
    struct bytes *encoded = &reduction->encoded_rank;
    if (!encoded->data)
        return STATUS_OK;
    struct profile shape = *reduction->outline.metrics;
    shape.node_count = reduction->outline.node_count;
    enum status status = rank_decode(encoded->data, encoded->size, &shape, &reduction->rank);
    bytes_clear(encoded);
    return status;
}

/* Merges the rest of a stream. If that fails half way, `*into` is spoilt, and goes. */
static bool merge_stream(struct reduction *reduction, struct inlet *inlet, struct profile **into,
                         struct merge_limits limits, struct profile_map *map)
{
    struct bytes *piece = &reduction->record;
    struct merger *merger =
        *into && inlet_read_record(inlet, piece) ? merger_create(*into, limits) : NULL;
    if (!merger)
        return false;
    enum status status;
    do
        status = merger_take(merger, piece->data, piece->size);
    while (!status && inlet_read_record(inlet, piece));
    bool folded = false;
    if (!status)
        status = merger_finish(merger, map, &folded);
    reduction->preface.folded |= folded;
    merger_destroy(merger);
    if (status)
        drop(into);
    return !status;
}

static void merge_child(struct reduction *reduction, int index)
{
    struct child *child = &reduction->children[index];
    struct inlet inlet = inlet_open(reduction->family.comm, reduction->family.children[index]);
    struct preface *ours = &reduction->preface, theirs;
    if (inlet_read(&inlet, &theirs, sizeof theirs)) {
        if (theirs.affordable > ours->affordable)
            ours->affordable = theirs.affordable;
        struct merge_limits most = reduction->limits;
        most.nodes = ours->affordable < most.nodes ? ours->affordable : most.nodes;
        child->merged = merge_stream(reduction, &inlet, &reduction->profile, most, &child->map);
        ours->folded |= child->merged && theirs.folded;
    }
    inlet_close(&inlet, NULL);
}

static enum status send_piece(void *outlet, const void *data, size_t size)
{
    outlet_write_record(outlet, data, size);
    return STATUS_OK;
}

static void send_profile(struct reduction *reduction)
{
    const struct profile *profile = reduction->profile;
    struct outlet outlet = outlet_open(reduction->family.comm, reduction->family.parent);
    if (profile &&
        !profile_map_create(&reduction->map, profile->node_count, profile->metric_count)) {
        outlet_write(&outlet, &reduction->preface, sizeof reduction->preface);
        profile_encode_pieces(profile, send_piece, &outlet);
    }
    outlet_close(&outlet);
}

static void receive_numbers(struct reduction *reduction)
{
    const struct profile_map *map = &reduction->map;
    struct inlet inlet = inlet_open(reduction->family.comm, reduction->family.parent);
    reduction->accepted = inlet_read(&inlet, &reduction->plan, sizeof reduction->plan) &&
                          inlet_read(&inlet, map->nodes, map->node_count * sizeof(uint32_t)) &&
                          inlet_read(&inlet, map->metrics, map->metric_count * sizeof(uint32_t));
    inlet_close(&inlet, NULL);
}

/* A null `onward` changes no number. */
static void write_numbers(struct outlet *outlet, uint32_t *numbers, uint32_t count,
                          const uint32_t *onward)
{
    for (uint32_t i = 0; onward && i < count; i++)
        numbers[i] = numbers[i] == NONE ? NONE : onward[numbers[i]];
    outlet_write(outlet, numbers, count * sizeof *numbers);
}

/* The largest subtree goes first, because it has the longest way to go. */
static void send_numbers(struct reduction *reduction)
{
    for (int i = reduction->family.child_count - 1; i >= 0; i--) {
        struct child *child = &reduction->children[i];
        struct profile_map *map = &child->map;
        struct outlet outlet = outlet_open(reduction->family.comm, reduction->family.children[i]);
        if (reduction->accepted && child->merged) {
            if (reduction->family.id == 0 && reduction->plan.folded)
                overflow_mark_rests(map, reduction->profile);
            outlet_write(&outlet, &reduction->plan, sizeof reduction->plan);
            write_numbers(&outlet, map->nodes, map->node_count, reduction->map.nodes);
            write_numbers(&outlet, map->metrics, map->metric_count, reduction->map.metrics);
        }
        outlet_close(&outlet);
        profile_map_clear(map);
    }
}

/* Merging kept the numbers of our own nodes, so the subtree's map is the rank's too. */
static void fold_own_rank(struct reduction *reduction)
{
    if (restore_rank(reduction) ||
        overflow_fold_rank(&reduction->rank, &reduction->outline, &reduction->map,
                           &reduction->plan.overflows, &reduction->summary)) {
        reduction->has_data = false;
        drop(&reduction->summary);
    }
}

/* A summary that lacks a rank shows it in its count of ranks. */
static void merge_summaries(struct reduction *reduction)
{
    if (!reduction->summary && reduction->accepted && reduction->plan.folded)
        reduction->summary = profile_create();
    for (int i = 0; i < reduction->family.child_count; i++) {
        struct inlet inlet = inlet_open(reduction->family.comm, reduction->family.children[i]);
        merge_stream(reduction, &inlet, &reduction->summary, NO_MERGE_LIMITS, NULL);
        inlet_close(&inlet, NULL);
    }
}

static void send_summary(struct reduction *reduction)
{
    struct outlet outlet = outlet_open(reduction->family.comm, reduction->family.parent);
    if (reduction->summary)
        profile_encode_pieces(reduction->summary, send_piece, &outlet);
    outlet_close(&outlet);
}

static enum status encode_own_rank(struct reduction *reduction, struct delivery *delivery)
{
    struct rank *rank = &reduction->rank;
    enum status status = restore_rank(reduction);
    if (!row_choice_keeps(&reduction->plan.choice, rank->id))
        rank_drop_rows(rank);
    if (!status && reduction->family.id)
        status = rank_renumber(rank, &reduction->map, NULL);
    if (!status)
        status = rank_encode(rank, &reduction->record);
    if (!status)
        delivery->own = share_of_rank(rank);
    rank_clear(rank);
    return status;
}

static void run_branch(struct reduction *reduction, struct delivery *delivery)
{
    send_profile(reduction);
    drop(&reduction->profile);
    receive_numbers(reduction);
    send_numbers(reduction);
    if (reduction->accepted && reduction->plan.folded && reduction->has_data)
        fold_own_rank(reduction);
    merge_summaries(reduction);
    send_summary(reduction);
    if (reduction->accepted && reduction->has_data)
        encode_own_rank(reduction, delivery);
    delivery_send(delivery);
}

static enum status make_plan(struct reduction *reduction, const struct settings *settings)
{
    if (!reduction->profile)
        return status_no_memory();
    if (!reduction->profile->rank_count)
        return status_fail(STATUS_SYSTEM, "no rank could hand over its data");
    reduction->plan.folded = reduction->preface.folded;
    reduction->plan.overflows = overflows_of(reduction->profile);
    return row_choice_make(&reduction->plan.choice, reduction->profile, settings);
}

static enum status fail_for_missing(const struct reduction *reduction, uint32_t saved)
{
    return status_fail(STATUS_SYSTEM, "only %" PRIu32 " of %d ranks could hand over their data",
                       saved, reduction->family.size);
}

static enum status settle_overflows(struct reduction *reduction)
{
    const struct profile *summary = reduction->summary;
    if (!summary || !reduction->profile)
        return status_no_memory();
    if (summary->rank_count != reduction->profile->rank_count)
        return fail_for_missing(reduction, summary->rank_count);
    return overflow_settle(reduction->profile, summary);
}

static enum status run_root(struct reduction *reduction, const struct settings *settings,
                            struct delivery *delivery)
{
    const struct exchange_sink *sink = delivery->sink;
    uint32_t merged = reduction->profile ? reduction->profile->rank_count : 0, saved = 0;
    enum status status = make_plan(reduction, settings);
    reduction->accepted = !status;
    send_numbers(reduction);
    merge_summaries(reduction);
    if (!status && reduction->plan.folded)
        status = settle_overflows(reduction);
    if (!status)
        status = profile_encode_pieces(reduction->profile, sink->put_profile, sink->context);
    drop(&reduction->profile);
    if (!status && reduction->has_data)
        status = encode_own_rank(reduction, delivery);
    status = delivery_receive(delivery, status, &saved);
    /* Statistics that include a rank whose values are missing would contradict the rows. */
    if (!status && saved == merged)
        status = sink->commit(sink->context);
    if (!status && saved != (uint32_t)reduction->family.size)
        status = fail_for_missing(reduction, saved);
    return status;
}

bool exchange_broadcast(MPI_Comm comm, void *data, int size)
{
    MPI_Request request;
    int started = pmpi.Ibcast(data, size, MPI_BYTE, 0, comm, &request);
    return request_finish(started, &request, MPI_STATUS_IGNORE);
}

static enum status share_outcome(const struct reduction *reduction, enum status status)
{
    enum status outcome = status;
    bool shared = exchange_broadcast(reduction->family.comm, &outcome, sizeof outcome);
    if (reduction->family.id == 0 || (shared && outcome == STATUS_OK))
        return status;
    return status_fail(STATUS_SYSTEM, "rank 0 could not save the data of all ranks");
}

enum status exchange_reduce(MPI_Comm comm, struct profile *profile, struct rank *rank,
                            const struct settings *settings, uint64_t affordable,
                            const struct exchange_sink *sink)
{
    struct reduction reduction = {.family = family_of(comm),
                                  .limits = {settings->max_nodes, settings->max_paths},
                                  .preface.affordable = affordable};
    struct delivery delivery = {
        .family = &reduction.family, .sink = sink, .record = &reduction.record};
    start(&reduction, profile, rank);

    for (int i = 0; i < reduction.family.child_count; i++)
        merge_child(&reduction, i);
    enum status status = STATUS_OK;
    if (reduction.family.id == 0)
        status = run_root(&reduction, settings, &delivery);
    else
        run_branch(&reduction, &delivery);

    drop(&reduction.summary);
    rank_clear(&reduction.rank);
    outline_clear(&reduction.outline);
    bytes_clear(&reduction.encoded_rank);
    bytes_clear(&reduction.record);
    profile_map_clear(&reduction.map);
    return share_outcome(&reduction, status);
}

void exchange_meet(MPI_Comm comm)
{
    MPI_Request request;
    request_finish(pmpi.Ibarrier(comm, &request), &request, MPI_STATUS_IGNORE);
}
