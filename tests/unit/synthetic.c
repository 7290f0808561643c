#include "tests/unit/synthetic.h"

#include "core/array.h"
#include "core/profile/accumulate.h"
#include "core/profile/encoding.h"
#include "io/spool/spool.h"
#include "reduce/merge.h"
#include "reduce/row_choice.h"
#include "tests/unit/synthetic_model.h"

#include <math.h>
#include <stdlib.h>

struct making {
    const struct synthetic *job;
    struct profile *profile;
    struct rank *rank;
    uint32_t *nodes; /* by path: its node plus one, or 0 */
    uint32_t metrics[MODEL_METRICS];
};

static bool add_notes(struct making *making)
{
    int32_t id = making->rank->id;
    char path[MODEL_TEXT_SIZE];
    struct fact program = {.scope = FACT_RUN, .key = "program", .text = "synthetic", .rank = id};
    struct fact origin = {.scope = FACT_PROGRAM,
                          .key = "origin",
                          .type = FACT_INTEGER,
                          .number.integer = -id,
                          .rank = id};
    struct warning odd = {.text = MODEL_WARNING, .rank_count = 1, .ranks = {id}};
    return profile_add_module(making->profile, model_module_path(making->job, id, path),
                              MODEL_BUILD_ID) != NONE &&
           !profile_set_fact(making->profile, &program) &&
           !profile_set_fact(making->profile, &origin) &&
           !(making->job->ragged && id % 2 && profile_add_warning(making->profile, &odd));
}

static bool add_metrics(struct making *making)
{
    int32_t id = making->rank->id;
    for (uint32_t metric = 0; metric < MODEL_METRICS; metric++)
        making->metrics[metric] = metric < BUILT_IN_METRICS ? metric : NONE;
    for (int32_t turn = 0; turn < 2; turn++) {
        uint32_t metric = (id + turn) % 2 ? MODEL_CYCLES : MODEL_ITEMS;
        if (!model_has_metric(making->job, id, metric))
            continue;
        making->metrics[metric] = profile_add_metric(
            making->profile, metric_of_role(metric == MODEL_CYCLES ? ROLE_HARDWARE : ROLE_OTHER,
                                            model_metric_name(metric)));
        if (making->metrics[metric] == NONE)
            return false;
    }
    struct rank *rank = making->rank;
    rank->column_count = making->profile->metric_count;
    rank->columns = array_create(rank->column_count, sizeof *rank->columns);
    for (uint32_t i = 0; rank->columns && i < rank->column_count; i++)
        rank->columns[i].measured = true;
    return rank->columns != NULL;
}

static bool add_row(struct making *making, uint32_t path, uint32_t node)
{
    struct rank *rank = making->rank;
    struct model_row row = model_row(making->job, rank->id, path);
    struct visits visits = model_visits(&row);
    if (!profile_set_visits(making->profile, node, visits))
        return false;
    rank->rows[rank->row_count++] =
        (struct row){node, visits.min, visits.max, (uint64_t)llround(visits_deviation(visits))};
    for (uint32_t metric = 0; metric < MODEL_METRICS; metric++) {
        if (!row.values[metric])
            continue;
        uint64_t **values = &rank->columns[making->metrics[metric]].values;
        *values = *values ? *values : array_create(making->job->paths, sizeof **values);
        if (!*values)
            return false;
        (*values)[node] = row.values[metric];
    }
    if (!row.values[METRIC_BYTES_SENT])
        return true;
    uint64_t *sizes = profile_open_sizes(making->profile, node);
    if (sizes)
        sizes[row.size_class] = visits.count;
    return sizes != NULL;
}

static bool add_path(struct making *making, uint32_t path)
{
    if (making->nodes[path])
        return true;
    char name[MODEL_TEXT_SIZE];
    struct node identity = model_node(making->job, path, name);
    uint32_t parent = model_parent(making->job, path);
    if (parent != NONE && !add_path(making, parent))
        return false;
    identity.parent = parent == NONE ? NONE : making->nodes[parent] - 1;
    struct site site = model_site(path, 0);
    if (identity.kind == NODE_MPI) {
        identity.site = profile_add_site(making->profile, &site);
        if (identity.site == NONE)
            return false;
    }
    uint32_t node = profile_add_node(making->profile, &identity);
    making->nodes[path] = node + 1;
    return node != NONE && add_row(making, path, node);
}

