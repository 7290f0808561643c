/* Builds a profile's statistics anew from the rows of its ranks. */
#include "core/array.h"
#include "core/profile/rank.h"

#include <stdlib.h>

void profile_forget_ranks(struct profile *profile)
{
    profile->rank_count = profile->finished_count = 0;
    profile_drop_node_values(profile);
    for (uint32_t i = 0; i < profile->node_count; i++)
        profile->nodes[i].ranks_present = 0;
    for (uint32_t i = 0; i < profile->metric_count; i++)
        profile->metrics[i].ranks = 0;
}

/* `rows` leads from each node to the rank's row, or to NONE. */
static enum status add_column(const struct rank *rank, uint32_t index, const uint32_t *rows,
                              struct profile *profile)
{
    struct metric *metric = &profile->metrics[index];
    if (!rank->columns[index].measured)
        return STATUS_OK;
    bool has_values = rank->columns[index].values || packed_has_values(&metric->spreads);
    for (uint32_t node = 0; has_values && node < profile->node_count; node++) {
        uint64_t value = rows[node] == NONE ? 0 : rank_value(rank, index, rows[node]);
        struct spread spread =
            spread_join(metric_spread(metric, node), metric->ranks, spread_of(value, rank->id), 1);
        if (!profile_set_spread(profile, index, node, spread))
            return status_no_memory();
    }
    if (!metric->ranks++)
        metric->first_rank = rank->id;
    return STATUS_OK;
}

enum status rank_accumulate(const struct rank *rank, struct profile *profile)
{
    uint32_t *rows = array_create(profile->node_count, sizeof *rows);
    if (!rows)
        return status_no_memory();
    memset(rows, 0xff, profile->node_count * sizeof *rows);
    enum status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < rank->row_count; i++) {
        uint32_t node = rank->rows[i].node;
        rows[node] = i;
        profile->nodes[node].ranks_present++;
        if (!profile_add_visits(profile, node, rank_visits(rank, i)))
            status = status_no_memory();
    }
    for (uint32_t i = 0; !status && i < rank->column_count; i++)
        status = add_column(rank, i, rows, profile);
    free(rows);

    for (size_t i = 0; i < TOTAL_COUNT; i++)
        profile->totals[i] = spread_join(profile->totals[i], profile->rank_count,
                                         spread_of(rank->totals[i], rank->id), 1);
    if (!profile->rank_count++)
        profile->first_rank = rank->id;
    profile->finished_count += rank->finished;
    return status;
}
