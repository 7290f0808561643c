/* The ranks form a binomial tree, so a subtree is a run of consecutive ranks. Three streams pass
 * along each edge, whatever goes wrong; a failure only leaves one empty.
 *
 *   up    the merged profile of the subtree
 *   down  which ranks keep rows, and the job's numbers for that profile's nodes and metrics
 *   up    the values of each rank of the subtree, in order
 *
 * No rank talks to more than log2(size) + 1 others, and only rank 0 holds the job's whole tree. */
#include "reduce/exchange.h"

#include "core/profile/encoding.h"
#include "reduce/map.h"
#include "reduce/row_choice.h"
#include "reduce/stream.h"

#include <inttypes.h>

enum { MOST_CHILDREN = 31 };

struct child {
    int id;
    bool merged;
    struct profile_map map; /* from its profile to ours */
};

struct reduction {
    MPI_Comm comm;
    int id, size, parent;
    struct child children[MOST_CHILDREN];
    int child_count;

    struct profile *profile; /* of the subtree; null once it has been passed on */
    struct rank *rank;
    struct bytes record;

    bool accepted;          /* the subtree's profile is part of the job's */
    struct profile_map map; /* from our profile to the job's; unused on rank 0 */
    struct row_choice choice;
};

static void find_relatives(struct reduction *reduction)
{
    int id = reduction->id;
    reduction->parent = id & (id - 1);
    for (int64_t step = 1; !(id & step) && id + step < reduction->size; step *= 2)
        reduction->children[reduction->child_count++].id = (int)(id + step);
}

static void merge_child(struct reduction *reduction, struct child *child)
{
    struct bytes *record = &reduction->record;
    struct inlet inlet = inlet_open(reduction->comm, child->id);
    bool received = reduction->profile && inlet_read_record(&inlet, record);
    inlet_close(&inlet, NULL);
    struct profile *part = NULL;
    child->merged = received && !profile_decode(record->data, record->size, &part) &&
                    !profile_merge(reduction->profile, part, &child->map);
    profile_destroy(part);
}

static void send_profile(struct reduction *reduction)
{
    const struct profile *profile = reduction->profile;
    struct outlet outlet = outlet_open(reduction->comm, reduction->parent);
    if (profile &&
        !profile_map_create(&reduction->map, profile->node_count, profile->metric_count) &&
        !profile_encode(profile, &reduction->record))
        outlet_write_record(&outlet, &reduction->record);
    outlet_close(&outlet);
}

static void receive_numbers(struct reduction *reduction)
{
    const struct profile_map *map = &reduction->map;
    struct inlet inlet = inlet_open(reduction->comm, reduction->parent);
    reduction->accepted = inlet_read(&inlet, &reduction->choice, sizeof reduction->choice) &&
                          inlet_read(&inlet, map->nodes, map->node_count * sizeof(uint32_t)) &&
                          inlet_read(&inlet, map->metrics, map->metric_count * sizeof(uint32_t));
    inlet_close(&inlet, NULL);
}

/* A null `onward` changes no number. */
static void write_numbers(struct outlet *outlet, uint32_t *numbers, uint32_t count,
                          const uint32_t *onward)
{
    for (uint32_t i = 0; onward && i < count; i++)
        numbers[i] = onward[numbers[i]];
    outlet_write(outlet, numbers, count * sizeof *numbers);
}

/* The largest subtree goes first, because it has the longest way to go. */
static void send_numbers(struct reduction *reduction)
{
    for (int i = reduction->child_count - 1; i >= 0; i--) {
        struct child *child = &reduction->children[i];
        struct profile_map *map = &child->map;
        struct outlet outlet = outlet_open(reduction->comm, child->id);
        if (reduction->accepted && child->merged) {
            outlet_write(&outlet, &reduction->choice, sizeof reduction->choice);
            write_numbers(&outlet, map->nodes, map->node_count, reduction->map.nodes);
            write_numbers(&outlet, map->metrics, map->metric_count, reduction->map.metrics);
        }
        outlet_close(&outlet);
        profile_map_clear(map);
    }
}

/* Merging kept the numbers of our own nodes, so the subtree's map is the rank's too. */
static enum status encode_own_rank(struct reduction *reduction)
{
    struct rank *rank = reduction->rank;
    if (!row_choice_keeps(&reduction->choice, rank->id))
        rank_drop_rows(rank);
    enum status status = reduction->id ? rank_renumber(rank, &reduction->map, NULL) : STATUS_OK;
    return status ? status : rank_encode(rank, &reduction->record);
}

