/* What the rules behind findings share. For the files of this folder alone. Times are nanoseconds.
 */
#pragma once

#include "tools/analysis/findings.h"
#include "tools/analysis/groups.h"

#include <glib.h>

struct inquiry {
    struct profile_file *file;
    const struct profile *profile;
    struct groups sites;
    GArray *ranks; /* of struct rank, without parts: all, or those around the busiest */
    GArray *findings;
    double run;        /* of the longest rank */
    double least_gain; /* that is worth a finding */
    double waiting;    /* per rank, in MPI, that slow ranks account for */
};

/* Takes over the finding's text. Drops it if its gain is too small, and keeps only the larger of
 * two about the same thing. Returns whether the gain was large enough. */
bool inquiry_add(struct inquiry *inquiry, struct finding finding);

double inquiry_mean_total(const struct inquiry *inquiry, enum total total);

/* The mean over ranks, for a group of `sites`. */
double inquiry_site_mean(const struct inquiry *inquiry, uint32_t metric, uint32_t site);

/* "MPI_Send at solve heat.c:42", shortened if very long. Freed with g_free(). */
char *inquiry_site_label(const struct inquiry *inquiry, uint32_t site);

/* The site's path with the most of a metric. */
const struct node *inquiry_site_node(const struct inquiry *inquiry, uint32_t site, uint32_t metric);

/* What picks the site in the option --node, quoted for a shell. Freed with g_free(). */
char *inquiry_site_word(const struct inquiry *inquiry, uint32_t site);

/* Whether a site is a test that is repeated with nothing done in between. */
bool inquiry_site_spins(const struct inquiry *inquiry, uint32_t site);

/* The rules, in the order in which they run. */
void find_shared_cores(struct inquiry *inquiry);
enum status find_slow_ranks(struct inquiry *inquiry);
void find_polling(struct inquiry *inquiry);
void find_small_messages(struct inquiry *inquiry);
void find_slow_files(struct inquiry *inquiry);
void find_costly_communication(struct inquiry *inquiry);
void find_uneven_threads(struct inquiry *inquiry);

/* Whether all ranks on the host of this rank are slow, and few others. If so, adds the finding. */
bool find_slow_host(struct inquiry *inquiry, const struct rank *busiest);
