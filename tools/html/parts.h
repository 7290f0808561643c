/* What the files of this folder share. They write the JSON that page/run.js reads. Its times are
 * nanoseconds, and whatever is listed by rank covers the whole job, with null for a missing one. */
#pragma once

#include "io/export/source.h"
#include "io/tree/call_tree.h"
#include "tools/analysis/findings.h"
#include "tools/html/scalars.h"

/* The page up to its data, and after it. embed.py makes them of the files in page/. */
extern const unsigned char html_head[], html_tail[];

/* One profile on its way into the page. */
struct sketch {
    struct json_writer *json;
    struct source source;
    const struct profile *profile;
    uint32_t sharers; /* the profiles on the page, among which each limit is divided */

    struct call_tree tree;
    const struct profile *rows; /* that tree's */

    /* The rows that are kept, heaviest first, which puts parents before their children. */
    uint32_t *order;    /* the row with each id */
    uint32_t *ids;      /* the id of each row, or NONE */
    uint32_t *node_ids; /* the same by recorded node */
    uint32_t id_count;
};

/* One object with all that the page knows of a profile. */
enum status html_put_run(struct json_writer *json, const struct export_request *request,
                         size_t index);

/* Fills in `order`, `ids` and `node_ids`, which the caller frees. The findings' nodes come first.
 */
void html_choose_nodes(struct sketch *sketch, const struct analysis *analysis);

/* These write members of the profile's object. */
enum status html_put_nodes(struct sketch *sketch);
enum status html_put_sizes(struct sketch *sketch);
enum status html_put_ranks(struct sketch *sketch);
enum status html_put_history(struct sketch *sketch);
enum status html_put_waiting(struct sketch *sketch);

static inline uint32_t divide_up(uint32_t dividend, uint32_t divisor)
{
    return dividend / divisor + (dividend % divisor > 0);
}
