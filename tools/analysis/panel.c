#include "tools/analysis/panel.h"

#include "tools/analysis/tree.h"

#include <stdlib.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* Ranks are read fastest in order, so a large job's members come in blocks. */
enum { MOST_MEMBERS = 1024, LEAST_MEMBERS = 8, MOST_VALUES = 4 << 20, BLOCKS = 8 };
enum { COLUMNS_WITH_SUSPECTS = 8 };

void shortlist_add(struct shortlist *list, uint32_t index, double weight)
{
    if (weight <= 0 || (list->count == list->most && weight <= list->weights[list->most - 1]))
        return;
    list->count = MIN(list->count + 1, list->most);
    uint32_t place = list->count - 1;
    for (; place > 0 && list->weights[place - 1] < weight; place--) {
        list->weights[place] = list->weights[place - 1];
        list->indexes[place] = list->indexes[place - 1];
    }
    list->weights[place] = weight;
    list->indexes[place] = index;
}

void panel_read_values(struct inquiry *inquiry, const struct rank *rank, uint32_t metric,
                       uint64_t *by_node)
{
    const struct profile *profile = inquiry->profile;
    for (uint32_t node = 0; node < profile->node_count; node++)
        by_node[node] = 0;
    if (metric == NONE || inquiry->status)
        return;
    bool known;
    /* The profile is complete, so each rank is at its own index. */
    if (rank->has_rows)
        inquiry->status =
            profile_file_read_values(inquiry->file, (uint32_t)rank->id, metric, by_node, &known);
    uint32_t others = MAX(profile->metrics[metric].ranks, 2) - 1;
    for (uint32_t node = 0; !rank->has_rows && node < profile->node_count; node++) {
        struct spread spread = profile_spread(profile, metric, node);
        uint128 rest = spread.sum - MIN(spread.max, spread.sum);
        by_node[node] = spread.max_rank == rank->id ? spread.max : (uint64_t)(rest / others);
    }
}

static void choose_columns(struct panel *panel, const struct inquiry *inquiry)
{
    const struct profile *sites = inquiry->sites.profile;
    struct shortlist heaviest = {.most = MOST_COLUMNS - 1};
    panel->column_of = g_new(uint32_t, sites->node_count + 1UL);
    for (uint32_t site = 0; site < sites->node_count; site++) {
        panel->column_of[site] = NONE;
        if (!node_starts_mpi(&sites->nodes[site]))
            shortlist_add(&heaviest, site,
                          1 + (double)profile_spread(sites, METRIC_TIME_BEFORE, site).max +
                              (double)profile_spread(sites, METRIC_MAIN_TIME, site).max +
                              inquiry_role_sum(inquiry, ROLE_CRITICAL_BEFORE, site));
    }
    heaviest.indexes[heaviest.count] = inquiry_finalize(inquiry);
    panel->column_count = heaviest.count + 1;
    for (uint32_t column = 0; column < panel->column_count; column++) {
        panel->sites[column] = heaviest.indexes[column];
        panel->column_of[panel->sites[column]] = column;
    }
}

/* A rank that stands out stands for itself alone. */
struct choice {
    int32_t rank;
    bool stands_out;
};

static int by_rank(const void *left, const void *right)
{
    const struct choice *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : b->stands_out - a->stands_out;
}

static void choose(GArray *choices, int32_t rank, bool stands_out)
{
    g_array_append_vals(choices, &(struct choice){rank, stands_out}, 1);
}

static void choose_suspects(GArray *choices, const struct panel *panel,
                            const struct inquiry *inquiry)
{
    const struct profile *sites = inquiry->sites.profile;
    const struct spread *totals = inquiry->profile->totals;
    choose(choices, 0, true);
    choose(choices, totals[TOTAL_USEFUL].max_rank, true);
    choose(choices, totals[TOTAL_USEFUL].min_rank, true);
    choose(choices, totals[TOTAL_RUN].max_rank, true);
    uint32_t critical = profile_find_role(sites, ROLE_CRITICAL_BEFORE);
    for (uint32_t i = 0; i < MIN(panel->column_count - 1, COLUMNS_WITH_SUSPECTS); i++) {
        choose(choices, profile_spread(sites, METRIC_TIME_BEFORE, panel->sites[i]).max_rank, true);
        if (critical != NONE)
            choose(choices, profile_spread(sites, critical, panel->sites[i]).max_rank, true);
    }
}

/* Ascending, but with ranks that come twice. */
static GArray *choose_ranks(struct panel *panel, const struct inquiry *inquiry)
{
    uint32_t ranks = inquiry->profile->rank_count;
    uint32_t most = MOST_VALUES / MAX(inquiry->profile->node_count, 1);
    most = CLAMP(most, LEAST_MEMBERS, MOST_MEMBERS);
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(struct choice));
    panel->is_whole = ranks <= most;
    for (uint32_t rank = 0; panel->is_whole && rank < ranks; rank++)
        choose(choices, (int32_t)rank, true);
    if (panel->is_whole)
        return choices;
    choose_suspects(choices, panel, inquiry);
    uint32_t length = most / BLOCKS;
    for (uint64_t block = 0; block < BLOCKS; block++)
        for (uint32_t i = 0; i < length; i++)
            choose(choices, (int32_t)(block * (ranks - length) / (BLOCKS - 1) + i), false);
    g_array_sort(choices, by_rank);
    return choices;
}

