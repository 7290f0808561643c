/* The words and tables of a fleet, which the text and the web page share. */
#pragma once

#include "tools/fleet/print.h"

struct fleet_page {
    const struct fleet_report *report;
    struct page page;
    void (*start_section)(const struct fleet_page *out, const char *title);
    void (*draw_trend)(const struct fleet_page *out, const struct trend *trend); /* or null */
};

void fleet_print_sections(const struct fleet_page *out);

/* "412 jobs of 9 programs and 5 users, 2026-03-01 to 2026-03-31". Freed with g_free(). */
char *fleet_scope(const struct fleet *fleet);

/* Three significant digits, or all that come before the point. */
struct figure fleet_amount(double amount);
