#include "tests/unit/viewer/scene.h"

#include "core/array.h"
#include "core/profile/accumulate.h"
#include "core/profile/first_release.h"
#include "reduce/merge.h"
#include "tools/analysis/tree.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>
#include <unistd.h>

enum { MOST_NODES = 32, SAMPLE_PERIOD = 10000000 };
enum { METRIC_SAMPLE_TIME = BUILT_IN_METRICS, METRIC_UNEVEN, METRIC_SAMPLES };

static const enum metric_role other_roles[] = {
    ROLE_PEAK_THREADS, ROLE_SERIAL_BEFORE, ROLE_PARALLEL_TIME, ROLE_PARALLEL_WORK,
    ROLE_LOCK_DELAY,   ROLE_DEVICE_WAIT,   ROLE_KERNEL_WAIT,   ROLE_BYTES_COPIED};
enum { METRIC_COUNT = METRIC_SAMPLES + 1 + COUNT_OF(other_roles) };

enum { INFERRED_COUNT = ROLE_CRITICAL_BEFORE - ROLE_WAIT_TIME + 1 };

struct actor {
    struct rank rank; /* with one row for every node, until the scene ends */
    uint64_t last_call_end;
};

struct scene {
    struct profile *profile;
    struct actor *actors;
    int count, next;
    char *path;
    struct profile_file *file;
};

static struct profile *create_profile(int ranks, enum metric_role of_samples)
{
    struct profile *profile = profile_create();
    profile->job_size = (uint32_t)ranks;
    struct metric sample_time = metric_of_role(of_samples, NULL);
    sample_time.optional = false;
    profile_add_metric(profile, sample_time);
    profile_add_metric(profile, metric_of_role(ROLE_THREAD_IMBALANCE, NULL));
    profile_add_metric(profile, metric_of_role(ROLE_SAMPLES, NULL));
    for (size_t i = 0; i < COUNT_OF(other_roles); i++)
        profile_add_metric(profile, metric_of_role(other_roles[i], NULL));
    return profile;
}

static void add_inferred_metrics(struct profile *profile)
{
    for (enum metric_role role = ROLE_WAIT_TIME; role <= ROLE_CRITICAL_BEFORE; role++)
        profile_add_metric(profile, metric_of_role(role, NULL));
}

struct scene *scene_create(int ranks, int ranks_per_host)
{
    struct scene *scene = g_new(struct scene, 1);
    *scene = (struct scene){.profile = create_profile(ranks, ROLE_SAMPLE_TIME),
                            .actors = g_new0(struct actor, ranks),
                            .count = ranks};
    for (int id = 0; id < ranks; id++) {
        struct rank *rank = &scene->actors[id].rank;
        *rank = (struct rank){
            .id = id,
            .finished = true,
            .has_rows = true,
            .rows = array_create(MOST_NODES, sizeof(struct row)),
            .columns = array_create(METRIC_COUNT + INFERRED_COUNT, sizeof(struct column)),
            .column_count = METRIC_COUNT};
        g_snprintf(rank->host, sizeof rank->host, "node%d", id / ranks_per_host);
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            rank->columns[metric] =
                (struct column){true, array_create(MOST_NODES, sizeof(uint64_t))};
    }
    return scene;
}

void scene_destroy(struct scene *scene)
{
    profile_file_close(scene->file);
    profile_destroy(scene->profile);
    for (int id = 0; id < scene->count; id++)
        rank_clear(&scene->actors[id].rank);
    if (scene->path)
        unlink(scene->path);
    g_free(scene->path);
    g_free(scene->actors);
    g_free(scene);
}

static uint32_t add_node(struct scene *scene, struct node node)
{
    uint32_t index = profile_add_node(scene->profile, &node);
    assert_in_range(index, 0, MOST_NODES - 1);
    profile_supply_meaning(scene->profile);
    return index;
}

uint32_t scene_node(struct scene *scene, uint32_t parent, enum node_kind kind, const char *name)
{
    return add_node(scene,
                    (struct node){.parent = parent, .site = NONE, .kind = kind, .name = name});
}

