#include "tests/unit/viewer/expect.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct analysis analyse(struct scene *scene)
{
    struct analysis analysis;
    assert_int_equal(analysis_make(&analysis, scene_finish(scene)), STATUS_OK);
    scene_destroy(scene);
    return analysis;
}

double gain_of(struct scene *scene, const char *kind)
{
    struct analysis analysis = analyse(scene);
    double gain = 0;
    for (size_t i = 0; i < analysis.count; i++)
        gain += strcmp(analysis.findings[i].kind->name, kind) ? 0 : analysis.findings[i].gain;
    analysis_clear(&analysis);
    return gain / 1e9;
}

static void compare(const struct analysis *analysis, const struct expected *expected, size_t count)
{
    if (analysis->count > count)
        fail_msg("a finding too many: %s", analysis->findings[count].text);
    for (size_t i = 0; i < MIN(count, analysis->count); i++) {
        const struct finding *finding = &analysis->findings[i];
        assert_string_equal(finding->kind->name, expected[i].kind);
        assert_string_equal(finding->where, expected[i].where);
        assert_int_equal(finding->rank, expected[i].rank);
        assert_float_equal(finding->gain / 1e9, expected[i].seconds, 1e-4);
        assert_int_equal(finding->unreliable,
                         i > 0 && strcmp(expected[0].kind, "shared_cores") == 0);
    }
    assert_int_equal(analysis->count, count);
}

static void assert_says(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("'%s' is not in: %s", words, text);
}

void expect_all(struct scene *scene, const struct expected *expected, size_t count)
{
    struct analysis analysis = analyse(scene);
    compare(&analysis, expected, count);
    assert_int_equal(analysis.healthy, count == 0);
    analysis_clear(&analysis);
}

void expect(struct scene *scene, struct expected expected)
{
    expect_all(scene, &expected, 1);
}

void expect_saying(struct scene *scene, struct expected expected, bool uncertain, const char *words)
{
    struct analysis analysis = analyse(scene);
    compare(&analysis, &expected, 1);
    assert_says(analysis.findings[0].text, words);
    assert_int_equal(analysis.findings[0].uncertain, uncertain);
    analysis_clear(&analysis);
}

void expect_health(struct scene *scene)
{
    expect_all(scene, NULL, 0);
}

void expect_verdict(struct scene *scene, const char *words)
{
    struct analysis analysis = analyse(scene);
    compare(&analysis, NULL, 0);
    assert_false(analysis.healthy);
    assert_says(analysis.verdict, words);
    analysis_clear(&analysis);
}
