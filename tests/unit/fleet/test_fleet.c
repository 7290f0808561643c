#include "tests/unit/fleet/made_up.h"
#include "tools/fleet/print.h"
#include "tools/viewer/jobs.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static GArray *jobs;
static struct fleet fleet;
static GRand *chance;

static int start(void **state)
{
    (void)state;
    jobs = jobs_list(NULL, 0);
    fleet_make(&fleet, jobs, (struct period){0});
    chance = g_rand_new_with_seed(1);
    return 0;
}

static int end(void **state)
{
    (void)state;
    fleet_clear(&fleet);
    g_array_unref(jobs);
    g_rand_free(chance);
    return 0;
}

static struct digest *keep(struct digest *job)
{
    g_array_append_vals(jobs, &(struct listed_job){.name = g_strdup(job->job), .digest = job}, 1);
    return job;
}

static struct digest *add(const char *user, const char *program, double hour, double seconds)
{
    return keep(made_up_job(user, program, hour, seconds));
}

static void judge(void)
{
    fleet_clear(&fleet);
    fleet_make(&fleet, jobs, (struct period){-INFINITY, INFINITY});
}

static double noise(double share)
{
    return 1 + g_rand_double_range(chance, -share, share);
}

static void expect_tally(const GPtrArray *all, unsigned index, const char *name, unsigned count,
                         double lost)
{
    const struct tally *tally = all->pdata[index];
    assert_string_equal(tally->name, name);
    assert_int_equal(tally->jobs, count);
    assert_float_equal(tally->lost_hours, lost, 1e-9);
}

static struct digest *add_lossy(const char *user, const char *program, const char *kind,
                                double gain)
{
    struct digest *job = add(user, program, 0, 3600);
    made_up_finding(job, kind, kind, gain);
    job->lost_seconds = gain;
    return job;
}

static void each_loss_counts_once(void **state)
{
    (void)state;
    made_up_finding(add_lossy("u1", "ocean", "imbalance", 1800), "polling", "", 1700);
    made_up_finding(add_lossy("u2", "ocean", "imbalance", 900), "polling", "", 3000)->certain = 0;
    made_up_finding(add_lossy("u2", "air", "binding", 450), "polling", "", 3000)->reliable = 0;
    add_lossy("u2", "air", "binding", 225)->parallel = 0.5;
    add("u3", "air", 0, 10800)->parallel = 0.9;
    judge();
    assert_float_equal(fleet.total.core_hours, 7 * 32, 1e-9);
    assert_float_equal(fleet.total.lost_hours, 30, 1e-9);
    assert_float_equal(tally_efficiency(&fleet.total), 0.8, 1e-6);
    expect_tally(fleet.programs, 0, "ocean", 2, 24);
    expect_tally(fleet.programs, 1, "air", 3, 6);
    expect_tally(fleet.users, 0, "u1", 1, 16);
    expect_tally(fleet.users, 1, "u2", 3, 14);
    expect_tally(fleet.users, 2, "u3", 1, 0);
    assert_int_equal(fleet.kinds->len, 2);
    expect_tally(fleet.kinds, 0, "imbalance", 2, 24);
    expect_tally(fleet.kinds, 1, "binding", 2, 6);
    assert_int_equal(fleet.causes->len, 3);
    expect_tally(fleet.causes, 2, "binding", 2, 6);
    assert_ptr_equal(((struct tally *)fleet.causes->pdata[2])->worst->digest,
                     jobs_at(jobs, 2)->digest);
}

static void of_two_files_of_a_job_the_fuller_counts(void **state)
{
    (void)state;
    struct digest *early = add("u", "ocean", 0, 100), *whole = add("u", "ocean", 0, 3600);
    early->complete = 0;
    whole->job = add("u", "ocean", 0, 3600)->job = early->job;
    judge();
    assert_int_equal(fleet.skipped->len, 2);
    assert_int_equal(fleet.jobs->len, 1);
    assert_ptr_equal(fleet_job_at(fleet.jobs, 0)->digest, whole);
}