uint32_t scene_site(struct scene *scene, uint32_t parent, const char *name, uint32_t line)
{
    return scene_site_in(scene, parent, name, "step", line);
}

static uint32_t add_site(struct scene *scene, const char *function, uint32_t line)
{
    struct site site = {.module = profile_add_module(scene->profile, "/app", ""),
                        .caller = NONE,
                        .offset = line,
                        .function = function,
                        .file = "app.c",
                        .line = line};
    return profile_add_resolved_site(scene->profile, &site);
}

uint32_t scene_site_in(struct scene *scene, uint32_t parent, const char *name, const char *function,
                       uint32_t line)
{
    return add_node(scene, (struct node){.parent = parent,
                                         .site = add_site(scene, function, line),
                                         .kind = NODE_MPI,
                                         .name = name});
}

uint32_t scene_runtime_call(struct scene *scene, const char *name, unsigned classes, uint32_t line)
{
    return add_node(scene, (struct node){.parent = NONE,
                                         .site = add_site(scene, "step", line),
                                         .kind = NODE_CALL,
                                         .classes = (uint16_t)classes,
                                         .name = name});
}

uint32_t scene_inner_call(struct scene *scene, uint32_t outer, const char *name, unsigned classes)
{
    return add_node(scene, (struct node){.parent = outer,
                                         .site = NONE,
                                         .kind = NODE_CALL,
                                         .classes = (uint16_t)classes,
                                         .name = name});
}

uint32_t scene_copy(struct scene *scene, uint32_t parent, enum copy_direction direction)
{
    return add_node(scene, (struct node){.parent = parent,
                                         .site = NONE,
                                         .kind = NODE_DEVICE_COPY,
                                         .number = direction,
                                         .name = copy_direction_words[direction]});
}

void scene_drop_samples(struct scene *scene)
{
    scene->profile->metrics[METRIC_SAMPLE_TIME].role = ROLE_BLOCKED_TIME; /* which stays empty */
}

void scene_fact(struct scene *scene, const char *key, const char *text)
{
    profile_set_fact(scene->profile, &(struct fact){.scope = FACT_RUN, .key = key, .text = text});
}

struct rank *scene_rank(struct scene *scene, int rank)
{
    return &scene->actors[rank].rank;
}

static void spend(struct scene *scene, struct rank *rank, uint32_t node, uint64_t time)
{
    const struct node *nodes = scene->profile->nodes;
    for (; node != NONE && nodes[node].kind == NODE_SAMPLE; node = nodes[node].parent)
        rank->columns[METRIC_SAMPLE_TIME].values[node] += time;
    if (node != NONE)
        rank->columns[METRIC_SELF_TIME].values[node] += time;
    for (; node != NONE; node = nodes[node].parent) {
        rank->columns[METRIC_TIME].values[node] += time;
        rank->columns[METRIC_MAIN_TIME].values[node] += time;
        rank->columns[METRIC_CALLS].values[node] |= nodes[node].kind != NODE_MPI;
    }
    rank->totals[TOTAL_RUN] += time;
}

void scene_work(struct scene *scene, int rank, uint32_t node, double seconds)
{
    for (int id = 0; id < scene->count; id++) {
        if (rank != EACH_RANK && rank != id)
            continue;
        spend(scene, scene_rank(scene, id), node, (uint64_t)llround(seconds * 1e9));
        scene_rank(scene, id)->totals[TOTAL_USEFUL] += (uint64_t)llround(seconds * 1e9);
    }
}

void scene_parallel(struct scene *scene, uint32_t node, double seconds, double uneven)
{
    scene_work(scene, EACH_RANK, node, seconds);
    for (int id = 0; id < scene->count; id++)
        scene_rank(scene, id)->columns[METRIC_UNEVEN].values[node] +=
            (uint64_t)llround(uneven * 1e9);
}

void scene_measure(struct scene *scene, int rank, uint32_t node, enum metric_role role,
                   double amount)
{
    scene_rank(scene, rank)->columns[profile_find_role(scene->profile, role)].values[node] +=
        (uint64_t)llround(metric_roles[role].unit == UNIT_NANOSECONDS ? amount * 1e9 : amount);
}

