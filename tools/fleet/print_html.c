/* A fleet as one web page, which has no script and loads nothing. */
#include "io/text/safe.h"
#include "tools/fleet/sections.h"
#include "tools/html/html.h"

#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 8, MOST_DOTS = 400 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; "
    "form-action 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>pmpiprof fleet</title>\n<style>\n";

static const char own_style[] =
    ".masthead { padding-bottom: 12px; }\n"
    ".sections { display: grid; grid-template-columns: 1fr 1fr; gap: 14px; margin: 14px 0; }\n"
    ".sections .card { grid-column: 1 / -1; margin: 0; }\n"
    ".sections p { margin: 4px 0; }\n"
    ".sections p.strong { margin-top: 14px; }\n"
    ".sections td.text { min-width: 9em; white-space: normal; overflow-wrap: anywhere; }\n"
    "@media (min-width: 1100px) { .sections .card:nth-child(-n + 2) { grid-column: auto; } }\n"
    "svg circle.slow { fill: var(--wait); }\n"
    "</style>\n</head>\n<body>\n";

struct writer {
    FILE *out;
    bool in_section, in_table;
    bool are_text[MOST_COLUMNS];
};

static const char *const style_classes[] = {[STYLE_PLAIN] = "plain",
                                            [STYLE_STRONG] = "strong",
                                            [STYLE_FAINT] = "note",
                                            [STYLE_WARNING] = "notice"};

/* All of the user's text goes through here. */
static void put_element(FILE *out, const char *tag, const char *class, const char *bytes)
{
    char *safe = text_safe(bytes), *escaped = g_markup_escape_text(safe, -1);
    fprintf(out, "<%s class=\"%s\">%s</%s>", tag, class, escaped, tag);
    g_free(escaped);
    g_free(safe);
}

static void end_table(struct writer *writer)
{
    if (writer->in_table)
        fputs("</table></div>\n", writer->out);
    writer->in_table = false;
}

static void end_section(struct writer *writer)
{
    end_table(writer);
    if (writer->in_section)
        fputs("</section>\n", writer->out);
}

static void take_line(void *context, enum style style, const char *text)
{
    struct writer *writer = context;
    end_table(writer);
    put_element(writer->out, "p", style_classes[style], text + strspn(text, " "));
    fputc('\n', writer->out);
}

static void put_row(const struct writer *writer, const char *tag, const char *const *cells,
                    unsigned count)
{
    fputs("<tr>", writer->out);
    for (unsigned i = 0; i < MIN(count, MOST_COLUMNS); i++)
        put_element(writer->out, tag, writer->are_text[i] ? "text" : "number", cells[i]);
    fputs("</tr>\n", writer->out);
}

static void start_table(void *context, const char *const *headings, const bool *are_text,
                        unsigned count)
{
    struct writer *writer = context;
    memcpy(writer->are_text, are_text, MIN(count, MOST_COLUMNS) * sizeof *are_text);
    writer->in_table = true;
    fputs("<div class=\"scroller\"><table>\n", writer->out);
    put_row(writer, "th", headings, count);
}

static void take_row(void *writer, enum style style, const char *const *cells, unsigned count)
{
    (void)style;
    put_row(writer, "td", cells, count);
}

static void start_section(const struct fleet_page *out, const char *title)
{
    struct writer *writer = out->page.reader->context;
    end_section(writer);
    writer->in_section = true;
    fputs("<section class=\"card\">", writer->out);
    put_element(writer->out, "h2", "title", title);
}

static double height_of(const struct trend *trend, double seconds)
{
    return 100 - 95 * fmin(seconds / (1.4 * trend->after), 1);
}

static void draw_median(FILE *out, const struct trend *trend, double seconds, double from,
                        double to)
{
    double y = height_of(trend, seconds);
    fprintf(out, "<path class=\"ideal\" d=\"M%.1f %.1fH%.1f\"/>", from, y, to);
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%s</text>",
            CLAMP((from + to) / 2, 30, 590), y - 12, units_time(seconds * 1e9).text);
}

/* Each job's time, in the order of their starts, on an axis from zero. */
static void draw_trend(const struct fleet_page *page, const struct trend *trend)
{
    FILE *out = ((struct writer *)page->page.reader->context)->out;
    unsigned count = trend->series->len;
    double step = 600.0 / count, change = 10 + step * trend->first_slow;
    fputs("<svg viewBox=\"0 0 620 120\" role=\"img\" aria-label=\"The time of each job\">"
          "<path class=\"grid\" d=\"M10 100H610\"/>",
          out);
    draw_median(out, trend, trend->before, 10, change);
    draw_median(out, trend, trend->after, change, 610);
    for (unsigned i = 0; i < count; i += 1 + count / MOST_DOTS)
        fprintf(out, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\"/>",
                i < trend->first_slow ? "fast" : "slow", 10 + step * (i + 0.5),
                height_of(trend, fleet_job_at(trend->series, i)->digest->seconds));
    fputs("<text x=\"10\" y=\"115\">First job</text>"
          "<text x=\"610\" y=\"115\" text-anchor=\"end\">Latest job</text></svg>\n",
          out);
}

static void put_figure(FILE *out, const char *title, struct figure figure, const char *note)
{
    fputs("<div class=\"card figure\">", out);
    put_element(out, "h3", "title", title);
    put_element(out, "strong", "number", figure.text);
    put_element(out, "p", "note", note);
    fputs("</div>\n", out);
}

static void put_figures(FILE *out, const struct fleet *fleet)
{
    const struct tally *total = &fleet->total;
    char note[200];
    fputs("<div class=\"columns figures\">\n", out);
    g_snprintf(note, sizeof note, "%s ended early; %s skipped",
               units_count(fleet->incomplete->len).text, units_count(fleet->skipped->len).text);
    put_figure(out, "Jobs", units_count(total->jobs), note);
    put_figure(out, fleet->incomplete->len ? "Core-hours, at least" : "Core-hours",
               fleet_amount(total->core_hours), "A core for each busy thread");
    g_snprintf(note, sizeof note, "%s of all; an estimate",
               units_percent(total->lost_hours, total->core_hours).text);
    put_figure(out, "Core-hours lost", fleet_amount(total->lost_hours), note);
    put_figure(out, "Parallel efficiency", units_percent(total->useful_hours, total->rated_hours),
               "Weighted by core-hours");
    g_snprintf(note, sizeof note, "In the %s whose hosts report it",
               units_counted(fleet->energy_jobs, "job").text);
    if (fleet->energy_jobs)
        put_figure(out, "Energy, kWh", fleet_amount(fleet->energy_joules / 3.6e6), note);
    fputs("</div>\n", out);
}

enum status fleet_print_html(FILE *out, void *context)
{
    const struct fleet_report *report = context;
    struct writer writer = {.out = out};
    const struct page_reader reader = {take_line, start_table, take_row, &writer};
    g_autofree char *scope = fleet_scope(report->fleet);
    fprintf(out, "%s%s%s<header><div class=\"masthead\">", head, (const char *)html_style,
            own_style);
    put_element(out, "h1", "title", report->name);
    put_element(out, "span", "note", scope);
    fputs("</div></header>\n<main>\n", out);
    put_figures(out, report->fleet);
    fputs("<div class=\"sections\">\n", out);
    fleet_print_sections(
        &(struct fleet_page){report, {.reader = &reader}, start_section, draw_trend});
    end_section(&writer);
    fputs("</div>\n</main>\n</body>\n</html>\n", out);
    return STATUS_OK;
}
