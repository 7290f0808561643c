/* A spool gives back its job; a cut or damaged one, what is intact or a message with its name. */
#include "io/spool/spool.h"
#include "io/spool/spool_format.h"
#include "tests/unit/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH "job.spool"

enum { RANKS = 6, ALL_RANKS = (1 << RANKS) - 1, MOST_BYTES = 16384 };

static const struct synthetic job = {11, RANKS, 24, true};
static char folder[] = "spool-XXXXXX";

/* A whole spool, and where each record ends: first the profile's, then the ranks'. */
static unsigned char bytes[MOST_BYTES];
static size_t ends[1 + RANKS];

static int enter_folder(void **unused)
{
    (void)unused;
    return !mkdtemp(folder) || chdir(folder);
}

static int leave_folder(void **unused)
{
    (void)unused;
    return remove(PATH) || chdir("..") || rmdir(folder);
}

static size_t load_spool(uint64_t max_rows)
{
    assert_int_equal(synthetic_write_spool(&job, max_rows, PATH), STATUS_OK);
    FILE *file = fopen(PATH, "r");
    size_t size = fread(bytes, 1, sizeof bytes, file), end = sizeof(struct spool_header);
    fclose(file);
    for (size_t i = 0; i <= RANKS; i++) {
        struct spool_frame frame;
        memcpy(&frame, bytes + end, sizeof frame);
        ends[i] = end += sizeof frame + frame.size;
    }
    assert_int_equal(end, size);
    return size;
}

static void save_spool(size_t size)
{
    unlink(PATH);
    FILE *file = fopen(PATH, "w");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

/* Checks all that the spool gives. Returns the set of its ranks, and of those with rows. */
static uint64_t read_spool(uint64_t *with_rows)
{
    struct spool_reader *reader;
    struct profile *profile;
    assert_int_equal(spool_open(PATH, &reader, &profile), STATUS_OK);
    struct rank_source source = spool_ranks(reader);
    struct rank rank = {0};
    uint64_t ranks = *with_rows = 0;
    for (bool done;;) {
        assert_int_equal(source.next(source.context, &rank, &done), STATUS_OK);
        if (done)
            break;
        assert_null(synthetic_check_rank(&job, profile, &rank));
        ranks |= UINT64_C(1) << rank.id;
        *with_rows |= (uint64_t)rank.has_rows << rank.id;
    }
    assert_null(synthetic_check_statistics(&job, ranks, profile));
    if (ranks == ALL_RANKS)
        assert_null(synthetic_check_details(&job, ranks, profile));
    else
        assert_non_null(strstr(profile->warnings[profile->warning_count - 1].text,
                               PATH " is cut short or damaged"));
    rank_clear(&rank);
    spool_close(reader);
    profile_destroy(profile);
    return ranks;
}

static void assert_gives(uint64_t ranks)
{
    uint64_t with_rows;
    assert_int_equal(read_spool(&with_rows), ranks);
    assert_int_equal(with_rows, ranks);
}

static void assert_refused(const char *cause)
{
    struct spool_reader *reader;
    struct profile *profile;
    assert_int_not_equal(spool_open(PATH, &reader, &profile), STATUS_OK);
    assert_true(!reader && !profile);
    if (!strstr(status_message(), PATH) || !strstr(status_message(), cause))
        fail_msg("'%s' lacks the file or '%s'", status_message(), cause);
}

static void a_cut_spool_gives_the_ranks_before_the_cut(void **unused)
{
    (void)unused;
    size_t whole = load_spool(UINT64_MAX);
    for (size_t size = whole, ranks = RANKS; size > 0; size--) {
        ranks -= ranks > 0 && size < ends[ranks];
        save_spool(size);
        if (ranks)
            assert_gives((UINT64_C(1) << ranks) - 1);
        else
            assert_refused("short");
    }
}

static void damage_to_one_rank_loses_no_other(void **unused)
{
    (void)unused;
    size_t size = load_spool(UINT64_MAX);
    for (size_t at = sizeof(struct spool_header), record = 0; at < size; at += 5) {
        record += at >= ends[record];
        bytes[at] ^= 1;
        save_spool(size);
        bytes[at] ^= 1;
        if (record)
            assert_gives(ALL_RANKS ^ 1U << (record - 1));
        else
            assert_refused("damaged in its call tree");
    }
}

static void ranks_after_a_hole_are_found(void **unused)
{
    (void)unused;
    size_t size = load_spool(UINT64_MAX);
    memset(bytes + ends[2] - 20, 0, ends[3] - ends[2] + 60);
    save_spool(size);
    assert_gives(0x31);
}

static void statistics_stay_exact_past_max_rows(void **unused)
{
    (void)unused;
    size_t size = load_spool(1);
    uint64_t with_rows;
    assert_int_equal(read_spool(&with_rows), ALL_RANKS);
    assert_int_equal(with_rows, 1);
    save_spool(size - 1);
    assert_refused("max_rows");
}

static void other_files_are_refused_with_the_cause(void **unused)
{
    (void)unused;
    size_t size = load_spool(UINT64_MAX);
    const struct spool_frame huge = {.size = UINT64_MAX / 2, .inverse = ~(UINT64_MAX / 2)};
    memcpy(bytes + sizeof(struct spool_header), &huge, sizeof huge);
    save_spool(size);
    assert_refused("cut short");
    memcpy(bytes, &(struct spool_header){SPOOL_MAGIC, 99}, sizeof(struct spool_header));
    save_spool(size);
    assert_refused("version 99");
    bytes[0] = 'x';
    save_spool(size);
    assert_refused("not a spool");
    unlink(PATH);
    assert_refused("No such file");
    assert_int_equal(mkfifo(PATH, 0600), 0);
    assert_refused("not a file");
    save_spool(0);
    assert_refused("empty");
}

/* Reaching the limit would raise SIGXFSZ, and end this test as it would the user's program. */
static void a_failed_write_leaves_the_earlier_spool(void **unused)
{
    (void)unused;
    size_t size = load_spool(UINT64_MAX);
    struct rlimit old;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &old), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size - 1, old.rlim_max}), 0);
    enum status status = synthetic_write_spool(&job, UINT64_MAX, PATH);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &old), 0);
    assert_int_equal(status, STATUS_SYSTEM);
    assert_string_equal(status_message(), "cannot write " PATH ": File too large");
    assert_int_equal(access(PATH SPOOL_PARTIAL_SUFFIX, F_OK), -1);
    assert_gives(ALL_RANKS);

    assert_int_equal(synthetic_write_spool(&job, UINT64_MAX, "gone/" PATH), STATUS_SYSTEM);
    assert_string_equal(status_message(), "cannot write gone/" PATH ": No such file or directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_spool_gives_the_ranks_before_the_cut),
        cmocka_unit_test(damage_to_one_rank_loses_no_other),
        cmocka_unit_test(ranks_after_a_hole_are_found),
        cmocka_unit_test(statistics_stay_exact_past_max_rows),
        cmocka_unit_test(other_files_are_refused_with_the_cause),
        cmocka_unit_test(a_failed_write_leaves_the_earlier_spool),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
