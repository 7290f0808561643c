/* What is written to profile.h5 is what is read from it. */
#include "core/array.h"
#include "io/profile_file.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { METRIC_PARTIAL = BUILT_IN_METRICS, METRIC_ABSENT, METRIC_COUNT };

/* A job whose values follow from its rank, node and metric. Only odd ranks have data. */
struct job {
    struct profile *profile;
    uint32_t next;
    char *folder, *path;
};

static uint64_t value_of(uint32_t index, uint32_t node, uint32_t metric)
{
    return metric == METRIC_BYTES_READ
               ? 0
               : (UINT64_C(1) << 60) + index * 1000003UL + node * 17UL + metric;
}

static void make_rows(const struct profile *profile, uint32_t index, struct rank *rank)
{
    rank->rows = array_create(profile->node_count, sizeof *rank->rows);
    for (uint32_t node = profile->node_count; node-- > 0;)
        if ((node + index) % 5)
            rank->rows[rank->row_count++] = (struct row){node, node, node + index, 3};
    rank->column_count = METRIC_COUNT;
    rank->columns = array_create(METRIC_COUNT, sizeof *rank->columns);
    for (uint32_t metric = 0; metric < METRIC_COUNT; metric++) {
        struct column *column = &rank->columns[metric];
        column->measured = metric < METRIC_PARTIAL || (metric == METRIC_PARTIAL && index % 2);
        if (!column->measured || metric == METRIC_BYTES_READ)
            continue;
        column->values = array_create(rank->row_count, sizeof *column->values);
        for (uint32_t row = 0; row < rank->row_count; row++)
            column->values[row] = value_of(index, rank->rows[row].node, metric);
    }
}

static void make_rank(const struct profile *profile, uint32_t index, struct rank *rank)
{
    rank_clear(rank);
    rank->id = (int32_t)(2 * index + 1);
    rank->pid = (int32_t)(100 + index);
    rank->finished = index > 0;
    rank->has_rows = index != 2;
    g_snprintf(rank->host, sizeof rank->host, "host%u", index % 3);
    g_snprintf(rank->executable, sizeof rank->executable, "program%u", index % 2);
    for (uint32_t total = 0; total < TOTAL_COUNT; total++)
        rank->totals[total] = value_of(index, total, 0);
    if (rank->has_rows)
        make_rows(profile, index, rank);
    rank->message_count = index % 3;
    rank->messages = array_create(2, sizeof *rank->messages);
    rank->messages[0] = (struct message){PEER_OUTSIDE, index, UINT64_MAX};
    rank->messages[1] = (struct message){rank->id - 1, 1, index};
    rank->position_count = !rank->finished;
    rank->positions = array_create(1, sizeof *rank->positions);
    rank->positions[0] = (struct position){.thread = 7,
                                           .node = NONE,
                                           .in_call = true,
                                           .peer = PEER_ANY,
                                           .tag = TAG_UNKNOWN,
                                           .nanoseconds = 99,
                                           .path = NONE};
}

static enum status next_rank(void *context, struct rank *rank, bool *done)
{
    struct job *job = context;
    *done = job->next == job->profile->rank_count;
    if (!*done)
        make_rank(job->profile, job->next++, rank);
    return STATUS_OK;
}

static void add_nodes(struct profile *profile, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf(i == 1 ? "\xff\n\"%u" : "node %u", i);
        struct node node = {.parent = i ? (i - 1) / 4 : NONE,
                            .site = i % 3 ? NONE : 1,
                            .kind = i % 3 ? NODE_REGION : NODE_MPI,
                            .number = i % 2,
                            .name = name};
        assert_int_equal(profile_add_node(profile, &node), i);
        profile->nodes[i].ranks_present = i % profile->rank_count;
        assert_true(profile_set_visits(
            profile, i,
            (struct visits){.sum = 10 + i, .count = 4, .min = 1, .max = 5 + i, .squares = 16}));
        assert_true(profile_set_spread(profile, METRIC_TIME, i,
                                       (struct spread){.sum = (uint128)3 << 64 | i,
                                                       .min = i,
                                                       .max = UINT64_MAX,
                                                       .min_rank = 1,
                                                       .max_rank = 0,
                                                       .squares = 9.0 * profile->rank_count}));
    }
}

static void make_profile(struct job *job, uint32_t ranks, uint32_t nodes)
{
    struct profile *profile = job->profile;
    profile->job_size = 2 * ranks;
    profile->rank_count = ranks;
    profile->finished_count = ranks - 1;
    profile->first_rank = 1;
    profile->totals[TOTAL_MPI] = spread_of(77, 1);
    profile_add_metric(profile, (struct metric){.name = "perf::a/b %",
                                                .unit = UNIT_BYTES,
                                                .rule = RULE_PEAK,
                                                .role = ROLE_OTHER,
                                                .optional = true});
    profile_add_metric(profile, metric_of_role(ROLE_HARDWARE, "."));
    for (uint32_t i = 0; i <= METRIC_PARTIAL; i++) {
        profile->metrics[i].ranks = i == METRIC_PARTIAL ? ranks / 2 : ranks;
        profile->metrics[i].first_rank = 1;
    }
    profile_add_module(profile, "/bin/app", "00ff");
    profile_add_site(profile, &(struct site){.module = NONE, .caller = NONE, .offset = UINT64_MAX});
    profile_add_site(profile, &(struct site){.module = 0, .caller = 0, .offset = 16});
    profile->sites[1] = (struct site){0, 0, 16, "solve(int)", "src/a.cpp", 42, .is_own = true};
    add_nodes(profile, nodes);
}

