/* What the finders share. For the files of this folder alone. Times are nanoseconds. */
#pragma once

#include "tools/analysis/finding.h"
#include "tools/analysis/gpus.h"
#include "tools/analysis/groups.h"
#include "tools/analysis/outside.h"
#include "tools/analysis/rank_roles.h"

#include <glib.h>

struct inquiry {
    struct profile_file *file;
    const struct profile *profile;
    struct wait_total job; /* see job_waits_read() */
    struct outside outside;
    const struct gpus *gpus;
    struct callers callers;
    struct groups sites; /* for the kinds that compare ranks, those are the callers' sets */
    GArray *ranks;       /* of struct rank, without parts: all, or those around the busiest */
    const struct rank *busiest; /* one of those */

    /* These three are there only where ranks can be compared. */
    struct panel *panel;
    struct rank_roles roles;
    struct pieces *pieces;

    GArray *thread_loads; /* see thread_loads.h */
    GArray *gpu_loads;    /* see gpu_loads.h */
    GArray *findings;
    const struct finding_kind *kind; /* that is being looked for */
    enum status status;      /* a finder that fails to read sets it, which ends the inquiry */
    double run;              /* of the longest rank */
    double least_gain;       /* that is worth a finding */
    bool knows_waits;        /* some rank has `wait_time` */
    bool knows_path;         /* well enough to go by it */
    double waiting;          /* per rank, in MPI, that slow ranks account for */
    double chain_gain;       /* of the finding that says to pass results on in smaller blocks */
    double pinned_delay;     /* the part of the waits for a core that a binding accounts for */
    GArray *stalled_calls;   /* the nodes of the system calls that findings name, as uint32_t */
    double stalled;          /* the mean rank's time in those */
    double uneven_gpu_gain;  /* the ranks' imbalance that findings about GPUs account for */
    double queueing;         /* the mean rank waits this long for a GPU that others have */
    double sharing_gain;     /* of the one about shared GPUs */
    bool polls_may_wait;     /* some ranks may only sleep between their polls */
    bool host_is_slow;       /* which explains the slow ranks, so that no code is to blame */
    bool receivers_are_late; /* which a finding says, so their extra work needs no other */
};

void finding_clear(struct finding *finding);

/* Takes over the finding's text. Limits its gain by what its rank's GPU has to do. Drops it if its
 * gain is too small, and keeps only the larger of two about the same thing. With no kind, it is of
 * the one being looked for. Returns whether the gain was large enough. */
bool inquiry_add(struct inquiry *inquiry, struct finding finding);

double inquiry_mean_total(const struct inquiry *inquiry, enum total total);

/* A site is a group of `sites`: one MPI function at one place, or a set of its callers. */
static inline const struct node *inquiry_site(const struct inquiry *inquiry, uint32_t site)
{
    return &inquiry->sites.profile->nodes[site];
}

/* The number that stands for MPI_Finalize among sites. Only functions that say so take it. */
static inline uint32_t inquiry_finalize(const struct inquiry *inquiry)
{
    return inquiry->sites.profile->node_count;
}

/* Over ranks. The last gives 0 if the profile has no such metric. */
double inquiry_site_sum(const struct inquiry *inquiry, uint32_t metric, uint32_t site);
double inquiry_site_mean(const struct inquiry *inquiry, uint32_t metric, uint32_t site);
double inquiry_role_sum(const struct inquiry *inquiry, enum metric_role role, uint32_t site);

/* Whether a node is an MPI call in the run, made mostly by the main thread. */
bool inquiry_is_main_call(const struct inquiry *inquiry, uint32_t node);

/* Whether an estimate is so rough that a finding must say so. */
static inline bool inquiry_doubts(double estimate, double error)
{
    return error > estimate / 3;
}

/* Of a node's messages, those in the lowest `classes` size classes. */
double count_messages(const struct node *node, int classes);

/* Of a node or a call path: "MPI_Send at solve heat.c:42", shortened if long. Freed with g_free().
 */
char *inquiry_label(const struct inquiry *inquiry, const struct node *node);

/* The same of a site. It names the caller with the most of a metric, and says if there are others.
 */
char *inquiry_site_label(const struct inquiry *inquiry, uint32_t site, uint32_t metric);

/* The site's path with the most of a metric. */
const struct node *inquiry_site_node(const struct inquiry *inquiry, uint32_t site, uint32_t metric);

/* Whether a site is a test that is repeated with nothing done in between. */
bool inquiry_site_spins(const struct inquiry *inquiry, uint32_t site);

/* A finding about a site, but for its gain, text and evidence. `metric` picks the site's path. */
struct finding inquiry_site_finding(const struct inquiry *inquiry, uint32_t site, uint32_t metric);

/* A sum over sites or nodes, and the one with the largest part of it. */
struct leader {
    double sum, largest;
    uint32_t index;
};

void leader_add(struct leader *leader, uint32_t index, double part);
