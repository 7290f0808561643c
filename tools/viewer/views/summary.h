/* The summary of a job, and the report of one rank. `name` is what the user would type for the
 * profile. */
#pragma once

#include "io/export/json_writer.h"
#include "io/rank_view.h"
#include "io/text/page.h"
#include "tools/analysis/findings.h"

#include <glib.h>

enum summary_length {
    SUMMARY_SCREEN,
    SUMMARY_NO_PLACES, /* the same, but the caller says where unfinished ranks were */
    SUMMARY_FULL,      /* every finding, longer tables, and how the job was run */
};

/* Reads the rows of at most a few ranks. */
enum status summary_print(struct profile_file *file, const char *name, enum summary_length length,
                          const struct page *page);

enum status summary_print_json(struct profile_file *file, const char *name, FILE *out);

/* The members of that JSON, but for metadata and warnings. */
void summary_put_verdict(struct json_writer *json, struct profile_file *file,
                         const struct analysis *analysis, const char *name);

/* Without `all`, a huge tree is folded. */
enum status summary_print_rank(const struct rank_view *view, const char *name, bool all,
                               const struct page *page);

void summary_print_warnings(const struct profile *profile, const struct page *page);

/* For the end of another view: that the profile is incomplete or has warnings, if so. */
void summary_print_caveats(const struct profile *profile, const char *name,
                           const struct page *page);

/* Parts of summary_print(). */
enum status summary_print_hot_spots(const struct profile *profile, unsigned rows,
                                    const struct page *page);
void summary_print_incomplete(const struct profile *profile, const struct page *page);
enum status summary_print_unfinished(struct profile_file *file, const struct page *page);
void summary_print_facts(const struct profile *profile, const struct page *page);
char *summary_fact_text(const struct fact *fact); /* freed with g_free() */
void summary_label_position(GString *label, const struct profile *profile,
                            const struct position *position);