void scene_offload(struct scene *scene, int rank, uint32_t node, double seconds)
{
    struct column *columns = scene_rank(scene, rank)->columns;
    columns[METRIC_CALLS].values[node]++;
    for (int metric = METRIC_TIME; metric <= METRIC_SELF_TIME; metric++)
        columns[metric].values[node] += (uint64_t)llround(seconds * 1e9);
}

static void call(struct scene *scene, int id, uint32_t site, uint64_t calls, uint64_t time)
{
    struct actor *actor = &scene->actors[id];
    struct rank *rank = &actor->rank;
    rank->columns[METRIC_TIME_BEFORE].values[site] +=
        rank->totals[TOTAL_RUN] - actor->last_call_end;
    rank->columns[METRIC_CALLS].values[site] += calls;
    spend(scene, rank, site, time);
    rank->totals[TOTAL_MPI] += time;
    actor->last_call_end = rank->totals[TOTAL_RUN];
}

void scene_calls(struct scene *scene, int rank, uint32_t site, uint64_t calls, double seconds,
                 uint64_t bytes)
{
    const struct node *node = &scene->profile->nodes[site];
    bool only_receives = (node->classes & (CALL_SEND | CALL_RECEIVE)) == CALL_RECEIVE;
    int moved = node_is_file_call(node) ? METRIC_BYTES_WRITTEN
                : only_receives         ? METRIC_BYTES_RECEIVED
                                        : METRIC_BYTES_SENT;
    for (int id = 0; id < scene->count; id++) {
        if (rank != EACH_RANK && rank != id)
            continue;
        call(scene, id, site, calls, (uint64_t)llround(seconds * 1e9));
        struct column *columns = scene_rank(scene, id)->columns;
        columns[moved].values[site] += calls * bytes;
        if (bytes)
            profile_open_sizes(scene->profile, site)[g_bit_storage(bytes)] += calls;
    }
}

void scene_meet(struct scene *scene, uint32_t site, uint32_t frame)
{
    uint64_t last = 0;
    for (int id = 0; id < scene->count; id++)
        last = MAX(last, scene_rank(scene, id)->totals[TOTAL_RUN]);
    for (int id = 0; id < scene->count; id++) {
        struct rank *rank = scene_rank(scene, id);
        uint64_t wait = last - rank->totals[TOTAL_RUN];
        call(scene, id, site, 1, wait);
        for (uint32_t node = frame; node != NONE; node = scene->profile->nodes[node].parent)
            rank->columns[METRIC_SAMPLE_TIME].values[node] += wait;
    }
}

void scene_analyse(struct scene *scene, int rank)
{
    add_inferred_metrics(scene->profile);
    for (int id = 0; id < scene->count; id++) {
        struct rank *own = scene_rank(scene, id);
        own->column_count = METRIC_COUNT + INFERRED_COUNT;
        if (rank != EACH_RANK && rank != id)
            continue;
        for (uint32_t metric = METRIC_COUNT; metric < own->column_count; metric++)
            own->columns[metric] =
                (struct column){true, array_create(MOST_NODES, sizeof(uint64_t))};
        own->waits = array_create(WAITS_KEPT, sizeof *own->waits);
        own->wait_total = array_create(1, sizeof *own->wait_total);
        *own->wait_total = (struct wait_total){.measured = true, .has_path = true};
        own->wait_total_count = 1;
    }
}

void scene_infer(struct scene *scene, int rank, uint32_t node, enum metric_role role,
                 double seconds)
{
    struct rank *own = scene_rank(scene, rank);
    struct wait_total *total = own->wait_total;
    uint64_t time = (uint64_t)llround(seconds * 1e9);
    if (node != NONE)
        own->columns[profile_find_role(scene->profile, role)].values[node] += time;
    bool is_call = node == NONE || scene->profile->nodes[node].kind == NODE_MPI;
    if (role == ROLE_WAIT_TIME)
        *(node == NONE ? &total->final_wait : &total->wait) += time;
    total->wait_error += role == ROLE_WAIT_ERROR ? time : 0;
    total->caused += role == ROLE_CAUSED_WAIT ? time : 0;
    total->critical +=
        role == ROLE_CRITICAL_BEFORE || (role == ROLE_CRITICAL_TIME && is_call) ? time : 0;
    total->final_caused += node == NONE && role == ROLE_CAUSED_WAIT ? time : 0;
    total->final_critical += node == NONE && role == ROLE_CRITICAL_BEFORE ? time : 0;
}

