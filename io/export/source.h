/* What an export or a query covers: all ranks of a file, or one. */
#pragma once

#include "io/digest.h"
#include "io/export/cell.h"
#include "io/export/export.h"
#include "io/export/lineage.h"
#include "io/rank_view.h"

#include <glib.h>

/* Must not be moved while it is open. */
struct source {
    struct profile_file *file;
    const char *name;              /* as the user gave it */
    const struct profile *profile; /* the file's, or the view's */
    uint32_t first_index;          /* in the file, of the profile's first rank */
    struct rank_view view;
    bool *present; /* by node: false where only other ranks came */
    struct lineage lineage;
    const struct digest *digest; /* the caller sets it, for the relations that need it */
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
