#include "tools/fleet/sections.h"

#include "io/text/safe.h"
#include "io/text/table.h"

#include <math.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

struct figure fleet_amount(double amount)
{
    if (amount >= 99.95)
        return units_count((uint128)round(fmin(amount, 1e30)));
    struct figure figure = {"0"};
    if (amount >= 1e-9)
        g_snprintf(figure.text, sizeof figure.text, "%.*f", 2 - (int)floor(log10(amount)), amount);
    return figure;
}

static struct figure counted(double count, const char *noun)
{
    return units_counted((uint64_t)fmax(count, 0), noun);
}

static const char *known(const char *text)
{
    return *text ? text : "(unknown)";
}

char *fleet_scope(const struct fleet *fleet)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s of %s and %s", counted(fleet->jobs->len, "job").text,
                    counted(fleet->programs->len, "program").text,
                    counted(fleet->users->len, "user").text);
    if (*fleet->first_date)
        g_string_append_printf(text, ", %.10s to %.10s", fleet->first_date, fleet->last_date);
    return g_string_free(text, FALSE);
}

static unsigned shown(const struct fleet_page *out, unsigned count)
{
    return MIN(count, out->report->top);
}

static void say_rest(const struct fleet_page *out, unsigned count)
{
    if (count > out->report->top)
        page_note(&out->page, "%s more; --all shows them.",
                  units_count(count - out->report->top).text);
}

/* For a command. The result is freed with g_free(). */
static char *operand(const struct fleet_job *job)
{
    g_autofree char *path = g_strconcat(*job->name == '-' ? "./" : "", job->name, NULL);
    return text_quote(path);
}

/* A command must stay on one line, to be copied. */
static void suggest(const struct fleet_page *out, const char *view, const struct fleet_job *job,
                    const struct fleet_job *other)
{
    g_autofree char *first = operand(job), *second = other ? operand(other) : NULL;
    struct page page = out->page;
    page.width = 0;
    page_styled(&page, STYLE_FAINT, "  See: h5-report %s%s%s%s", view, first, second ? " " : "",
                second ? second : "");
}

static void finish_table(const struct fleet_page *out, struct table *table, unsigned count)
{
    table_print(table, &out->page);
    table_destroy(table);
    say_rest(out, count);
}

static void print_tallies(const struct fleet_page *out, const char *title, const char *heading,
                          const GPtrArray *tallies)
{
    out->start_section(out, title);
    struct table *table = table_create();
    table_add_column(table, heading, TABLE_TEXT);
    table_add_optional_column(table, "Jobs", TABLE_NUMBER, 1);
    table_add_column(table, "Core-hours", TABLE_NUMBER);
    table_add_column(table, "Lost", TABLE_NUMBER);
    table_add_optional_column(table, "Lost %", TABLE_NUMBER, 3);
    table_add_optional_column(table, "Efficiency", TABLE_NUMBER, 2);
    for (unsigned i = 0; i < shown(out, tallies->len); i++) {
        const struct tally *tally = tallies->pdata[i];
        table_add(table, known(tally->name));
        table_add(table, units_count(tally->jobs).text);
        table_add(table, fleet_amount(tally->core_hours).text);
        table_add(table, fleet_amount(tally->lost_hours).text);
        table_add(table, units_percent(tally->lost_hours, tally->core_hours).text);
        table_add(table, units_percent(tally_efficiency(tally), 1).text);
    }
    finish_table(out, table, tallies->len);
}

static void print_kinds(const struct fleet_page *out, const struct fleet *fleet)
{
    out->start_section(out, "By kind of finding");
    if (fleet->unjudged_jobs)
        page_line(&out->page, "Not judged, so with no loss here: %s from .cali files.",
                  counted(fleet->unjudged_jobs, "job").text);
    if (!fleet->kinds->len) {
        if (fleet->unjudged_jobs < fleet->jobs->len)
            page_line(&out->page, "No job has a finding with a sure gain.");
        return;
    }
    struct table *table = table_create();
    table_add_column(table, "Main finding", TABLE_TEXT);
    table_add_optional_column(table, "Jobs", TABLE_NUMBER, 1);
    table_add_column(table, "Lost", TABLE_NUMBER);
    table_add_optional_column(table, "Of all lost", TABLE_NUMBER, 2);
    for (unsigned i = 0; i < shown(out, fleet->kinds->len); i++) {
        const struct tally *tally = fleet->kinds->pdata[i];
        const struct digest_finding *finding = digest_main_finding(tally->worst->digest);
        table_add(table, finding->title);
        table_add(table, units_count(tally->jobs).text);
        table_add_format(table, "%s%s", finding->gain_is_bound > 0 ? "up to " : "",
                         fleet_amount(tally->lost_hours).text);
        table_add(table, units_percent(tally->lost_hours, fleet->total.lost_hours).text);
    }
    finish_table(out, table, fleet->kinds->len);
    page_note(&out->page, "Lost is an estimate, in core-hours: what each job's largest sure "
                          "finding would gain, times its cores. Gains overlap, so a job's other "
                          "findings are not added. Efficiency is the parallel one.");
}

static void print_cause(const struct fleet_page *out, const struct tally *cause)
{
    const struct digest *job = cause->worst->digest;
    const struct digest_finding *finding = digest_main_finding(job);
    page_styled(&out->page, STYLE_STRONG, "%s of %s: %s, %s %s core-hours in %s",
                known(job->executable), known(job->user), finding->title,
                finding->gain_is_bound > 0 ? "up to" : "about",
                fleet_amount(cause->lost_hours).text, counted(cause->jobs, "job").text);
    page_line(&out->page, "  %s %s%s%.10s lost %s of %s on %s. %s",
              cause->jobs > 1 ? "At worst, job" : "Job",
              *job->batch_job ? job->batch_job : known(job->job), *job->date ? " of " : "",
              job->date, units_time(job->lost_seconds * 1e9).text,
              units_time(job->seconds * 1e9).text, counted(job->cores, "core").text, finding->text);
    suggest(out, "", cause->worst, NULL);
}