static enum status write_job(struct job *job)
{
    job->next = 0;
    return profile_file_write(job->path, job->profile, (struct rank_source){next_rank, job}, NULL);
}

static struct profile_file *write_and_open(struct job *job)
{
    struct profile_file *file = NULL;
    if (write_job(job) || profile_file_open(job->path, &file))
        fail_msg("%s", status_message());
    return file;
}

static void assert_same_nodes(const struct profile *read, const struct profile *written)
{
    assert_int_equal(read->node_count, written->node_count);
    for (uint32_t i = 0; i < written->node_count; i++) {
        assert_int_equal(profile_find_node(read, &written->nodes[i]), i);
        assert_int_equal(read->nodes[i].ranks_present, written->nodes[i].ranks_present);
        struct visits visits = profile_visits(read, i);
        assert_true(visits.sum == 10 + i && visits.count == 4 && visits.min == 1);
        assert_true(visits.max == 5 + i && visits.squares == 16);
        for (uint32_t metric = 0; metric < METRIC_COUNT; metric++) {
            struct spread a = profile_spread(read, metric, i),
                          b = profile_spread(written, metric, i);
            assert_true(a.sum == b.sum && a.min == b.min && a.max == b.max);
            assert_true(a.min_rank == b.min_rank && a.max_rank == b.max_rank &&
                        a.squares == b.squares);
        }
    }
}

static void assert_same_rows(const struct rank *read, const struct rank *written)
{
    assert_int_equal(read->row_count, written->row_count);
    assert_int_equal(read->column_count, written->column_count);
    for (uint32_t metric = 0; metric < written->column_count; metric++)
        assert_int_equal(read->columns[metric].measured, written->columns[metric].measured);
    for (uint32_t row = 0; row < written->row_count; row++) {
        struct row a = read->rows[row], b = written->rows[row];
        assert_true(a.node == b.node && a.visit_min == b.visit_min && a.visit_max == b.visit_max &&
                    a.visit_deviation == b.visit_deviation);
        for (uint32_t metric = 0; metric < METRIC_COUNT; metric++)
            assert_int_equal(rank_value(read, metric, row), rank_value(written, metric, row));
    }
}

static void assert_same_rank(struct profile_file *file, uint32_t index)
{
    struct rank read = {0}, written = {0};
    make_rank(profile_file_profile(file), index, &written);
    assert_int_equal(profile_file_read_rank(file, index, RANK_ALL, &read), STATUS_OK);
    assert_true(read.id == written.id && read.pid == written.pid);
    assert_true(read.finished == written.finished && read.has_rows == written.has_rows);
    assert_string_equal(read.host, written.host);
    assert_string_equal(read.executable, written.executable);
    assert_memory_equal(read.totals, written.totals, sizeof read.totals);
    assert_same_rows(&read, &written);
    assert_int_equal(read.message_count, written.message_count);
    for (uint32_t i = 0; i < read.message_count; i++) {
        struct message a = read.messages[i], b = written.messages[i];
        assert_true(a.to == b.to && a.count == b.count && a.bytes == b.bytes);
    }
    assert_int_equal(read.position_count, written.position_count);
    for (uint32_t i = 0; i < read.position_count; i++) {
        struct position at = read.positions[i];
        assert_true(at.thread == 7 && at.node == NONE && at.in_call && at.peer == PEER_ANY);
        assert_true(at.tag == TAG_UNKNOWN && at.nanoseconds == 99 && at.path == NONE);
    }
    rank_clear(&read);
    rank_clear(&written);
}

static void assert_round_trip(struct job *job, uint32_t ranks, uint32_t nodes)
{
    make_profile(job, ranks, nodes);
    struct profile_file *file = write_and_open(job);
    /* Writing has used up its values. */
    profile_destroy(job->profile);
    job->profile = profile_create();
    make_profile(job, ranks, nodes);
    assert_same_nodes(profile_file_profile(file), job->profile);
    assert_int_equal(profile_file_host_count(file), MIN(ranks, 3));
    for (uint32_t index = 0; index < ranks; index++)
        assert_same_rank(file, index);
    assert_same_rank(file, 0);
    profile_file_close(file);
}

static void a_job_without_nodes_comes_back(void **state)
{
    assert_round_trip(*state, 1, 0);
}

static void nodes_come_back_across_chunks(void **state)
{
    assert_round_trip(*state, 4, 16385);
}

static void ranks_come_back_across_chunks(void **state)
{
    assert_round_trip(*state, 2 * 16384, 2);
}

