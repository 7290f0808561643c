/* h5-report summary: the verdict on a job, then where its time went. */
#include "tools/viewer/views/summary.h"

#include "io/gaps.h"
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/analysis/gpus.h"
#include "tools/analysis/throttled.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/gpu_figures.h"
#include "tools/viewer/views/measures.h"
#include "tools/viewer/views/summary_parts.h"
#include "tools/viewer/views/thread_figures.h"
#include "tools/viewer/views/views.h"

/* Off a terminal, the summary still goes to a person: to a job's log, or to summary.txt. */
enum { LOG_WIDTH = 100 };
enum { SCREEN_FINDINGS = 3, SCREEN_LINES = 24, SHOWN_ROLES = 4 };
enum { LEAST_ROWS = 3, MOST_ROWS = 10, FULL_ROWS = 40, LINES_AROUND_ROWS = 2 };

static void print_heading(struct profile_file *file, double in_open_calls, const struct page *page)
{
    const struct profile *profile = profile_file_profile(file);
    const struct spread *totals = profile->totals;
    const struct fact *command = profile_find_fact(profile, FACT_RUN, "command");
    g_autofree char *shortened = text_shorten(command ? command->text : "(no command was recorded)",
                                              page->width - (int)sizeof "pmpiprof:");
    page_styled(page, STYLE_STRONG, "pmpiprof: %s", shortened);
    g_autoptr(GString) text = g_string_new(units_counted(profile->rank_count, "rank").text);
    if (!profile_lacks(profile, GAP_HOSTS))
        g_string_append_printf(text, " on %s",
                               units_counted(profile_file_host_count(file), "host").text);
    g_string_append_printf(text, " ran for %s%s",
                           spread_has_range(totals[TOTAL_RUN]) ? "" : "at least ",
                           units_time((double)totals[TOTAL_RUN].max).text);
    if (!profile_lacks(profile, total_name(TOTAL_MPI)))
        g_string_append_printf(
            text, ", and spent %s of it in MPI",
            units_percent((double)totals[TOTAL_MPI].sum + in_open_calls, measure_whole_run(profile))
                .text);
    page_line(page, "%s.", text->str);
}

static void print_efficiency(const struct efficiency *efficiency, const struct page *page)
{
    if (efficiency->absent) {
        page_line(page, "No efficiency figures: %s.", efficiency->absent);
        return;
    }
    page_line(page, "Parallel efficiency %s = load balance %s x communication %s",
              units_percent(efficiency->parallel, 1).text,
              units_percent(efficiency->load_balance, 1).text,
              units_percent(efficiency->communication, 1).text);
    if (!efficiency->is_split)
        return;
    g_autofree char *doubt =
        g_strdup_printf(" (estimated, +-%s)", units_percent(efficiency->transfer_error, 1).text);
    page_line(page, "Communication %s = serialization %s x transfer %s%s",
              units_percent(efficiency->communication, 1).text,
              units_percent(efficiency->serialization, 1).text,
              units_percent(efficiency->transfer, 1).text, efficiency->is_estimated ? doubt : "");
}

static void print_roles(const struct rank_roles *roles, double run, const struct page *page)
{
    if (roles->count < 2)
        return;
    g_autoptr(GString) text = g_string_new("Roles, with their useful time:");
    for (uint32_t i = 0; i < MIN(roles->count, SHOWN_ROLES); i++) {
        label_rank_role(g_string_append(text, i ? "; " : " "), roles, i);
        g_string_append_printf(text, " %s", units_percent(roles->roles[i].work, run).text);
    }
    if (roles->count > SHOWN_ROLES)
        g_string_append_printf(text, "; and %u more", roles->count - SHOWN_ROLES);
    page_line(page, "%s", text->str);
}

static void print_finding(const struct finding *finding, size_t number, double run,
                          const char *name, const struct page *page)
{
    if (finding->kind->has_no_gain)
        page_styled(page, STYLE_STRONG, "%zu. %s", number, finding->kind->title);
    else
        page_styled(page, finding->kind->distorts ? STYLE_WARNING : STYLE_STRONG,
                    "%zu. %s: a fix gains %s %s (%s of the run)%s", number, finding->kind->title,
                    finding_gain_words(finding), units_time(finding->gain).text,
                    units_percent(finding->gain, run).text,
                    finding->unreliable ? "; unreliable, as cores were shared" : "");
    page_line(page, "   %s", finding->text);
    /* A command is never wrapped, so that it can be copied. */
    g_autofree char *command = finding_command(finding, name);
    page_styled(&(struct page){.out = page->out, .colour = page->colour}, STYLE_FAINT, "   See: %s",
                command);
}

