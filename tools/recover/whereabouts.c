#include "tools/recover/whereabouts.h"

#include "io/text/labels.h"
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/recover/deadlock.h"

enum { MOST_LINKS = 8 };

static void print_link(const struct survey *survey, const struct sighting *link,
                       const struct sighting *next, const struct page *page)
{
    const struct position *at = &link->position;
    g_autoptr(GString) text = g_string_new(NULL);
    if (link->activity == ACTIVITY_FINALIZE) {
        g_string_append(text, "has reached MPI_Finalize");
    } else if (!next && link->life == LIFE_ENDED) {
        g_string_append(text, "has died");
    } else if (link->activity == ACTIVITY_OUTSIDE) {
        g_string_append_printf(text, "has made no MPI call for %s%s",
                               units_time((double)at->nanoseconds).text,
                               at->node == NONE ? "" : ", in ");
        label_path(text, survey->profile, at->node);
        if (link->previous != NONE)
            label_apart(g_string_append(text, ", since "), survey->profile, link->previous);
    } else {
        g_string_append(text, "waits in ");
        label_apart(text, survey->profile, position_call(at));
        if (next)
            g_string_append_printf(text, " for rank %d", next->rank);
        if (at->tag >= 0)
            g_string_append_printf(text, " (tag %d)", at->tag);
    }
    page_line(page, "  rank %d %s", link->rank, text->str);
}

static void print_verdict(const struct knot *knot, const struct page *page)
{
    struct figure time = units_time((double)knot->nanoseconds);
    const char *word = knot->certain ? "Deadlock" : "Probable deadlock";
    g_autoptr(GString) cycle = g_string_new(NULL);
    switch (knot->kind) {
    case KNOT_CYCLE:
        for (unsigned i = 0; i < MIN(knot->links->len, MOST_LINKS); i++)
            g_string_append_printf(cycle, "%d -> ",
                                   ((const struct sighting *)knot->links->pdata[i])->rank);
        page_styled(page, STYLE_WARNING, "%s for %s, in a cycle of %s: %s%s%d", word, time.text,
                    units_counted(knot->links->len, "rank").text, cycle->str,
                    knot->links->len > MOST_LINKS ? "... -> " : "",
                    ((const struct sighting *)knot->links->pdata[0])->rank);
        break;
    case KNOT_DEAD_END:
        page_styled(page, STYLE_WARNING, "%s for %s: a rank waits for one that cannot answer", word,
                    time.text);
        break;
    case KNOT_STANDSTILL:
        page_styled(page, STYLE_WARNING,
                    "Possible deadlock: every rank is in MPI, and no call has ended for %s",
                    time.text);
        break;
    case KNOT_LAGGARD:
        page_styled(page, STYLE_WARNING, "All ranks in MPI have waited for %s, while:", time.text);
        break;
    case KNOT_NONE:
        break;
    }
}

void whereabouts_print_knot(const struct survey *survey, uint64_t patience, bool all,
                            const struct page *page)
{
    struct knot knot = deadlock_find(survey, patience);
    g_autoptr(GPtrArray) links = knot.links;
    if (knot.kind == KNOT_NONE)
        return;
    page_blank(page);
    print_verdict(&knot, page);
    unsigned shown = all ? links->len : MIN(links->len, MOST_LINKS);
    for (unsigned i = 0; i < shown; i++) {
        bool has_next = knot.kind == KNOT_CYCLE || (knot.kind == KNOT_DEAD_END && i == 0);
        print_link(survey, links->pdata[i], has_next ? links->pdata[(i + 1) % links->len] : NULL,
                   page);
    }
    if (shown < links->len)
        page_line(page, "  and %s", units_counted(links->len - shown, "more rank").text);
}

/* A line that a shell reads back as it was, even after the page has made it safe. */
static void append_word(GString *line, const char *word)
{
    g_autofree char *safe = text_safe(word);
    g_string_append_c(line, ' ');
    if (strcmp(safe, word) != 0) {
        g_autofree char *escaped = g_strescape(word, NULL);
        g_auto(GStrv) pieces = g_strsplit(escaped, "'", 0);
        g_autofree char *quoted = g_strjoinv("\\'", pieces);
        g_string_append_printf(line, "$'%s'", quoted);
    } else if (word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-+,@=")]) {
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append(line, quoted);
    } else {
        g_string_append(line, word);
    }
}

static void append_path(GString *line, const char *path)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *absolute = g_build_filename(g_path_is_absolute(path) ? "/" : here, path, NULL);
    append_word(line, absolute);
}

/* The launcher of this install: other hosts may not have it on their PATH. */
static void append_launcher(GString *line)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "");
    g_autofree char *launcher = g_build_filename(folder, "pmpiprof", NULL);
    append_word(line, g_file_test(launcher, G_FILE_TEST_IS_EXECUTABLE) ? launcher : "pmpiprof");
}

static bool may_use(const struct profile *profile, bool open_mpi)
{
    const char *library = profile_fact_text(profile, FACT_RUN, "mpi_library");
    return !*library || g_str_has_prefix(library, "Open MPI") == open_mpi;
}

void whereabouts_print_missing(const struct survey *survey, const struct page *page)
{
    uint32_t job_size = survey->profile->job_size, missing = job_size - survey->ranks->len;
    if (!missing)
        return;
    g_autoptr(GString) ranks = g_string_new(NULL);
    survey_label_missing(ranks, survey);
    page_blank(page);
    page_note(page,
              "%s of %s cannot be seen from here (%s). A rank's data is on its own host. To "
              "collect it, run one of these on the job's hosts, then repeat this command:",
              units_count(missing).text, units_counted(job_size, "rank").text, ranks->str);

    g_autoptr(GString) command = g_string_new(NULL);
    append_launcher(command);
    if (survey->live_dir) {
        append_word(command, "--live-dir");
        append_path(command, survey->live_dir);
    }
    append_word(command, "--collect");
    append_path(command, survey->files.folder);
    struct page unwrapped = {.out = page->out};
    /* Without -n, srun takes the number of tasks from the allocation. */
    page_line(&unwrapped, "  srun --overlap -n \"$SLURM_JOB_NUM_NODES\" --ntasks-per-node=1%s",
              command->str);
    if (may_use(survey->profile, true))
        page_line(&unwrapped, "  mpirun --map-by ppr:1:node%s", command->str);
    if (may_use(survey->profile, false))
        page_line(&unwrapped, "  mpiexec -ppn 1%s", command->str);
}

void whereabouts_print_complaints(const struct survey *survey, const struct page *page)
{
    for (unsigned i = 0; i < survey->complaints->len; i++)
        page_styled(page, STYLE_WARNING, "warning: %s", (const char *)survey->complaints->pdata[i]);
}
