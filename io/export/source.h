/* What an export or a query covers: all ranks of a file, or one. */
#pragma once

#include "io/export/cell.h"
#include "io/export/export.h"
#include "io/rank_view.h"

#include <glib.h>

/* Must not be moved while it is open. */
struct source {
    struct profile_file *file;
    const char *name;              /* as the user gave it */
    const struct profile *profile; /* the file's, or the view's */
    uint32_t first_index;          /* in the file, of the profile's first rank */
    struct rank_view view;
    bool *present;    /* by node: false where only other ranks came */
    uint32_t *depths; /* by node; a root has 0 */
    uint32_t *heads;  /* by node: the last of its ancestors that its path names */
};

/* `rank` may be ALL_RANKS. Close the source after a failure too. */
enum status source_open(struct source *source, struct profile_file *file, const char *name,
                        int32_t rank);
void source_close(struct source *source);

/* Calls `write` with the request's profile as a source. */
enum status source_export(const struct export_request *request,
                          enum status (*write)(const struct source *source,
                                               const struct export_request *request));

/* Null if the rank could not measure it. `row` is NONE for a node that the rank did not reach. */
struct cell source_value(const struct source *source, const struct rank *rank, uint32_t metric,
                         uint32_t row);

/* Calls `visit` with each rank, until one call fails. Shows progress. */
enum status source_each_rank(const struct source *source, unsigned parts,
                             enum status (*visit)(const struct rank *rank, void *context),
                             void *context);

/* The ancestors that a path names. The rest are a count, or the paths of a deep recursion would
 * take the square of its depth. */
enum { PATH_DEPTH = 256 };

/* Appends the `label` of each node from the root down to `node`, with `separator` between. */
void source_append_path(const struct source *source, GString *text, uint32_t node, char separator,
                        void (*label)(GString *text, const struct profile *profile, uint32_t node));
