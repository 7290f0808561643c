/* Every fourth path is a region with 16 children, and the others are MPI calls. Names repeat under
 * different parents, so only a whole path tells two nodes apart. */
#include "tests/unit/synthetic_model.h"

#include "core/hash.h"

#include <stdio.h>

enum { CHILDREN = 16, REGION_EVERY = 4, RANKS_PER_HOST = 64 };

static uint64_t draw(const struct synthetic *job, int32_t id, uint32_t path, uint32_t purpose)
{
    return hash_add(hash_add(hash_add(job->seed, purpose), (uint32_t)id), path);
}

static bool is_communicator(const struct synthetic *job, uint32_t path)
{
    return job->ragged && path % 20 == 19;
}

uint32_t model_parent(const struct synthetic *job, uint32_t path)
{
    return path == 0 || is_communicator(job, path) ? NONE : (path - 1) / CHILDREN * REGION_EVERY;
}

bool model_reaches(const struct synthetic *job, int32_t id, uint32_t path)
{
    for (; job->ragged && path > MODEL_OPEN_PATH && path != NONE; path = model_parent(job, path))
        if (draw(job, id, path, 1) % 3 == 0)
            return false;
    return true;
}

static uint64_t draw_bytes(const struct synthetic *job, int32_t id, uint32_t path)
{
    const uint64_t extremes[] = {0, 8, UINT64_MAX, UINT64_C(1) << 32};
    return job->ragged ? extremes[draw(job, id, path, 2) % COUNT_OF(extremes)]
                       : 800 * (1 + draw(job, id, path, 2) % 1000);
}

struct model_row model_row(const struct synthetic *job, int32_t id, uint32_t path)
{
    struct model_row row = {0};
    if (!model_reaches(job, id, path))
        return row;
    bool is_region = path % REGION_EVERY == 0;
    uint64_t noise = draw(job, id, path, 3);
    uint64_t calls = job->ragged ? 1 + noise % 3 : 100 + path % 7;
    uint64_t scale = job->ragged ? 3 : 10000 + (is_region ? 100000000 / (path + 1) : 0);
    row.usual = scale + (noise >> 8) % scale;
    row.longest = row.usual + (calls > 1 ? (noise >> 36) % scale : 0);
    uint64_t time = row.usual * (calls - 1) + row.longest;
    row.values[METRIC_CALLS] = calls;
    row.values[METRIC_TIME] = row.values[METRIC_MAIN_TIME] = time;
    row.values[METRIC_SELF_TIME] = is_region ? time / 10 : time;
    if (!is_region) {
        row.values[METRIC_TIME_BEFORE] = draw(job, id, path, 4) % (scale * calls);
        row.values[path % 2 ? METRIC_BYTES_SENT : METRIC_BYTES_RECEIVED] =
            draw_bytes(job, id, path);
        row.size_class = (uint32_t)(noise % SIZE_CLASSES);
    }
    for (uint32_t metric = MODEL_CYCLES; metric < MODEL_METRICS; metric++)
        if (model_has_metric(job, id, metric))
            row.values[metric] = draw(job, id, path, metric) % 4;
    return row;
}

struct visits model_visits(const struct model_row *row)
{
    double calls = (double)row->values[METRIC_CALLS], gap = (double)(row->longest - row->usual);
    return (struct visits){.count = row->values[METRIC_CALLS],
                           .sum = row->values[METRIC_TIME],
                           .min = row->usual,
                           .max = row->longest,
                           .squares = gap * gap * (calls - 1) / calls};
}

struct node model_node(const struct synthetic *job, uint32_t path, char name[MODEL_TEXT_SIZE])
{
    static const char *const calls[REGION_EVERY] = {"", "MPI_Send", "MPI_Recv", "MPI_Allreduce"};
    struct node node = {
        .parent = NONE, .site = NONE, .kind = NODE_MPI, .name = calls[path % REGION_EVERY]};
    if (is_communicator(job, path)) {
        node.kind = NODE_COMMUNICATOR;
        node.name = "row";
        node.number = path;
    } else if (path % REGION_EVERY == 0) {
        snprintf(name, MODEL_TEXT_SIZE, "step%u", path % (4 * CHILDREN));
        node.kind = NODE_REGION;
        node.name = name;
    }
    return node;
}

struct site model_site(uint32_t path, uint32_t module)
{
    return (struct site){
        .module = module, .caller = NONE, .offset = 0x1000 + path % (4 * CHILDREN) * 16};
}

const char *model_module_path(const struct synthetic *job, int32_t id, char text[MODEL_TEXT_SIZE])
{
    snprintf(text, MODEL_TEXT_SIZE, "/nowhere/%d/app", job->ragged ? id : 0);
    return text;
}

const char *model_metric_name(uint32_t metric)
{
    return metric == MODEL_CYCLES ? "cycles" : "items";
}

bool model_has_metric(const struct synthetic *job, int32_t id, uint32_t metric)
{
    return job->ragged && draw(job, id, NONE, metric) % 3 != 0;
}

struct rank model_rank(const struct synthetic *job, int32_t id,
                       struct message messages[MODEL_MESSAGES])
{
    struct rank rank = {.id = id,
                        .pid = 1000 + id,
                        .finished = !job->ragged || id % 5 != 3,
                        .messages = messages,
                        .message_count = MODEL_MESSAGES};
    snprintf(rank.host, sizeof rank.host, "node%d", id / RANKS_PER_HOST);
    uint64_t noise = draw(job, id, NONE, 5) % (job->ragged ? 4 : 1000000000);
    rank.totals[TOTAL_RUN] = 25000000000;
    rank.totals[TOTAL_MPI] = 2000000000 + noise;
    rank.totals[TOTAL_USEFUL] = rank.totals[TOTAL_RUN] - rank.totals[TOTAL_MPI];
    rank.totals[TOTAL_MPI_CALLS] = 75 * (uint64_t)job->paths;
    rank.totals[TOTAL_BYTES_SENT] = draw_bytes(job, id, NONE);
    rank.totals[TOTAL_THREADS] = 1;
    messages[0] = (struct message){PEER_OUTSIDE, 1, 8};
    messages[1] = (struct message){(id + 1) % (int32_t)job->job_size, 100, noise};
    return rank;
}
