/* What the files of this folder share. They write the JSON that page/run.js reads. Its times are
 * nanoseconds, and whatever is listed by rank covers the whole job, with null for a missing one. */
#pragma once

#include "io/export/source.h"
#include "io/tree/call_tree.h"
#include "tools/analysis/findings.h"
#include "tools/html/scalars.h"

/* The page up to its data, and after it. embed.py makes them of the files in page/. */
extern const unsigned char html_head[], html_tail[];

/* Where links lead, by recorded node: an id, or NONE. */
struct targets {
    uint32_t *nodes;
    uint32_t *befores; /* of the row for the code before it, if there is one */
};

/* One profile on its way into the page. */
struct sketch {
    struct json_writer *json;
    struct source source;
    const struct profile *profile;
    uint32_t sharers; /* the profiles on the page, among which each limit is divided */

    struct call_tree tree;
    const struct profile *rows; /* that tree's */

    /* The rows that are kept, heaviest first, which puts parents before their children. */
    uint32_t *order; /* the row with each id */
    uint32_t *ids;   /* the id of each row, or NONE */
    uint32_t id_count;
    struct targets *targets;
};

/* One object with all that the page knows of a profile. The caller frees the arrays of `targets`.
 */
enum status html_put_run(struct json_writer *json, const struct export_request *request,
                         size_t index, struct targets *targets);

/* Fills in `order`, `ids` and `targets`. The findings' nodes come first. */
void html_choose_nodes(struct sketch *sketch, const struct analysis *analysis);

/* These write members of the profile's object. */
enum status html_put_nodes(struct sketch *sketch);
enum status html_put_sizes(struct sketch *sketch);
enum status html_put_ranks(struct sketch *sketch);
enum status html_put_history(struct sketch *sketch);
enum status html_put_waiting(struct sketch *sketch);
enum status html_put_printed(struct sketch *sketch, const struct analysis *analysis);

/* The recorded node that shows a finding best; or NONE. */
static inline uint32_t html_node_of(const struct sketch *sketch, const struct finding *finding)
{
    return finding->call_path ? (uint32_t)(finding->call_path - sketch->profile->nodes) : NONE;
}

static inline uint32_t divide_up(uint32_t dividend, uint32_t divisor)
{
    return dividend / divisor + (dividend % divisor > 0);
}
