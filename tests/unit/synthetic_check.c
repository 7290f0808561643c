/* Works out each statistic from the model directly, in two passes, and compares. */
#include "tests/unit/synthetic_model.h"

#include <math.h>

enum { MOST_RANKS = 64 };

/* The lowest of `ranks` above `id`, or -1. */
static int32_t after(uint64_t ranks, int32_t id)
{
    uint64_t above = id + 1 < MOST_RANKS ? ranks >> (id + 1) : 0;
    return above ? id + 1 + __builtin_ctzll(above) : -1;
}

static uint32_t count_of(uint64_t ranks)
{
    return (uint32_t)__builtin_popcountll(ranks);
}

static bool is_near(double value, long double expected)
{
    return fabsl(value - expected) <= 1e-9L * (expected + 1);
}

static bool spread_is_of(struct spread spread, const uint64_t values[MOST_RANKS], uint64_t ranks)
{
    int32_t low = __builtin_ctzll(ranks), high = low;
    uint128 sum = 0;
    for (int32_t id = -1; (id = after(ranks, id)) >= 0;) {
        sum += values[id];
        low = values[id] < values[low] ? id : low;
        high = values[id] > values[high] ? id : high;
    }
    /* From the minimum, because a long double has no bits to spare for a huge mean. */
    long double mean =
        (long double)(sum - (uint128)values[low] * count_of(ranks)) / count_of(ranks);
    long double squares = 0;
    for (int32_t id = -1; (id = after(ranks, id)) >= 0;)
        squares += powl((long double)(values[id] - values[low]) - mean, 2);
    return spread.sum == sum && spread.min == values[low] && spread.max == values[high] &&
           spread.min_rank == low && spread.max_rank == high && is_near(spread.squares, squares);
}

static uint32_t find_path(const struct synthetic *job, const struct profile *profile, uint32_t path)
{
    char name[MODEL_TEXT_SIZE];
    struct node identity = model_node(job, path, name);
    uint32_t parent = model_parent(job, path);
    identity.parent = parent == NONE ? NONE : find_path(job, profile, parent);
    if (parent != NONE && identity.parent == NONE)
        return NONE;
    struct site site = model_site(path, profile_find_module(profile, "", MODEL_BUILD_ID));
    if (identity.kind == NODE_MPI)
        identity.site = profile_find_site(profile, &site);
    return profile_find_node(profile, &identity);
}

static uint32_t find_metric(const struct profile *profile, uint32_t metric)
{
    return metric < BUILT_IN_METRICS ? metric
                                     : profile_find_metric(profile, model_metric_name(metric));
}

static uint64_t ranks_reaching(const struct synthetic *job, uint64_t ranks, uint32_t path)
{
    uint64_t reaching = 0;
    for (int32_t id = -1; (id = after(ranks, id)) >= 0;)
        reaching |= (uint64_t)model_reaches(job, id, path) << id;
    return reaching;
}

static const char *check_metric(const struct synthetic *job, uint64_t ranks,
                                const struct profile *profile, uint32_t metric)
{
    uint64_t having = 0, values[MOST_RANKS] = {0};
    for (int32_t id = -1; (id = after(ranks, id)) >= 0;)
        having |= (uint64_t)(metric < BUILT_IN_METRICS || model_has_metric(job, id, metric)) << id;
    uint32_t index = find_metric(profile, metric);
    if (index == NONE)
        return having ? "a metric is missing" : NULL;
    uint64_t measured = metric == MODEL_CYCLES ? having : ranks;
    if (profile->metrics[index].ranks != count_of(measured))
        return "a metric has the wrong population";
    for (uint32_t path = 0; measured && path < job->paths; path++) {
        uint32_t node = find_path(job, profile, path);
        for (int32_t id = -1; (id = after(measured, id)) >= 0;)
            values[id] = model_row(job, id, path).values[metric];
        if (node != NONE && !spread_is_of(profile_spread(profile, index, node), values, measured))
            return "a spread is wrong";
    }
    return NULL;
}