static void send_ranks(struct reduction *reduction)
{
    struct outlet outlet = outlet_open(reduction->comm, reduction->parent);
    if (reduction->accepted && reduction->rank && !encode_own_rank(reduction))
        outlet_write_record(&outlet, &reduction->record);
    for (int i = 0; i < reduction->child_count; i++) {
        struct inlet inlet = inlet_open(reduction->comm, reduction->children[i].id);
        inlet_close(&inlet, &outlet);
    }
    outlet_close(&outlet);
}

static void drop_profile(struct reduction *reduction)
{
    profile_destroy(reduction->profile);
    reduction->profile = NULL;
}

static void run_branch(struct reduction *reduction)
{
    send_profile(reduction);
    drop_profile(reduction);
    receive_numbers(reduction);
    send_numbers(reduction);
    send_ranks(reduction);
}

static enum status save_profile(struct reduction *reduction, const struct settings *settings,
                                const struct exchange_sink *sink)
{
    struct bytes *record = &reduction->record;
    if (!reduction->profile)
        return status_no_memory();
    if (!reduction->profile->rank_count)
        return status_fail(STATUS_SYSTEM, "no rank could hand over its data");
    enum status status = row_choice_make(&reduction->choice, reduction->profile, settings);
    if (!status)
        status = profile_encode(reduction->profile, record);
    return status ? status : sink->put_profile(sink->context, record->data, record->size);
}

/* Goes on from `status`, and receives all there is even after a failure. */
static enum status save_ranks(struct reduction *reduction, const struct exchange_sink *sink,
                              enum status status, uint32_t *saved)
{
    struct bytes *record = &reduction->record;
    if (!status && reduction->rank) {
        status = encode_own_rank(reduction);
        status = status ? status : sink->put_rank(sink->context, record->data, record->size);
        ++*saved;
    }
    for (int i = 0; i < reduction->child_count; i++) {
        struct inlet inlet = inlet_open(reduction->comm, reduction->children[i].id);
        for (; !status && inlet_read_record(&inlet, record); ++*saved)
            status = sink->put_rank(sink->context, record->data, record->size);
        if (!status && record->failed)
            status = status_no_memory();
        inlet_close(&inlet, NULL);
    }
    return status;
}

static enum status fail_for_missing(const struct reduction *reduction, uint32_t saved)
{
    return status_fail(STATUS_SYSTEM, "only %" PRIu32 " of %d ranks could hand over their data",
                       saved, reduction->size);
}

static enum status run_root(struct reduction *reduction, const struct settings *settings,
                            const struct exchange_sink *sink)
{
    uint32_t merged = reduction->profile ? reduction->profile->rank_count : 0, saved = 0;
    enum status status = save_profile(reduction, settings, sink);
    reduction->accepted = !status;
    send_numbers(reduction);
    drop_profile(reduction);
    status = save_ranks(reduction, sink, status, &saved);
    /* Statistics that include a rank whose values are missing would contradict the rows. */
    if (!status && saved == merged)
        status = sink->commit(sink->context);
    if (!status && saved != (uint32_t)reduction->size)
        status = fail_for_missing(reduction, saved);
    return status;
}

static enum status share_outcome(const struct reduction *reduction, enum status status)
{
    int outcome = (int)status;
    MPI_Request request;
    int started = PMPI_Ibcast(&outcome, 1, MPI_INT, 0, reduction->comm, &request);
    bool shared = request_finish(started, &request, MPI_STATUS_IGNORE);
    if (reduction->id == 0 || (shared && outcome == STATUS_OK))
        return status;
    return status_fail(STATUS_SYSTEM, "rank 0 could not save the data of all ranks");
}

enum status exchange_reduce(MPI_Comm comm, struct profile *profile, struct rank *rank,
                            const struct settings *settings, const struct exchange_sink *sink)
{
    struct reduction reduction = {
        .comm = comm, .profile = profile ? profile : profile_create(), .rank = rank};
    PMPI_Comm_rank(comm, &reduction.id);
    PMPI_Comm_size(comm, &reduction.size);
    find_relatives(&reduction);
    if (reduction.profile && reduction.profile->job_size < (uint32_t)reduction.size)
        reduction.profile->job_size = (uint32_t)reduction.size;

    for (int i = 0; i < reduction.child_count; i++)
        merge_child(&reduction, &reduction.children[i]);
    enum status status = STATUS_OK;
    if (reduction.id == 0)
        status = run_root(&reduction, settings, sink);
    else
        run_branch(&reduction);

    if (rank)
        rank_clear(rank);
    bytes_clear(&reduction.record);
    profile_map_clear(&reduction.map);
    return share_outcome(&reduction, status);
}
