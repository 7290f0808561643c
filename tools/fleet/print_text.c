/* A fleet for a terminal. */
#include "tools/fleet/sections.h"

static void start_section(const struct fleet_page *out, const char *title)
{
    page_blank(&out->page);
    page_styled(&out->page, STYLE_STRONG, "== %s ==", title);
}

enum status fleet_print_text(FILE *out, void *context)
{
    const struct fleet_page sheet = {context, page_of(out), start_section, NULL};
    const struct fleet *fleet = sheet.report->fleet;
    const struct tally *total = &fleet->total;
    g_autofree char *scope = fleet_scope(fleet);
    page_styled(&sheet.page, STYLE_STRONG, "%s: %s", sheet.report->name, scope);
    page_line(&sheet.page, "Of %s%s core-hours, about %s were lost (%s). Parallel efficiency: %s.",
              fleet->incomplete->len ? "at least " : "", fleet_amount(total->core_hours).text,
              fleet_amount(total->lost_hours).text,
              units_percent(total->lost_hours, total->core_hours).text,
              units_percent(total->useful_hours, total->rated_hours).text);
    if (fleet->energy_jobs)
        page_line(&sheet.page, "Energy: %s kWh, in the %s whose hosts report it.",
                  fleet_amount(fleet->energy_joules / 3.6e6).text,
                  units_counted(fleet->energy_jobs, "job").text);
    if (fleet->skipped->len)
        page_styled(&sheet.page, STYLE_WARNING, "Skipped: %s; see the end.",
                    units_count(fleet->skipped->len).text);
    fleet_print_sections(&sheet);
    return STATUS_OK;
}