/* `change` acts on each of the slow jobs. */
static unsigned trends_of(int fast, int slow, double ratio, void (*change)(struct digest *job))
{
    g_array_set_size(jobs, 0);
    for (int i = fast + slow; i-- > 0;) {
        struct digest *job = add("u", "ocean", i, i < fast ? 900 : 900 * ratio);
        if (change && i >= fast)
            change(job);
    }
    judge();
    return fleet.trends->len;
}

static void a_step_is_found_with_its_date_and_cost(void **state)
{
    (void)state;
    assert_int_equal(trends_of(12, 8, 1.5, NULL), 1);
    const struct trend *trend = &g_array_index(fleet.trends, struct trend, 0);
    assert_int_equal(trend->first_slow, 12);
    assert_true(fleet_series_has_one_folder(trend->series));
    assert_string_equal(fleet_job_at(trend->series, 12)->digest->date, "2025-01-01T12:00:00Z");
    assert_true(trend->before == 900 && trend->fast->digest->seconds == 900);
    assert_true(trend->after == 1350 && trend->slow->digest->seconds == 1350);
    assert_float_equal(trend->extra_hours, 8 * 32 / 8.0, 1e-9);
}

static void a_step_among_scattered_jobs_is_dated_exactly(void **state)
{
    (void)state;
    for (int round = 0; round < 50; round++) {
        g_array_set_size(jobs, 0);
        for (int i = 0; i < 44; i++)
            add("u", "ocean", i, (i < 31 ? 900 : 1200) * noise(0.04));
        judge();
        assert_int_equal(fleet.trends->len, 1);
        assert_int_equal(g_array_index(fleet.trends, struct trend, 0).first_slow, 31);
    }
}

static void few_jobs_and_small_steps_give_no_verdict(void **state)
{
    (void)state;
    assert_int_equal(trends_of(5, 5, 1.2, NULL), 1);
    assert_int_equal(trends_of(5, 4, 3, NULL), 0);
    assert_int_equal(fleet.series_compared, 0);
    assert_int_equal(trends_of(30, 3, 3, NULL), 0);
    assert_int_equal(trends_of(30, 30, 1.09, NULL), 0);
    assert_int_equal(trends_of(30, 30, 0.5, NULL), 0);
}

static int difference;

static void make_unlike(struct digest *job)
{
    const char **texts[] = {&job->user, &job->command, &job->directory, &job->recording};
    double *numbers[] = {&job->job_size, &job->cores, &job->host_count, &job->bytes_sent,
                         &job->complete};
    if (difference < 4)
        *texts[difference] = digest_text("other");
    else
        *numbers[difference - 4] *= numbers[difference - 4] == &job->complete ? 0 : 2;
}

static void unlike_jobs_are_not_compared(void **state)
{
    (void)state;
    for (difference = 0; difference < 9; difference++)
        assert_int_equal(trends_of(20, 20, 2, make_unlike), 0);
}

/* The first five of the slow jobs share a folder, and each other job has its own. */
static unsigned trends_across_folders(double bytes_before, double bytes_after)
{
    g_array_set_size(jobs, 0);
    for (int i = 0; i < 30; i++) {
        struct digest *job = add("u", "ocean", i, i < 18 ? 900 : 1350);
        g_autofree char *folder = g_strdup_printf("/scratch/%d", i >= 18 && i < 23 ? 18 : i);
        g_autofree char *command = g_strdup_printf("ocean %s/input", folder);
        job->directory = digest_text(folder);
        job->command = digest_text(command);
        job->bytes_sent = i < 18 ? bytes_before : bytes_after;
    }
    judge();
    return fleet.trends->len;
}

static void jobs_in_folders_of_their_own_are_compared_if_they_send_the_same(void **state)
{
    (void)state;
    assert_int_equal(trends_across_folders(1e9, 1e9 + 1000), 1);
    const struct trend *trend = &g_array_index(fleet.trends, struct trend, 0);
    assert_true(trend->first_slow == 18 && trend->series->len == 30);
    assert_false(fleet_series_has_one_folder(trend->series));
    assert_int_equal(trends_across_folders(1e9, 1.02e9), 0);
    assert_int_equal(trends_across_folders(3e7, 3e7), 0);
    assert_int_equal(trends_across_folders(NAN, NAN), 0);
}

static void start_together(struct digest *job)
{
    job->date = digest_text("2025-02-01T00:00:00Z");
}