static const char *check_totals(const struct synthetic *job, uint64_t ranks,
                                const struct profile *profile)
{
    struct message messages[MODEL_MESSAGES];
    uint32_t finished = 0;
    for (int32_t id = -1; (id = after(ranks, id)) >= 0;)
        finished += model_rank(job, id, messages).finished;
    if (profile->job_size != job->job_size || profile->rank_count != count_of(ranks) ||
        profile->finished_count != finished || profile->first_rank != __builtin_ctzll(ranks))
        return "the counts of ranks are wrong";
    for (size_t total = 0; total < TOTAL_COUNT; total++) {
        uint64_t values[MOST_RANKS] = {0};
        for (int32_t id = -1; (id = after(ranks, id)) >= 0;)
            values[id] = model_rank(job, id, messages).totals[total];
        if (!spread_is_of(profile->totals[total], values, ranks))
            return "a total is wrong";
    }
    return NULL;
}

const char *synthetic_check_statistics(const struct synthetic *job, uint64_t ranks,
                                       const struct profile *profile)
{
    uint32_t found = 0;
    for (uint32_t path = 0; path < job->paths; path++) {
        uint32_t node = find_path(job, profile, path);
        uint32_t present = node == NONE ? 0 : profile->nodes[node].ranks_present;
        if (present != count_of(ranks_reaching(job, ranks, path)))
            return "a path has the wrong number of ranks";
        found += node != NONE;
    }
    if (found != profile->node_count)
        return "a node is no path of the job";
    const char *problem = check_totals(job, ranks, profile);
    for (uint32_t metric = 0; !problem && metric < MODEL_METRICS; metric++)
        problem = check_metric(job, ranks, profile, metric);
    return problem;
}

static const char *check_visits(const struct synthetic *job, uint64_t ranks, uint32_t path,
                                const struct node *node, struct visits visits)
{
    struct visits all = {.min = UINT64_MAX};
    uint64_t sizes[SIZE_CLASSES] = {0};
    for (int32_t id = -1; (id = after(ranks, id)) >= 0;) {
        struct model_row row = model_row(job, id, path);
        all.count += row.values[METRIC_CALLS];
        all.sum += row.values[METRIC_TIME];
        all.min = row.usual < all.min ? row.usual : all.min;
        all.max = row.longest > all.max ? row.longest : all.max;
        sizes[row.size_class] += row.values[METRIC_BYTES_SENT] ? row.values[METRIC_CALLS] : 0;
    }
    long double mean = (long double)all.sum / all.count, squares = 0;
    for (int32_t id = -1; (id = after(ranks, id)) >= 0;) {
        struct model_row row = model_row(job, id, path);
        squares += (row.values[METRIC_CALLS] - 1) * powl(row.usual - mean, 2) +
                   powl(row.longest - mean, 2);
    }
    for (size_t size = 0; size < SIZE_CLASSES; size++)
        if (sizes[size] != (node->sizes ? node->sizes[size] : 0))
            return "a count of message sizes is wrong";
    bool right = visits.count == all.count && visits.sum == all.sum && visits.min == all.min &&
                 visits.max == all.max && is_near(visits.squares, squares);
    return right ? NULL : "the visits of a node are wrong";
}

static const char *check_warning(uint64_t odd_ranks, const struct profile *profile)
{
    struct warning warning = {0};
    for (uint32_t i = 0; i < profile->warning_count; i++)
        if (strcmp(profile->warnings[i].text, MODEL_WARNING) == 0)
            warning = profile->warnings[i];
    uint32_t listed = 0;
    for (int32_t id = -1; (id = after(odd_ranks, id)) >= 0;)
        if (listed < WARNING_RANKS && warning.ranks[listed++] != id)
            return "a warning names the wrong ranks";
    return warning.rank_count == count_of(odd_ranks) ? NULL : "a warning has the wrong count";
}

