/* What a comparison reads of a run, besides its tree. */
#include "tests/unit/viewer/scene.h"
#include "tools/compare/terms.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The first of two ranks has a whole timeline. */
static bool is_traced(struct timeline second, bool measured)
{
    struct scene *scene = scene_create(2, 2);
    scene_work(scene, EACH_RANK, NONE, 1);
    scene_analyse(scene, EACH_RANK);
    for (int id = 0; id < 2; id++) {
        scene_rank(scene, id)->timeline = id ? second : (struct timeline){.traced = true};
        scene_rank(scene, id)->wait_total->measured = measured;
    }
    struct run run;
    assert_int_equal(run_read(&run, "run", scene_finish(scene)), STATUS_OK);
    scene_destroy(scene);
    return run.is_traced;
}

static void a_run_is_traced_only_if_all_timelines_were_analysed(void **state)
{
    (void)state;
    assert_true(is_traced((struct timeline){.traced = true}, true));
    assert_false(is_traced((struct timeline){.traced = true}, false));
    assert_false(is_traced((struct timeline){.traced = true, .dropped = 1}, true));
    assert_false(is_traced((struct timeline){0}, true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_is_traced_only_if_all_timelines_were_analysed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