static void recover_at_the_end(struct digest *job)
{
    if (jobs->len <= 4)
        job->seconds = 900;
}

static void one_bad_hour_and_a_mended_program_give_no_verdict(void **state)
{
    (void)state;
    assert_int_equal(trends_of(20, 50, 2, start_together), 0);
    assert_int_equal(trends_of(20, 30, 2, recover_at_the_end), 0);
}

static void only_planted_changes_stand_out_from_noise(void **state)
{
    (void)state;
    for (int series = 0; series < 400; series++) {
        g_autofree char *program = g_strdup_printf("p%d", series);
        for (int i = 0; i < (series < 2 ? 60 : 10 + series % 50); i++) {
            double planted = series == 0 ? (i < 40 ? 1 : 1.3) : 1 + i / 100.0;
            add("u", program, i, 900 * (series < 2 ? planted * noise(0.05) : noise(0.5)));
        }
    }
    judge();
    assert_int_equal(fleet.series_compared, 400);
    assert_int_equal(fleet.trends->len, 2);
    for (unsigned i = 0; i < 2; i++)
        assert_in_range(
            strtol(g_array_index(fleet.trends, struct trend, i).slow->digest->program + 1, NULL,
                   10),
            0, 1);
}

/* Jobs on four of 20 hosts. Host 7 takes `ratio` times as long. */
static void add_wide_jobs(int first, int count, double ratio, double scatter)
{
    for (int i = first; i < first + count; i++) {
        struct digest *job = add("u", i % 3 ? "ocean" : "air", i, 900);
        int lowest = g_rand_int_range(chance, 0, 17);
        for (int host = lowest; host < lowest + 4; host++)
            made_up_host(job, host, 600 * noise(scatter) * (host == 7 ? ratio : 1));
    }
}

static void a_slow_host_is_found_until_it_is_repaired(void **state)
{
    (void)state;
    add_wide_jobs(0, 1000, 1, 0);
    add_wide_jobs(1000, 300, 1.25, 0);
    judge();
    assert_int_equal(fleet.hosts_compared, 20);
    assert_int_equal(fleet.slow_hosts->len, 1);
    const struct slow_host *host = &g_array_index(fleet.slow_hosts, struct slow_host, 0);
    assert_string_equal(host->name, "node0007");
    assert_true(host->ratio == 1.25 && host->slow_jobs == 40 && host->programs == 2);
    add_wide_jobs(1300, 300, 1, 0);
    judge();
    assert_int_equal(fleet.slow_hosts->len, 0);
}

static void no_host_is_slow_by_chance(void **state)
{
    (void)state;
    for (int round = 0; round < 20; round++) {
        g_array_set_size(jobs, 0);
        add_wide_jobs(0, 30 + 10 * round, 1, 0.6);
        judge();
        assert_true(fleet.hosts_compared > 0);
        assert_int_equal(fleet.slow_hosts->len, 0);
    }
}

/* In each job the host in the first place has twice the work. */
static unsigned slow_among(int count, int programs, void (*change)(struct digest *job))
{
    g_array_set_size(jobs, 0);
    for (int i = 0; i < count; i++) {
        struct digest *job = add("u", i % programs ? "ocean" : "air", i, 900);
        for (int host = 0; host < 8; host++)
            made_up_host(job, host, host ? 400 : 800);
        if (change)
            change(job);
    }
    judge();
    return fleet.slow_hosts->len;
}

static void give_roles(struct digest *job)
{
    job->roles = 2;
}

static void thin_out(struct digest *job)
{
    for (unsigned i = 1; i < job->hosts->len; i++)
        g_array_index(job->hosts, struct digest_host, i).ranks = 8;
}

static void one_rank_each(struct digest *job)
{
    for (unsigned i = 0; i < job->hosts->len; i++)
        g_array_index(job->hosts, struct digest_host, i).ranks = 1;
}

static void more_work_is_not_a_slow_host(void **state)
{
    (void)state;
    assert_int_equal(slow_among(5, 2, NULL), 1);
    assert_int_equal(slow_among(4, 2, NULL), 0);
    assert_int_equal(slow_among(30, 1, NULL), 0);
    assert_int_equal(slow_among(30, 2, give_roles), 0);
    assert_int_equal(slow_among(30, 2, thin_out), 0);
    assert_int_equal(slow_among(30, 2, one_rank_each), 0);
}

