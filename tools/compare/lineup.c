#include "tools/compare/lineup.h"

#include "tools/compare/blame.h"
#include "tools/compare/cut.h"

#include <string.h>

static const char *program_of(const struct run *run)
{
    return profile_fact_text(run->profile, FACT_RUN, "program");
}

/* Two builds of one program may have different names, but then most of their tree is alike. */
static enum status check_program(const struct lineup *lineup, size_t run)
{
    size_t in_first = 0, in_this = 0, in_both = 0;
    for (unsigned i = 0; i < lineup->terms->len; i++) {
        const struct term *term = &g_array_index(lineup->terms, struct term, i);
        if (part_is_detail(term->part))
            continue;
        in_first += term->shares[0].node != NONE;
        in_this += term->shares[run].node != NONE;
        in_both += term->shares[0].node != NONE && term->shares[run].node != NONE;
    }
    const struct run *first = &lineup->runs[0], *other = &lineup->runs[run];
    if (strcmp(program_of(first), program_of(other)) == 0 || 4 * in_both >= in_first + in_this)
        return STATUS_OK;
    return status_fail(STATUS_BAD_INPUT,
                       "%s is a profile of %s and %s of %s, and most of their tree paths differ. "
                       "To compare them anyway, give --force",
                       first->name, program_of(first), other->name, program_of(other));
}

static enum status check_run(const struct run *run, bool force)
{
    if (!force && !profile_is_complete(run->profile))
        return status_fail(STATUS_BAD_INPUT,
                           "%s is incomplete: %u of its %u ranks reached MPI_Finalize, so its "
                           "times are not those of a whole run. To compare it anyway, give --force",
                           run->name, run->profile->finished_count, run->profile->job_size);
    if (run_time(run) == 0 || !run->profile->job_size)
        return status_fail(STATUS_BAD_INPUT, "%s has no run time to compare", run->name);
    return STATUS_OK;
}

enum status lineup_make(struct lineup *lineup, const struct run *runs, size_t count, bool force)
{
    *lineup = (struct lineup){.runs = runs,
                              .run_count = count,
                              .terms = g_array_new(FALSE, FALSE, sizeof(struct term)),
                              .waiting = g_new0(double, count)};
    for (size_t run = 0; run < count; run++)
        if (check_run(&runs[run], force))
            return STATUS_BAD_INPUT;
    cut_into_terms(lineup);
    for (size_t run = 0; run < count; run++)
        blame_run(lineup, run);

    enum status status = STATUS_OK;
    for (size_t run = 1; !status && !force && run < count; run++)
        status = check_program(lineup, run);
    return status;
}

void lineup_clear(struct lineup *lineup)
{
    if (lineup->terms)
        g_array_unref(lineup->terms);
    g_free(lineup->storage);
    g_free(lineup->waiting);
    *lineup = (struct lineup){0};
}
