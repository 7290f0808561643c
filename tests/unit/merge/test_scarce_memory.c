/* Fails each allocation in turn. Under ASan these also show that no failure leaks. */
#include "io/spool/spool.h"
#include "tests/unit/merge/scarcity.h"
#include "tests/unit/synthetic.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdlib.h>
#include <unistd.h>

static const struct synthetic job = {5, 5, 70, true};

static void a_merge_is_exact_or_reports_its_failure(void **unused)
{
    (void)unused;
    struct profile *into, *from;
    assert_int_equal(synthetic_merge(&job, 1, 4, &from), STATUS_OK);
    long allowed = 0;
    for (bool failed = true; failed; allowed++) {
        assert_int_equal(synthetic_merge(&job, 0, 1, &into), STATUS_OK);
        scarcity_begin(allowed, false);
        enum status status = profile_merge(into, from, NULL);
        failed = scarcity_end();
        assert_int_equal(status, failed ? STATUS_NO_MEMORY : STATUS_OK);
        if (!failed)
            assert_null(synthetic_check_statistics(&job, 0x1f, into));
        profile_destroy(into);
    }
    assert_true(allowed > 10);
    profile_destroy(from);
}

static enum status write_and_read(const char *path)
{
    struct spool_reader *reader;
    struct profile *profile;
    enum status status = synthetic_write_spool(&job, UINT64_MAX, path);
    if (status || (status = spool_open(path, &reader, &profile)))
        return status;
    struct rank_source source = spool_ranks(reader);
    struct rank rank = {0};
    for (bool done = false; !status && !done;)
        status = source.next(source.context, &rank, &done);
    rank_clear(&rank);
    spool_close(reader);
    profile_destroy(profile);
    return status;
}

static void every_failure_on_the_way_through_a_spool_is_reported(void **unused)
{
    (void)unused;
    char path[] = "scarce-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    long allowed = 0;
    for (bool failed = true; failed; allowed++) {
        scarcity_begin(allowed, false);
        enum status status = write_and_read(path);
        failed = scarcity_end();
        assert_int_equal(status, failed ? STATUS_NO_MEMORY : STATUS_OK);
    }
    assert_true(allowed > 100);
    assert_int_equal(unlink(path), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_merge_is_exact_or_reports_its_failure),
        cmocka_unit_test(every_failure_on_the_way_through_a_spool_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
