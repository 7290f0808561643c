/* What the view summary is made of. `name` is what the user would type for the profile. */
#pragma once

#include "io/export/json_writer.h"
#include "io/rank_view.h"
#include "io/text/page.h"
#include "tools/analysis/findings.h"
#include "tools/viewer/views/caveats.h"

#include <glib.h>

/* A job waits for its summaries, and the call tree takes about as much memory as its profile. */
static inline bool summary_has_call_tree(const struct profile *profile)
{
    enum { MOST_NODES = 100000 };
    return profile->node_count <= MOST_NODES;
}

void summary_print_json(struct profile_file *file, const struct analysis *analysis,
                        const char *name, FILE *out);

/* The members of that JSON, but for metadata and warnings. */
void summary_put_verdict(struct json_writer *json, struct profile_file *file,
                         const struct analysis *analysis, const char *name);

/* Without `all`, a huge tree is folded. */
enum status summary_print_rank(const struct rank_view *view, const char *name, bool all,
                               const struct page *page);

enum status summary_print_hot_spots(const struct profile *profile, const struct open_calls *open,
                                    unsigned rows, bool has_estimates, const struct page *page);
void summary_print_checks(const struct analysis *analysis, const struct page *page);
void summary_put_checks(struct json_writer *json, const struct analysis *analysis);

/* The first prints nothing unless a rank was blocked for much of the run. */
void summary_print_outside(const struct profile *profile, const struct outside *outside,
                           const struct page *page);
void summary_put_outside(struct json_writer *json, const struct outside *outside);

void summary_print_facts(const struct profile *profile, const struct page *page);