void scene_wait(struct scene *scene, int rank, struct wait wait, double seconds)
{
    struct rank *own = scene_rank(scene, rank);
    assert_in_range(own->wait_count, 0, WAITS_KEPT - 1);
    wait.time = (uint64_t)llround(seconds * 1e9);
    wait.path = wait.cause_path = NONE;
    own->waits[own->wait_count++] = wait;
    scene_infer(scene, rank, wait.node, ROLE_WAIT_TIME, seconds);
    if (wait.late_receiver)
        scene_infer(scene, rank, wait.node, ROLE_LATE_RECEIVER, seconds);
}

static void keep_reached_rows(struct rank *rank, uint32_t node_count)
{
    for (uint32_t node = 0; node < node_count; node++) {
        if (!rank_value(rank, METRIC_CALLS, node) && !rank_value(rank, METRIC_SAMPLE_TIME, node))
            continue;
        rank->columns[METRIC_SAMPLES].values[node] =
            rank_value(rank, METRIC_SAMPLE_TIME, node) / SAMPLE_PERIOD;
        for (uint32_t metric = 0; metric < rank->column_count; metric++)
            if (rank->columns[metric].values)
                rank->columns[metric].values[rank->row_count] = rank->columns[metric].values[node];
        rank->rows[rank->row_count++].node = node;
    }
}

/* The tree, with the message sizes of all ranks if `sized`. */
static struct profile *copy_tree(const struct profile *tree, bool sized)
{
    struct profile *copy =
        create_profile((int)tree->job_size, tree->metrics[METRIC_SAMPLE_TIME].role);
    if (tree->metric_count > METRIC_COUNT)
        add_inferred_metrics(copy);
    profile_add_module(copy, "/app", "");
    for (uint32_t site = 0; site < tree->site_count; site++)
        profile_add_resolved_site(copy, &tree->sites[site]);
    for (uint32_t node = 0; node < tree->node_count; node++) {
        const uint64_t *sizes = tree->nodes[node].sizes;
        profile_add_node(copy, &tree->nodes[node]);
        if (sized && sizes)
            memcpy(profile_open_sizes(copy, node), sizes, SIZE_CLASSES * sizeof *sizes);
    }
    return copy;
}

static void merge_rank(struct profile *whole, const struct profile *tree, struct rank *rank)
{
    struct profile *part = copy_tree(tree, rank->id == 0);
    keep_reached_rows(rank, tree->node_count);
    assert_int_equal(rank_summarize(rank, part), STATUS_OK);
    assert_int_equal(profile_merge(whole, part, NULL), STATUS_OK);
    profile_destroy(part);
    if (!rank->has_rows)
        rank_drop_rows(rank);
}

static enum status next_rank(void *context, struct rank *rank, bool *done)
{
    struct scene *scene = context;
    rank_clear(rank);
    *done = scene->next == scene->count;
    if (!*done) {
        *rank = scene->actors[scene->next].rank;
        scene->actors[scene->next++].rank = (struct rank){0};
    }
    return STATUS_OK;
}

struct profile_file *scene_finish(struct scene *scene)
{
    struct profile *whole =
        create_profile(scene->count, scene->profile->metrics[METRIC_SAMPLE_TIME].role);
    for (int id = 0; id < scene->count; id++)
        merge_rank(whole, scene->profile, scene_rank(scene, id));
    for (uint32_t i = 0; i < scene->profile->fact_count; i++)
        profile_set_fact(whole, &scene->profile->facts[i]);
    close(g_file_open_tmp("scene-XXXXXX.h5", &scene->path, NULL));
    assert_int_equal(
        profile_file_write(scene->path, whole, (struct rank_source){next_rank, scene}, NULL),
        STATUS_OK);
    profile_destroy(whole);
    assert_int_equal(profile_file_open(scene->path, &scene->file), STATUS_OK);
    return scene->file;
}