const char *synthetic_check_details(const struct synthetic *job, uint64_t ranks,
                                    const struct profile *profile)
{
    int32_t lowest = __builtin_ctzll(ranks);
    char text[MODEL_TEXT_SIZE];
    if (profile->module_count != 1 ||
        strcmp(profile->modules[0].path, model_module_path(job, lowest, text)) != 0)
        return "the module is not the lowest rank's";
    const struct fact *origin = profile_find_fact(profile, FACT_PROGRAM, "origin");
    if (!origin || origin->number.integer != -lowest)
        return "a fact is not the lowest rank's";
    const char *problem = check_warning(job->ragged ? ranks & 0xaaaaaaaaaaaaaaaa : 0, profile);
    for (uint32_t path = 0; !problem && path < job->paths; path++) {
        uint64_t reaching = ranks_reaching(job, ranks, path);
        uint32_t node = find_path(job, profile, path);
        if (reaching)
            problem = node == NONE ? "a path is missing"
                                   : check_visits(job, reaching, path, &profile->nodes[node],
                                                  profile_visits(profile, node));
    }
    return problem;
}

static const char *check_row(const struct synthetic *job, const struct profile *profile,
                             const struct rank *rank, uint32_t path)
{
    uint32_t node = find_path(job, profile, path), index = job->ragged ? 0 : path;
    while (index < rank->row_count && rank->rows[index].node != node)
        index++;
    if (index >= rank->row_count)
        return "a row is missing";
    struct model_row row = model_row(job, rank->id, path);
    const struct row *kept = &rank->rows[index];
    if (kept->visit_min != row.usual || kept->visit_max != row.longest ||
        kept->visit_deviation != (uint64_t)llround(visits_deviation(model_visits(&row))))
        return "the visits of a row are wrong";
    for (uint32_t metric = 0; metric < MODEL_METRICS; metric++)
        if (rank_value(rank, find_metric(profile, metric), index) != row.values[metric])
            return "a value of a row is wrong";
    return NULL;
}

static const char *check_rows(const struct synthetic *job, const struct profile *profile,
                              const struct rank *rank)
{
    if (rank->column_count != profile->metric_count)
        return "a rank lacks a column";
    for (uint32_t i = 0; i < rank->column_count; i++)
        if (rank->columns[i].measured != (i != find_metric(profile, MODEL_CYCLES) ||
                                          model_has_metric(job, rank->id, MODEL_CYCLES)))
            return "a column is wrong about being measured";
    const char *problem = NULL;
    uint32_t reached = 0;
    for (uint32_t path = 0; !problem && path < job->paths; path++) {
        if (model_reaches(job, rank->id, path)) {
            problem = check_row(job, profile, rank, path);
            reached++;
        }
    }
    return problem || reached == rank->row_count ? problem : "a rank has too many rows";
}

const char *synthetic_check_rank(const struct synthetic *job, const struct profile *profile,
                                 const struct rank *rank)
{
    struct message messages[MODEL_MESSAGES];
    struct rank model = model_rank(job, rank->id, messages);
    if (rank->pid != model.pid || strcmp(rank->host, model.host) != 0 ||
        rank->finished != model.finished ||
        memcmp(rank->totals, model.totals, sizeof model.totals) != 0)
        return "the head of a rank is wrong";
    if (rank->message_count != MODEL_MESSAGES || rank->position_count != !model.finished)
        return "a rank has the wrong number of messages or positions";
    for (size_t i = 0; i < MODEL_MESSAGES; i++)
        if (rank->messages[i].to != messages[i].to ||
            rank->messages[i].count != messages[i].count ||
            rank->messages[i].bytes != messages[i].bytes)
            return "a message is wrong";
    const struct position *position = rank->positions;
    if (!model.finished && (position->node != find_path(job, profile, MODEL_OPEN_PATH) ||
                            position->peer != PEER_ANY || position->tag != rank->id))
        return "a position is wrong";
    if (rank->has_rows)
        return check_rows(job, profile, rank);
    return rank->row_count || rank->column_count ? "a rank without rows has some" : NULL;
}
