#include "tools/viewer/views/members.h"

#include "io/gaps.h"
#include "io/rank_walk.h"
#include "io/text/labels.h"
#include "tools/analysis/picking.h"
#include "tools/analysis/tree.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/sheet_rows.h"

#include <math.h>
#include <string.h>

static void mark_nodes(struct pick *pick, const struct profile *profile, const char *text,
                       bool whole, bool on_device)
{
    g_autoptr(GString) label = g_string_new(NULL);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (!node_kind_in_tree(node->kind) || kind_is(node->kind, KIND_OWN_CLOCK) != on_device)
            continue;
        g_string_truncate(label, 0);
        if (whole) {
            pick->nodes[i] = node_answers_to(profile, node, text, label);
        } else {
            label_node(label, profile, i);
            pick->nodes[i] = listing_matches(label->str, text);
        }
        if (pick->nodes[i] && (!pick->node_count++ || !kind_is(node->kind, KIND_SAMPLED)))
            pick->kind = node->kind;
    }
}

static void choose_metrics(struct pick *pick, const struct profile *profile)
{
    uint32_t sample_time = profile_frame_time(profile);
    bool any_call = false, any_visited = sample_time == NONE || !kind_is(pick->kind, KIND_SAMPLED);
    for (uint32_t i = 0; i < profile->node_count; i++)
        any_call |= pick->nodes[i] && call_of(profile, &profile->nodes[i])->kind == NODE_MPI;
    if (any_call)
        pick->metrics[pick->metric_count++] = METRIC_TIME_BEFORE;
    pick->metrics[pick->metric_count++] = any_visited ? METRIC_TIME : sample_time;
    if (any_visited && !any_call)
        pick->metrics[pick->metric_count++] = METRIC_SELF_TIME;
    if (any_visited)
        pick->metrics[pick->metric_count++] = METRIC_CALLS;
}

enum status pick_nodes(struct pick *pick, const struct profile *profile, const char *text,
                       const char *metric)
{
    *pick = (struct pick){.nodes = g_new0(bool, profile->node_count),
                          .outermost = g_new0(bool, profile->node_count)};
    /* A name may itself end in spaces. */
    g_autofree char *bare = g_strstrip(g_strdup(text));
    enum { AS_TYPED, BARE, PART };
    for (int way = AS_TYPED; way <= PART; way++) {
        for (int on_device = 0; on_device <= 1 && !pick->node_count; on_device++)
            mark_nodes(pick, profile, way == AS_TYPED ? text : bare, way != PART, on_device);
        if (!pick->node_count && way != AS_TYPED) {
            pick->node_count = pick_paths(profile, bare, way == PART, pick->nodes);
            pick->kind = NODE_MPI;
        }
    }
    if (!pick->node_count)
        return status_fail(STATUS_BAD_INPUT,
                           "no name or call site holds '%.64s'. The view tree lists them", text);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t parent = profile_enclosing(profile, i);
        pick->outermost[i] = parent == NONE || (pick->outermost[parent] && !pick->nodes[parent]);
    }
    if (metric)
        return command_metric(profile, metric, &pick->metrics[pick->metric_count++]);
    choose_metrics(pick, profile);
    return STATUS_OK;
}

void pick_clear(struct pick *pick)
{
    g_free(pick->nodes);
    g_free(pick->outermost);
}

static long double picked_sum(const struct pick *pick, const struct profile *profile,
                              const struct rank *rank, uint32_t metric)
{
    bool measured = metric < rank->column_count && rank->columns[metric].measured;
    if (!rank->has_rows || !metric_applies(&profile->metrics[metric], pick->kind) ||
        (profile->metrics[metric].optional && !measured))
        return NAN;
    enum metric_rule rule = profile->metrics[metric].rule;
    uint128 sum = 0;
    for (uint32_t row = 0; row < rank->row_count; row++) {
        uint32_t node = rank->rows[row].node;
        if (pick->nodes[node])
            sum = metric_fold(rule, sum, rank_value(rank, metric, row), pick->outermost[node]);
    }
    return (long double)sum;
}

static void take_waiting(struct member *member, const struct rank *rank)
{
    const struct wait_total *total = rank->wait_total_count ? rank->wait_total : NULL;
    member->has_estimates = total && !total->measured;
    member->values[VALUE_WAIT] = total ? (long double)total->wait : NAN;
    member->values[VALUE_CAUSED] = total && total->has_path ? (long double)total->caused : NAN;
    member->values[VALUE_CRITICAL] = total && total->has_path ? (long double)total->critical : NAN;
}

static struct member member_of(const struct rank *rank, const struct profile *profile,
                               const struct pick *pick)
{
    struct member member = {.host = g_intern_string(rank->host),
                            .executable = g_intern_string(rank->executable),
                            .id = rank->id,
                            .unfinished = !rank->finished};
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        member.values[total] = profile_knows_total(profile, total, rank->totals[total])
                                   ? (long double)rank->totals[total]
                                   : NAN;
    take_waiting(&member, rank);
    for (uint32_t k = 0; k < pick->metric_count; k++)
        member.values[FIRST_PICKED + k] = picked_sum(pick, profile, rank, pick->metrics[k]);
    return member;
}

enum status members_read(GArray **members, struct profile_file *file, const struct pick *pick,
                         const char *filter, uint32_t first, uint32_t count)
{
    *members = g_array_new(FALSE, FALSE, sizeof(struct member));
    struct rank_walk walk =
        rank_walk_some(file, first, count, RANK_WAIT_TOTAL | (pick->nodes ? RANK_ROWS : 0));
    while (rank_walk_next(&walk)) {
        if (filter && !listing_matches(walk.rank.host, filter))
            continue;
        struct member member = member_of(&walk.rank, profile_file_profile(file), pick);
        g_array_append_val(*members, member);
    }
    return rank_walk_end(&walk);
}

static void clear_host(void *host)
{
    g_array_unref(((struct member *)host)->ids);
}

void members_join_hosts(GArray *members)
{
    /* Equal names have one address. Each host's first member takes in the rest. */
    g_autoptr(GHashTable) by_host = g_hash_table_new(NULL, NULL);
    struct member *list = (void *)members->data;
    unsigned count = 0;
    for (unsigned i = 0; i < members->len; i++) {
        struct member rank = list[i];
        struct member *host = g_hash_table_lookup(by_host, rank.host);
        if (!host) {
            host = &list[count++];
            *host = (struct member){.host = rank.host,
                                    .id = rank.id,
                                    .ids = g_array_new(FALSE, FALSE, sizeof(int32_t))};
            g_hash_table_insert(by_host, (void *)rank.host, host);
        }
        g_array_append_val(host->ids, rank.id);
        host->has_estimates |= rank.has_estimates;
        host->unfinished += rank.unfinished;
        for (size_t k = 0; k < COUNT_OF(rank.values); k++)
            host->values[k] += rank.values[k];
    }
    g_array_set_size(members, count);
    g_array_set_clear_func(members, clear_host);
}