static void one_huge_name_comes_back_among_short_ones(void **state)
{
    struct job *job = *state;
    make_profile(job, 2, 3000);
    g_autofree char *huge = g_strnfill(100000, 'x');
    struct node node = {.parent = NONE, .site = NONE, .kind = NODE_COMMUNICATOR, .name = huge};
    profile_add_node(job->profile, &node);
    struct profile_file *file = write_and_open(job);
    assert_int_equal(profile_find_node(profile_file_profile(file), &node), 3000);
    assert_string_equal(profile_file_profile(file)->nodes[1].name, "\xff\n\"1");
    profile_file_close(file);
}

static void the_description_of_the_run_comes_back(void **state)
{
    struct job *job = *state;
    make_profile(job, 3, 4);
    profile_open_sizes(job->profile, 3)[SIZE_CLASSES - 1] = 12;
    enum { FACT_COUNT = 4 };
    const struct fact *facts = (const struct fact[FACT_COUNT]){
        {FACT_RUN, "k", FACT_TEXT, "a b", {0}, 1},
        {FACT_SETTING, "k", FACT_INTEGER, "", {.integer = INT64_MIN}, 1},
        {FACT_PROGRAM, "k", FACT_UNSIGNED, "", {.natural = UINT64_MAX}, 3},
        {FACT_PROGRAM, "", FACT_REAL, "", {.real = -INFINITY}, 1},
    };
    for (size_t i = 0; i < FACT_COUNT; i++)
        profile_set_fact(job->profile, &facts[i]);
    const struct warning warning = {"many", 20, {1, 2, 3, 4, 5, 6, 7, 9}};
    profile_warn(job->profile, "all");
    profile_add_warning(job->profile, &warning);

    struct profile_file *file = write_and_open(job);
    const struct profile *read = profile_file_profile(file);
    assert_true(read->job_size == 6 && read->rank_count == 3 && read->finished_count == 2);
    assert_true(read->first_rank == 1 && read->totals[TOTAL_MPI].sum == 77);
    for (size_t i = 0; i < FACT_COUNT; i++) {
        const struct fact *fact = profile_find_fact(read, facts[i].scope, facts[i].key);
        assert_true(fact->type == facts[i].type && fact->rank == facts[i].rank);
        assert_int_equal(fact->number.natural, facts[i].number.natural);
        assert_string_equal(fact->text, facts[i].text);
    }
    assert_true(read->warning_count == 2 && read->warnings[1].rank_count == 20);
    assert_memory_equal(read->warnings[1].ranks, warning.ranks, sizeof warning.ranks);
    assert_int_equal(profile_find_module(read, "", "00ff"), 0);
    assert_int_equal(profile_find_site(read, &job->profile->sites[0]), 0);
    assert_string_equal(read->sites[1].function, "solve(int)");
    assert_string_equal(read->sites[1].file, "src/a.cpp");
    assert_int_equal(read->sites[1].line, 42);
    assert_int_equal(read->nodes[3].sizes[SIZE_CLASSES - 1], 12);
    assert_null(read->nodes[2].sizes);
    const struct metric *partial = &read->metrics[profile_find_metric(read, "perf::a/b %")];
    assert_true(partial->optional && partial->ranks == 1 && partial->unit == UNIT_BYTES);
    assert_int_equal(read->metrics[profile_find_metric(read, ".")].ranks, 0);

    uint32_t index;
    assert_int_equal(profile_file_find_rank(file, 5, &index), STATUS_OK);
    assert_int_equal(index, 2);
    assert_int_equal(profile_file_find_rank(file, 2, &index), STATUS_BAD_INPUT);
    assert_non_null(strstr(status_message(), "has no rank 2: it has ranks 1,3,5"));
    profile_file_close(file);
}

static void a_full_disk_keeps_the_earlier_file(void **state)
{
    struct job *job = *state;
    make_profile(job, 3, 4);
    assert_true(g_file_set_contents(job->path, "earlier", -1, NULL));
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, usual.rlim_max});
    enum status status = write_job(job);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_int_equal(status, STATUS_SYSTEM);
    assert_non_null(strstr(status_message(), "profile.h5: File too large"));
    g_autofree char *content = NULL;
    assert_true(g_file_get_contents(job->path, &content, NULL, NULL));
    assert_string_equal(content, "earlier");
}

static int set_up(void **state)
{
    struct job *job = *state = g_new0(struct job, 1);
    job->profile = profile_create();
    job->folder = g_dir_make_tmp(NULL, NULL);
    job->path = g_build_filename(job->folder, "profile.h5", NULL);
    return 0;
}

/* Fails if a temporary file was left. */
static int tear_down(void **state)
{
    struct job *job = *state;
    unlink(job->path);
    int result = rmdir(job->folder);
    profile_destroy(job->profile);
    g_free(job->folder);
    g_free(job->path);
    g_free(job);
    return result;
}

#define JOB_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(a_job_without_nodes_comes_back),
        JOB_TEST(nodes_come_back_across_chunks),
        JOB_TEST(ranks_come_back_across_chunks),
        JOB_TEST(one_huge_name_comes_back_among_short_ones),
        JOB_TEST(the_description_of_the_run_comes_back),
        JOB_TEST(a_full_disk_keeps_the_earlier_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
