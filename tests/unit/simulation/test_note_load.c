/* No analyst is sent the calls of all ranks. */
#include "tests/unit/simulation/patterns.h"
#include "tests/unit/simulation/trial.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { NOTES_OF_A_MEMBER = 256 }; /* bytes */

/* Returns the most bytes that one analyst was sent in one round. */
static size_t largest_inbox(struct trial *trial)
{
    int32_t size = trial->run->size;
    struct notes *boxes = g_new0(struct notes, 2 * (size_t)size), outbox = {0};
    struct bulletin heard = {0};
    size_t largest = 0;
    trial_hire(trial);
    for (int round = 0; round == 0 || bulletin_goes_on(&heard); round++) {
        struct notes *inboxes = &boxes[round % 2 ? size : 0], *next = &boxes[round % 2 ? 0 : size];
        struct bulletin all = {0}, said;
        for (int32_t rank = 0; rank < size; rank++) {
            largest = MAX(largest, inboxes[rank].bytes.size);
            analyst_step(trial->analysts[rank], &inboxes[rank], &heard, &outbox, &said);
            bulletin_join(&all, &said);
            notes_empty(&inboxes[rank]);
            for (const struct note *note = NULL; (note = notes_next(&outbox, note));)
                notes_copy(&next[note->to], note);
            notes_empty(&outbox);
        }
        heard = all;
    }
    assert_int_equal(trial_conclude(trial, &heard), STATUS_OK);
    for (int32_t i = 0; i < 2 * size; i++)
        bytes_clear(&boxes[i].bytes);
    bytes_clear(&outbox.bytes);
    g_free(boxes);
    return largest;
}

static size_t load_of(enum pattern pattern, int32_t size, uint32_t steps)
{
    struct run *run = run_create(size, 1);
    phase_play(run, &(struct phase){pattern, steps, .work = 100000, .noise = 10000, .cost = 3000,
                                    .imbalance = IMBALANCE_STATIC, .extra = 100000,
                                    .collective = LINK_ALL});
    struct trial *trial = trial_create(run, TRACED);
    size_t load = largest_inbox(trial);
    trial_destroy(trial);
    return load;
}

/* Hosts are chosen by a hash, so the busiest of more ranks has somewhat more. One that hosts a
 * collective, or the end of the run, also gets a note or two from each member. */
static void sixteen_times_the_ranks(void **state)
{
    (void)state;
    static const struct {
        enum pattern pattern;
        uint32_t steps;
    } programs[] = {{PATTERN_COLLECTIVE, 600}, {PATTERN_HALO, 40}, {PATTERN_PIPELINE, 100}};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        size_t few = load_of(programs[i].pattern, 32, programs[i].steps);
        size_t many = load_of(programs[i].pattern, 512, programs[i].steps);
        print_message("%zu bytes on 32 ranks, and %zu on 512\n", few, many);
        assert_true(many < 2 * few + 512 * NOTES_OF_A_MEMBER);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sixteen_times_the_ranks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