static void jobs_on_one_host_are_compared_with_like_jobs(void **state)
{
    (void)state;
    for (int i = 0; i < 100; i++) {
        double seconds = (i % 2 ? 100 : 900) * (i % 5 == 3 ? 1.5 : 1);
        made_up_host(add("u", i % 2 ? "ocean" : "air", i, seconds), i % 5, seconds);
    }
    judge();
    assert_int_equal(fleet.slow_hosts->len, 1);
    assert_string_equal(g_array_index(fleet.slow_hosts, struct slow_host, 0).name, "node0003");
    assert_true(g_array_index(fleet.slow_hosts, struct slow_host, 0).ratio == 1.5);
}

static struct digest *sample(int number)
{
    struct digest *job = made_up_job("u", "oce\xff\nan", number, 900 + 30 * number);
    made_up_finding(job, "imbalance", "Load imbalance", 90);
    job->lost_seconds = 90;
    for (int host = 0; host < 3; host++)
        made_up_host(job, (host + number) % 3, (host + number) % 3 ? 500 : 800);
    g_ptr_array_add(job->metrics, (char *)digest_text("time"));
    return job;
}

static void a_digest_survives_encoding(void **state)
{
    (void)state;
    g_autoptr(GBytes) bytes = digest_encode(keep(sample(0)));
    struct digest *copy = keep(digest_decode(bytes));
    g_autoptr(GBytes) again = digest_encode(copy);
    assert_true(g_bytes_equal(bytes, again));
    assert_ptr_equal(copy->program, digest_text("oce\xff\nan"));
    assert_true(copy->seconds == 900 && isnan(copy->parallel));
    assert_true(digest_main_finding(copy)->gain == 90 && copy->hosts->len == 3);
}

/* A user can write any digest, with a checksum that fits. */
static void changed_digests_do_no_harm(void **state)
{
    (void)state;
    for (int i = 0; i < 3000; i++) {
        struct digest *sound = sample(i % 100);
        size_t size;
        uint8_t *data = g_bytes_unref_to_data(digest_encode(sound), &size);
        digest_destroy(sound);
        for (int k = 0; k <= i % 8; k++)
            data[g_rand_int_range(chance, 0, (int)size)] = (uint8_t)g_rand_int(chance);
        g_autoptr(GBytes) bytes = g_bytes_new_take(data, i % 50 ? size : size / 2);
        struct digest *changed = digest_decode(bytes);
        if (changed)
            keep(changed);
    }
    assert_in_range(jobs->len, 100, 2900);
    judge();
    assert_true(fleet.total.lost_hours <= fleet.total.core_hours);
    enum status (*const formats[])(FILE *, void *) = {fleet_print_text, fleet_print_html,
                                                      fleet_print_json};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        char *text;
        size_t size;
        FILE *out = open_memstream(&text, &size);
        formats[i](out, &(struct fleet_report){&fleet, "jobs", INT32_MAX});
        fclose(out);
        assert_true(g_utf8_validate(text, (gssize)size, NULL));
        assert_null(strpbrk(text, "\x1b\r\a"));
        free(text);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_loss_counts_once),
        TEST(of_two_files_of_a_job_the_fuller_counts),
        TEST(a_step_is_found_with_its_date_and_cost),
        TEST(a_step_among_scattered_jobs_is_dated_exactly),
        TEST(few_jobs_and_small_steps_give_no_verdict),
        TEST(unlike_jobs_are_not_compared),
        TEST(jobs_in_folders_of_their_own_are_compared_if_they_send_the_same),
        TEST(one_bad_hour_and_a_mended_program_give_no_verdict),
        TEST(only_planted_changes_stand_out_from_noise),
        TEST(a_slow_host_is_found_until_it_is_repaired),
        TEST(no_host_is_slow_by_chance),
        TEST(more_work_is_not_a_slow_host),
        TEST(jobs_on_one_host_are_compared_with_like_jobs),
        TEST(a_digest_survives_encoding),
        TEST(changed_digests_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