static void seat_members(struct panel *panel, const struct inquiry *inquiry)
{
    g_autoptr(GArray) choices = choose_ranks(panel, inquiry);
    uint32_t ranks = inquiry->profile->rank_count, singles = 0;
    panel->members = g_new0(struct panelist, choices->len);
    for (unsigned i = 0; i < choices->len; i++) {
        struct choice choice = g_array_index(choices, struct choice, i);
        if ((uint32_t)choice.rank >= ranks ||
            (panel->count && panel->members[panel->count - 1].rank.id == choice.rank))
            continue;
        panel->members[panel->count].rank.id = choice.rank;
        panel->members[panel->count++].weight = choice.stands_out;
        singles += choice.stands_out;
    }
    for (uint32_t i = 0; i < panel->count; i++)
        if (panel->members[i].weight == 0)
            panel->members[i].weight = (double)(ranks - singles) / (panel->count - singles);
}

/* What reading one member after another needs. */
struct reading {
    uint32_t metrics[SITE_VALUES];
    uint64_t *by_node;
    GArray *calls; /* the nodes that are the main thread's MPI calls in the run */
    bool *spins;   /* by site */
};

static struct reading reading_start(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    struct reading reading = {.metrics = {METRIC_CALLS, METRIC_MAIN_TIME, METRIC_TIME_BEFORE,
                                          profile_find_role(profile, ROLE_CRITICAL_BEFORE),
                                          profile_find_role(profile, ROLE_CAUSED_WAIT),
                                          profile_find_role(profile, ROLE_CAUSED_IN_TURN)},
                              .by_node = g_new(uint64_t, profile->node_count),
                              .calls = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                              .spins = g_new(bool, inquiry->sites.profile->node_count)};
    for (uint32_t node = 0; node < profile->node_count; node++)
        if (inquiry_is_main_call(inquiry, node))
            g_array_append_val(reading.calls, node);
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++)
        reading.spins[site] = inquiry_site_spins(inquiry, site);
    return reading;
}

static void read_sites(struct panelist *member, const struct panel *panel, struct inquiry *inquiry,
                       const struct reading *reading)
{
    double rest = member->work = (double)member->rank.totals[TOTAL_USEFUL];
    for (enum site_value value = 0; value < SITE_VALUES; value++) {
        panel_read_values(inquiry, &member->rank, reading->metrics[value], reading->by_node);
        for (unsigned i = 0; i < reading->calls->len; i++) {
            uint32_t node = g_array_index(reading->calls, uint32_t, i);
            uint32_t site = inquiry->sites.group_of[node], column = panel->column_of[site];
            double amount = (double)reading->by_node[node];
            bool is_gap = value == SITE_BEFORE && reading->spins[site];
            rest -= value == SITE_BEFORE ? amount : 0;
            member->work -= is_gap ? amount : 0;
            if (column != NONE)
                member->values[column][is_gap ? SITE_TIME : value] += amount;
        }
    }
    member->work = MAX(member->work, 0);
    member->values[panel->column_count - 1][SITE_BEFORE] = MAX(rest, 0);
}

static void read_totals(struct panelist *member, const struct panel *panel, double run)
{
    double *final = member->values[panel->column_count - 1];
    final[SITE_CALLS] = 1;
    member->idle = MAX(run - member->work, 0);
    if (!member->rank.wait_total_count)
        return;
    const struct wait_total *total = member->rank.wait_total;
    final[SITE_CRITICAL] = (double)total->final_critical;
    final[SITE_CAUSED] = (double)total->final_caused;
    double transfer =
        (double)member->rank.totals[TOTAL_MPI] - (double)total->wait - (double)total->wait_error;
    member->idle = MAX(member->idle - MAX(transfer, 0), 0);
}

struct panel *panel_read(struct inquiry *inquiry)
{
    struct panel *panel = g_new0(struct panel, 1);
    choose_columns(panel, inquiry);
    seat_members(panel, inquiry);
    struct reading reading = reading_start(inquiry);
    for (uint32_t i = 0; !inquiry->status && i < panel->count; i++) {
        struct panelist *member = &panel->members[i];
        inquiry->status = profile_file_read_rank(inquiry->file, (uint32_t)member->rank.id,
                                                 RANK_WAIT_TOTAL | RANK_WAITS, &member->rank);
        read_sites(member, panel, inquiry, &reading);
        read_totals(member, panel, inquiry->run);
    }
    g_free(reading.by_node);
    g_free(reading.spins);
    g_array_unref(reading.calls);
    return panel;
}

void panel_destroy(struct panel *panel)
{
    if (!panel)
        return;
    for (uint32_t i = 0; i < panel->count; i++)
        rank_clear(&panel->members[i].rank);
    g_free(panel->members);
    g_free(panel->column_of);
    g_free(panel);
}

static int compare_id(const void *id, const void *member)
{
    return COMPARE(*(const int32_t *)id, ((const struct panelist *)member)->rank.id);
}

const struct panelist *panel_find(const struct panel *panel, int32_t rank)
{
    return bsearch(&rank, panel->members, panel->count, sizeof *panel->members, compare_id);
}

double panel_time_between_polls(const struct inquiry *inquiry, const struct panelist *member)
{
    double time = 0;
    for (uint32_t column = 0; column < inquiry->panel->column_count - 1; column++)
        if (inquiry_site(inquiry, inquiry->panel->sites[column])->classes & CALL_POLL)
            time += member->values[column][SITE_BEFORE];
    return time;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