static void print_causes(const struct fleet_page *out, const GPtrArray *causes)
{
    if (causes->len)
        out->start_section(out, "Jobs most worth a look");
    for (unsigned i = 0; i < shown(out, causes->len); i++)
        print_cause(out, causes->pdata[i]);
    say_rest(out, causes->len);
}

static void print_trend(const struct fleet_page *out, const struct trend *trend)
{
    const struct digest *job = fleet_job_at(trend->series, trend->first_slow)->digest;
    g_autofree char *command = text_shorten(job->command, 120);
    page_styled(&out->page, STYLE_STRONG, "%s of %s: %.0f%% slower since %.10s",
                known(job->executable), known(job->user), (trend->after / trend->before - 1) * 100,
                job->date);
    page_line(&out->page,
              "  On %s, %s took a median of %s before, and %s have taken %s since, which has cost "
              "%s core-hours. Their command: %s",
              counted(job->job_size, "rank").text, counted(trend->first_slow, "job").text,
              units_time(trend->before * 1e9).text,
              units_count(trend->series->len - trend->first_slow).text,
              units_time(trend->after * 1e9).text, fleet_amount(trend->extra_hours).text, command);
    if (!fleet_series_has_one_folder(trend->series))
        page_line(&out->page, "  They ran in different folders and sent the same amount of data. "
                              "Check that their inputs ask for the same work.");
    if (out->draw_trend)
        out->draw_trend(out, trend);
    suggest(out, "diff ", trend->fast, trend->slow);
}

static void print_trends(const struct fleet_page *out, const struct fleet *fleet)
{
    out->start_section(out, "Programs that got slower");
    for (unsigned i = 0; i < shown(out, fleet->trends->len); i++)
        print_trend(out, &g_array_index(fleet->trends, struct trend, i));
    say_rest(out, fleet->trends->len);
    if (!fleet->series_compared)
        page_line(&out->page, "Not judged: no user ran %d like jobs, one after another.",
                  2 * LEAST_TREND_JOBS);
    else if (!fleet->trends->len)
        page_line(&out->page, "None stands out from the noise, among %s that ran often enough.",
                  counted(fleet->series_compared, "command").text);
}

static void print_hosts(const struct fleet_page *out, const struct fleet *fleet)
{
    out->start_section(out, "Hosts that are slow across jobs");
    for (unsigned i = 0; i < shown(out, fleet->slow_hosts->len); i++) {
        const struct slow_host *host = &g_array_index(fleet->slow_hosts, struct slow_host, i);
        page_styled(&out->page, STYLE_STRONG, "%s: %.0f%% slower than other hosts",
                    known(host->name), (host->ratio - 1) * 100);
        page_line(&out->page, "  It was slow in %u of its latest %u jobs, with %s, last on %.10s.",
                  host->slow_jobs, host->jobs, counted(host->programs, "program").text,
                  host->latest->digest->date);
        suggest(out, "ranks --hosts ", host->latest, NULL);
    }
    say_rest(out, fleet->slow_hosts->len);
    if (!fleet->hosts_compared)
        page_line(&out->page, "Not judged: no host could be compared with others in %d jobs.",
                  LEAST_HOST_JOBS);
    else if (!fleet->slow_hosts->len)
        page_line(&out->page, "None stands out from the noise, among %s with enough jobs.",
                  counted(fleet->hosts_compared, "host").text);
}

static void print_incomplete(const struct fleet_page *out, const GPtrArray *jobs)
{
    if (!jobs->len)
        return;
    out->start_section(out, "Jobs that ended early");
    struct table *table = table_create();
    table_add_column(table, "Program", TABLE_TEXT);
    table_add_column(table, "User", TABLE_TEXT);
    table_add_column(table, "Job", TABLE_TEXT);
    table_add_column(table, "Core-hours, at least", TABLE_NUMBER);
    table_add_column(table, "Profile", TABLE_TEXT);
    for (unsigned i = 0; i < shown(out, jobs->len); i++) {
        const struct fleet_job *job = fleet_job_at(jobs, i);
        table_add(table, known(job->digest->executable));
        table_add(table, known(job->digest->user));
        table_add(table, *job->digest->batch_job ? job->digest->batch_job : "-");
        table_add(table, fleet_amount(job->core_hours).text);
        table_add(table, job->name);
    }
    finish_table(out, table, jobs->len);
    page_note(&out->page, "These did not reach MPI_Finalize. That alone does not count as a loss, "
                          "since they may have saved their work. A killed job counts only up to "
                          "its last sign of life, so one that hung may have used far more.");
}

static void print_skipped(const struct fleet_page *out, const GPtrArray *skipped)
{
    if (skipped->len)
        out->start_section(out, "Skipped");
    for (unsigned i = 0; i < shown(out, skipped->len); i++)
        page_styled(&out->page, STYLE_WARNING, "%s", (const char *)skipped->pdata[i]);
    say_rest(out, skipped->len);
}

void fleet_print_sections(const struct fleet_page *out)
{
    const struct fleet *fleet = out->report->fleet;
    print_tallies(out, "By program", "Program", fleet->programs);
    print_tallies(out, "By user", "User", fleet->users);
    print_kinds(out, fleet);
    print_causes(out, fleet->causes);
    print_trends(out, fleet);
    print_hosts(out, fleet);
    print_incomplete(out, fleet->incomplete);
    print_skipped(out, fleet->skipped);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