static bool make_rank(struct making *making, int32_t id)
{
    const struct synthetic *job = making->job;
    struct rank *rank = making->rank;
    struct message *messages = array_create(MODEL_MESSAGES, sizeof *messages);
    if (!messages)
        return false;
    *rank = model_rank(job, id, messages);
    rank->has_rows = true;
    rank->rows = array_create(job->paths, sizeof *rank->rows);
    rank->positions = array_create(1, sizeof *rank->positions);
    if (!rank->rows || !rank->positions || !add_notes(making) || !add_metrics(making))
        return false;
    for (uint32_t i = 0; i < job->paths; i++) {
        uint32_t path = job->ragged ? (job->paths - i + 7 * (uint32_t)id) % job->paths : i;
        if (model_reaches(job, id, path) && !add_path(making, path))
            return false;
    }
    rank->positions[0] = (struct position){.node = making->nodes[MODEL_OPEN_PATH] - 1,
                                           .peer = PEER_ANY,
                                           .tag = id,
                                           .nanoseconds = 9,
                                           .path = NONE};
    rank->position_count = !rank->finished;
    making->profile->job_size = job->job_size;
    return !rank_summarize(rank, making->profile);
}

enum status synthetic_rank(const struct synthetic *job, int32_t id, struct profile **profile,
                           struct rank *rank)
{
    struct making making = {.job = job,
                            .profile = profile_create(),
                            .rank = rank,
                            .nodes = array_create(job->paths, sizeof *making.nodes)};
    *rank = (struct rank){0};
    bool made = making.profile && making.nodes && make_rank(&making, id);
    free(making.nodes);
    *profile = made ? making.profile : NULL;
    if (made)
        return STATUS_OK;
    profile_destroy(making.profile);
    rank_clear(rank);
    return status_no_memory();
}

enum status synthetic_merge(const struct synthetic *job, int32_t first, uint32_t count,
                            struct profile **profile)
{
    struct rank rank;
    enum status status = synthetic_rank(job, first, profile, &rank);
    rank_clear(&rank);
    for (uint32_t step = 1; !status && step < count; step *= 2) {
        struct profile *part;
        uint32_t left = count - step;
        status = synthetic_merge(job, first + (int32_t)step, left < step ? left : step, &part);
        if (!status)
            status = profile_merge(*profile, part, NULL);
        profile_destroy(part);
    }
    if (status) {
        profile_destroy(*profile);
        *profile = NULL;
    }
    return status;
}

/* Merging the rank once more gives its map. That spoils the statistics of `whole`. */
static enum status encode_rank(const struct synthetic *job, int32_t id, bool keep_rows,
                               struct profile *whole, struct bytes *bytes)
{
    struct profile *own;
    struct rank rank;
    struct profile_map map = {0};
    enum status status = synthetic_rank(job, id, &own, &rank);
    if (!keep_rows)
        rank_drop_rows(&rank);
    if (!status)
        status = profile_merge(whole, own, &map);
    if (!status)
        status = rank_renumber(&rank, &map, whole);
    if (!status)
        status = rank_encode(&rank, bytes);
    profile_map_clear(&map);
    profile_destroy(own);
    rank_clear(&rank);
    return status;
}

static enum status fill_spool(const struct synthetic *job, struct profile *whole, uint64_t max_rows,
                              struct spool_writer *writer)
{
    struct bytes bytes = {0};
    struct row_choice choice;
    enum status status = row_choice_make(&choice, whole, &(struct settings){.max_rows = max_rows});
    if (!status)
        status = profile_encode_pieces(whole, spool_put, writer);
    for (int32_t id = 0; !status && (uint32_t)id < job->job_size; id++) {
        status = encode_rank(job, id, row_choice_keeps(&choice, id), whole, &bytes);
        if (!status)
            status = spool_put(writer, bytes.data, bytes.size);
    }
    bytes_clear(&bytes);
    return status ? status : spool_commit(writer);
}

enum status synthetic_write_spool(const struct synthetic *job, uint64_t max_rows, const char *path)
{
    struct profile *whole;
    struct spool_writer *writer = NULL;
    enum status status = synthetic_merge(job, 0, job->job_size, &whole);
    if (!status)
        status = spool_create(path, false, &writer);
    if (!status)
        status = fill_spool(job, whole, max_rows, writer);
    spool_writer_destroy(writer);
    profile_destroy(whole);
    return status;
}
