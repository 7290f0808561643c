/* What reports call sites, nodes, paths and ranks. Each function appends to `label`. Names stay
 * the user's bytes: tables and pages make them safe. */
#pragma once

#include "core/profile/rank.h"
#include "io/landmarks.h"

#include <glib.h>

/* "solve heat.c:42"; with less debug information "solve heat+0x1a2b" or "heat+0x1a2b". Callers
 * follow, each after " <- ". Appends nothing for NONE. */
void label_site(GString *label, const struct profile *profile, uint32_t site);

/* The name; for a node with a site, "MPI_Send at solve heat.c:42". */
void label_node(GString *label, const struct profile *profile, uint32_t node);

/* A call, or one of its call paths, where there is room for one place. It names the innermost frame
 * that has a name and the innermost in the user's own code: "MPI_Allreduce in VecNorm, from
 * pressure flow.c:18". A call that the user's code makes itself is "MPI_Send at solve heat.c:42".
 * The other labels of nodes give this for a call path. */
void label_call(GString *label, const struct profile *profile, const struct node *call);

/* Where that is too long: "MPI_Allreduce from pressure flow.c:18". */
void label_call_briefly(GString *label, const struct profile *profile, const struct node *call);

/* As label_call(), with one more of its frames, if `via` is one and is not named anyway. */
void label_call_via(GString *label, const struct profile *profile, const struct node *call,
                    struct frame via);

/* As label_node(), but a call path whose call has others names its caller too. Takes time in
 * proportion to the nodes. */
void label_apart(GString *label, const struct profile *profile, uint32_t node);

/* As label_node(), for a node that stands for several of the profile's, and is not one of them. */
void label_group(GString *label, const struct profile *profile, const struct node *group);

/* As label_node(), then the kind where the name does not tell it: "axpy [kernel]". */
void label_row(GString *label, const struct profile *profile, const struct node *node);

/* The shortest part of a site's label that tells it apart: "heat.c:42" or "heat+0x1a2b". */
void label_place(GString *label, const struct profile *profile, uint32_t site);
void label_frame_place(GString *label, const struct profile *profile, struct frame frame);

/* `before`, the frame's function if it has a name, and its place. */
void label_frame(GString *label, const char *before, const struct profile *profile,
                 struct frame frame);

/* The names from the root down to `node`: "main/solve/MPI_Send". The middle of a very deep path
 * is given as a count. Appends nothing for NONE. */
void label_path(GString *label, const struct profile *profile, uint32_t node);

/* The part of a file's name that follows the job's working folder; or else all of it. */
const char *label_file_name(const struct profile *profile, const char *name);

/* Ascending ranks as "0-3,17", cut short with ",..." after a few ranges. Returns whether the
 * list is whole. */
bool label_rank_list(GString *label, const int32_t *ranks, size_t count);

/* "rank 3", "ranks 0-3,17"; when the list is cut short, "500 ranks: 0,2,4,...". */
void label_ranks(GString *label, const int32_t *ranks, size_t count);

/* The text, then its ranks in parentheses if it has any. */
void label_warning(GString *label, const struct warning *warning);

/* The value of a fact of any type. Freed with g_free(). */
char *fact_as_text(const struct fact *fact);
