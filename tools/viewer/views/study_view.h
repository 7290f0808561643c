/* What the views `waits` and `critical-path` share: their options, formats and tables. */
#pragma once

#include "io/text/page.h"
#include "tools/viewer/views/study_json.h"

struct study_view {
    const char *description;
    enum list_id first_list, last_list; /* in its CSV */
    void (*print)(const struct study *study, struct list_limits limits, const struct page *page);
    void (*put)(const struct study_output *output);
};

extern const struct study_view waits_view, critical_path_view;

/* As typed. Each may be null or false. */
struct study_options {
    char *rank, *node, *top, *format;
    gboolean all;
};

enum status study_view_print(const struct study_view *view, struct profile_file *file,
                             const char *name, const struct study_options *options,
                             const struct page *page);

/* The whole of a view's main function. */
int study_view_main(const struct study_view *view, int argc, char **argv);

/* Prints a blank line, `title` and the table, unless the list has no rows to show. */
void study_print_list(const struct list *list, const char *title, const struct page *page);

/* Whether the table of the list has a column of this tally. */
bool study_list_shows(const struct list *list, enum tally tally);

/* Says whether the figures are measured, and of which ranks. */
void study_print_certainty(const struct study *study, const struct page *page);

/* Why the causes and the critical path are not known. */
const char *study_why_no_path(const struct study *study);
