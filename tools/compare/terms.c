#include "tools/compare/terms.h"

#include "io/text/labels.h"
#include "tools/analysis/core_delay.h"

#include <math.h>

/* The settings do not tell: a timeline may be full, too long to analyse, or on only some ranks. */
static enum status read_tracing(struct run *run, struct profile_file *file)
{
    struct rank rank = {0};
    enum status status = STATUS_OK;
    run->is_traced = true;
    for (uint32_t i = 0; run->is_traced && i < run->profile->rank_count; i++) {
        status = profile_file_read_rank(file, i, RANK_TRACING | RANK_WAIT_TOTAL, &rank);
        run->is_traced = !status && rank.timeline.traced && !rank.timeline.dropped &&
                         rank.wait_total_count && rank.wait_total->measured;
    }
    rank_clear(&rank);
    return status;
}

enum status run_read(struct run *run, const char *name, struct profile_file *file)
{
    *run = (struct run){.name = name, .profile = profile_file_profile(file)};
    enum status status = read_tracing(run, file);
    return status ? status : core_delay(file, &run->core_delay);
}

double run_time(const struct run *run)
{
    return (double)run->profile->totals[TOTAL_RUN].max;
}

bool run_shared_cores(const struct run *run)
{
    return run->core_delay >= LEAST_CORE_DELAY * run_time(run);
}

struct waiting_growth lineup_waiting_growth(const struct lineup *lineup, double scale)
{
    size_t last = lineup->run_count - 1;
    struct waiting_growth growth = {lineup->waiting[last] - scale * lineup->waiting[0], NULL};
    double sign = growth.time < 0 ? -1 : 1;
    double most = sign * (final_waiting_of(lineup->runs[last].profile) -
                          scale * final_waiting_of(lineup->runs[0].profile));
    for (unsigned i = 0; i < lineup->terms->len; i++) {
        const struct term *term = &g_array_index(lineup->terms, struct term, i);
        double more = sign * (term->shares[last].waiting - scale * term->shares[0].waiting);
        if (term->part == PART_CALL && more > most) {
            growth.call = term;
            most = more;
        }
    }
    return growth;
}

int32_t share_rank_at_fault(const struct share *slower, const struct share *faster, double time,
                            double caused)
{
    double size = fmax(time, caused);
    if (slower->causing_rank >= 0 && caused > size / 2)
        return slower->causing_rank;
    return slower->excess - faster->excess > size / 2 ? slower->slowest_rank : -1;
}

/* A call in the user's own code needs no caller, unless it is only some of the calls there. */
static void label_share(GString *label, const struct profile *profile, const struct share *share)
{
    const struct node *call = &profile->nodes[share->node];
    if (share->is_one_caller) {
        const struct node *path = &profile->nodes[share->path];
        label_call_via(label, profile, path, caller_of(profile, path));
    } else if (share->path == NONE || call->site == NONE || profile->sites[call->site].is_own ||
               profile->sites[call->site].caller != NONE) {
        label_node(label, profile, share->node);
    } else {
        label_call(label, profile, &profile->nodes[share->path]);
        g_string_append(label, share->has_other_callers ? " and elsewhere" : "");
    }
}

char *term_label(const struct term *term)
{
    const struct profile *profile = term->profile;
    uint32_t node = term->node;
    if (!profile)
        return g_strdup(term->part == PART_BEFORE ? "code before MPI_Finalize"
                                                  : "code outside MPI and regions");
    GString *label = g_string_new(term->part == PART_BEFORE ? "code before " : NULL);
    if (term->part == PART_SAMPLED) {
        label_path(label, profile, node);
    } else {
        label_path(label, profile, profile->nodes[node].parent);
        g_string_append(label, profile->nodes[node].parent == NONE ? "" : "/");
        label_share(label, profile, term->last);
    }
    return g_string_free(label, FALSE);
}