/* Names the views that only an annotated program has anything for. */
static void print_marks(const struct profile *profile, const char *quoted, const struct page *page)
{
    static const enum node_kind kinds[] = {NODE_LOOP, NODE_COUNTER, NODE_INTERVAL};
    bool present[NODE_KIND_COUNT] = {false};
    for (uint32_t i = 0; i < profile->node_count; i++)
        present[profile->nodes[i].kind] = true;
    g_autoptr(GString) views = g_string_new(NULL);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (present[kinds[i]])
            g_string_append_printf(views, "%s%ss", views->len ? ", " : "",
                                   node_kind_name(kinds[i]));
    if (views->len)
        page_line(page, "The program's own marks: h5-report VIEW %s, with %s", quoted, views->str);
}

static void print_cost(const struct profile *profile, const struct page *page)
{
    const struct spread *totals = profile->totals;
    if (totals[TOTAL_PROFILER].sum == 0)
        return;
    uint64_t untimed = 0;
    for (uint32_t i = 0; i < profile->node_count; i++)
        untimed += (uint64_t)throttled_calls(profile, i);
    page_line(page, "Profiling cost about %s per rank, or %s of the run, for %s%s%s in all.",
              units_time(spread_mean(totals[TOTAL_PROFILER], profile->rank_count)).text,
              units_percent((double)totals[TOTAL_PROFILER].sum, measure_whole_run(profile)).text,
              units_counted((uint64_t)totals[TOTAL_EVENTS].sum, "event").text,
              untimed ? " and " : "", untimed ? units_counted(untimed, "throttled call").text : "");
    if (profile_has_device_work(profile))
        page_line(page, "That leaves out most of the cost for GPUs.");
}

struct layout {
    struct profile_file *file;
    const struct analysis *analysis;
    const char *name;
    size_t findings; /* how many are shown */
    bool omits_places, is_full;
    const struct open_calls *open;
};

static struct page fitted(const struct page *page)
{
    return (struct page){.out = page->out,
                         .width = page->width ? MIN(page->width, LOG_WIDTH) : LOG_WIDTH,
                         .colour = page->colour};
}

/* A finding with no gain comes last, so the screen may have no room for it. */
static void print_memory(const struct layout *layout, const struct page *page)
{
    const struct profile *profile = profile_file_profile(layout->file);
    struct spread peak = profile->totals[TOTAL_PEAK_RESIDENT];
    if (!peak.max)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Peak memory %s", units_bytes((double)peak.max).text);
    if (profile->job_size > 1)
        g_string_append_printf(text, " on rank %d", peak.max_rank);
    if (profile->rank_count > 1 && peak.min)
        g_string_append_printf(text, "; the mean is %s, and the least %s",
                               units_bytes(spread_mean(peak, profile->rank_count)).text,
                               units_bytes((double)peak.min).text);
    for (size_t i = layout->findings; i < layout->analysis->count; i++)
        if (layout->analysis->findings[i].kind == &memory_growth_kind)
            g_string_append_printf(text, "; rank %d keeps growing",
                                   layout->analysis->findings[i].rank);
    page_line(page, "%s", text->str);
}

static enum status print_above_table(const struct layout *layout, const struct page *page)
{
    const struct analysis *analysis = layout->analysis;
    const struct page prose = fitted(page);
    print_heading(layout->file, layout->open->time, &prose);
    print_efficiency(&analysis->efficiency, &prose);
    thread_figures_print(&analysis->thread_efficiency, &prose);
    double run = (double)profile_file_profile(layout->file)->totals[TOTAL_RUN].max;
    gpu_figures_print(&analysis->gpus, run, &prose);
    print_roles(&analysis->roles, run, &prose);
    print_memory(layout, &prose);
    summary_print_outside(profile_file_profile(layout->file), &analysis->outside, &prose);
    enum status status = STATUS_OK;
    if (layout->omits_places)
        caveats_print_incomplete(profile_file_profile(layout->file), page);
    else
        status = caveats_print_unfinished(layout->file, page);
    if (status)
        return status;
    page_blank(page);
    for (size_t i = 0; i < layout->findings; i++)
        print_finding(&analysis->findings[i], i + 1, run, layout->name, &prose);
    if (analysis->verdict)
        page_line(&prose, "%s", analysis->verdict);
    if (analysis->verdict || layout->is_full)
        summary_print_checks(analysis, &prose);
    page_blank(page);
    return STATUS_OK;
}

static void print_below_table(const struct layout *layout, const struct page *page)
{
    const struct profile *profile = profile_file_profile(layout->file);
    print_cost(profile, page);
    g_autofree char *quoted = text_quote(layout->name);
    print_marks(profile, quoted, page);
    size_t more = layout->analysis->count - layout->findings;
    if (more)
        page_line(page, "%s: h5-report --all %s", units_counted(more, "smaller finding").text,
                  quoted);
    if (profile_is_imported(profile))
        page_line(page, "More: h5-report tree %s (or flat, sites; --help)", quoted);
    else
        page_line(page,
                  "More: h5-report tree %s (or %s%swaits, critical-path, sites, ranks; --help)",
                  quoted, layout->analysis->gpus.used ? "devices, " : "",
                  layout->analysis->thread_efficiency.is_known ? "threads, " : "");
}

