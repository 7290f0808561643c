/* A fleet as text, as a web page and as JSON. */
#pragma once

#include "io/text/page.h"
#include "io/text/units.h"
#include "tools/fleet/fleet.h"

struct fleet_report {
    const struct fleet *fleet;
    const char *name; /* the folders, as they were given */
    unsigned top;     /* the most entries of a list */
};

/* Each takes a struct fleet_report, for command_write(). */
enum status fleet_print_text(FILE *out, void *context);
enum status fleet_print_html(FILE *out, void *context);
enum status fleet_print_json(FILE *out, void *context);