/* How many rows of the table fit on the screen. A trial tells, since the text wraps. */
static int room_for_rows(const struct layout *layout, const struct page *page)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    const struct page trial = {.out = open_memstream(&text, &size), .width = page->width};
    if (!trial.out)
        return LEAST_ROWS;
    if (print_above_table(layout, &trial) == STATUS_OK)
        print_below_table(layout, &trial);
    fclose(trial.out);
    int room = SCREEN_LINES - LINES_AROUND_ROWS;
    for (size_t i = 0; i < size; i++)
        room -= text[i] == '\n';
    return room;
}

/* Leaves out findings, but never the first, until the table has room. Returns its rows. */
static unsigned fit_to_screen(struct layout *layout, const struct page *page)
{
    layout->findings = MIN(layout->findings, SCREEN_FINDINGS);
    int room;
    while ((room = room_for_rows(layout, page)) < LEAST_ROWS && layout->findings > 1)
        layout->findings--;
    return (unsigned)CLAMP(room, LEAST_ROWS, MOST_ROWS);
}

static enum status print_analysis(struct profile_file *file, const struct analysis *analysis,
                                  const struct open_calls *open, const char *name,
                                  enum summary_length length, const struct page *page)
{
    bool full = length == SUMMARY_FULL;
    const struct profile *profile = profile_file_profile(file);
    struct layout layout = {file, analysis, name, analysis->count, length == SUMMARY_NO_PLACES,
                            full, open};
    unsigned rows = full ? FULL_ROWS : fit_to_screen(&layout, page);
    struct wait_total job;
    enum status status = job_waits_read(file, &job);
    if (!status)
        status = print_above_table(&layout, page);
    if (status)
        return status;
    const struct page prose = fitted(page);
    status =
        summary_print_hot_spots(profile, open, rows, !job.measured, page->width ? page : &prose);
    if (status)
        return status;
    print_below_table(&layout, page);
    if (full)
        summary_print_facts(profile, page);
    caveats_print_warnings(profile, page);
    return STATUS_OK;
}

enum status summary_print_analysed(struct profile_file *file, const struct analysis *analysis,
                                   const char *name, enum summary_length length,
                                   const struct page *page)
{
    if (length == SUMMARY_JSON) {
        summary_print_json(file, analysis, name, page->out);
        return STATUS_OK;
    }
    struct open_calls open = {0};
    enum status status = caveats_read_open_calls(file, profile_file_profile(file), &open);
    if (!status)
        status = print_analysis(file, analysis, &open, name, length, page);
    g_free(open.by_node);
    return status;
}

static enum status summary_print(struct profile_file *file, const char *name,
                                 enum summary_length length, const struct page *page)
{
    struct analysis analysis;
    enum status status = analysis_make(&analysis, file);
    if (!status)
        status = summary_print_analysed(file, &analysis, name, length, page);
    analysis_clear(&analysis);
    return status;
}

struct request {
    char *format, *rank;
    gboolean all;
};

static enum status show_rank(struct profile_file *file, const char *name,
                             const struct request *request, const struct page *page)
{
    struct rank_view view = {0};
    int32_t rank = 0;
    uint32_t index = 0;
    enum status status = command_number("--rank", request->rank, 0, &rank);
    if (!status)
        status = profile_file_find_rank(file, rank, &index);
    if (!status)
        status = rank_view_load(&view, file, index);
    if (!status)
        status = summary_print_rank(&view, name, request->all, page);
    rank_view_clear(&view);
    return status;
}

static enum status show(struct profile_file *file, const char *name, void *context)
{
    enum { FORMAT_TEXT, FORMAT_JSON };
    static const char *const formats[] = {[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json"};
    const struct request *request = context;
    const struct page page = page_of(stdout);
    size_t format;
    if (command_choose_format(request->format, NULL, formats, COUNT_OF(formats), &format))
        return STATUS_BAD_INPUT;
    if (format == FORMAT_JSON && request->rank)
        return status_fail(STATUS_BAD_INPUT, "findings are about the whole job. For one rank as "
                                             "JSON, try: h5-report export --rank N");
    if (format == FORMAT_JSON)
        return summary_print(file, name, SUMMARY_JSON, &page);
    if (request->rank)
        return show_rank(file, name, request, &page);
    return summary_print(file, name, request->all ? SUMMARY_FULL : SUMMARY_SCREEN, &page);
}

int summary_main(int argc, char **argv)
{
    struct request request = {0};
    const GOptionEntry entries[] = {
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &request.format, "text, the default, or json",
         "FORMAT"},
        {"rank", 'r', 0, G_OPTION_ARG_FILENAME, &request.rank, "Show the report of rank N", "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &request.all,
         "Show every finding, longer tables, and how the job was run", NULL},
        {0},
    };
    return command_show(
        "Shows the job's efficiency, what to fix with what a fix would gain, and where\n"
        "the time went. This is the default view; h5-report --help lists the others.",
        entries, argc, argv, show, &request);
}
