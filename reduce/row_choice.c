#include "reduce/row_choice.h"

#include <inttypes.h>
#include <string.h>

static bool is_notable(const struct row_choice *choice, int32_t rank)
{
    for (uint32_t i = 0; i < choice->notable_count; i++)
        if (choice->notable[i] == rank)
            return true;
    return false;
}

/* This and the next return how many ranks they chose. */
static uint32_t choose_notable(struct row_choice *choice, const struct profile *profile,
                               uint32_t room)
{
    const struct spread *totals = profile->totals;
    const int32_t ranks[NOTABLE_RANKS] = {
        profile->first_rank,           totals[TOTAL_USEFUL].max_rank,
        totals[TOTAL_USEFUL].min_rank, totals[TOTAL_MPI].max_rank,
        totals[TOTAL_MPI].min_rank,    totals[TOTAL_BYTES_SENT].max_rank,
    };
    for (size_t i = 0; i < NOTABLE_RANKS && choice->notable_count < room; i++)
        if (!is_notable(choice, ranks[i]))
            choice->notable[choice->notable_count++] = ranks[i];
    return choice->notable_count;
}

static uint32_t choose_reported(struct row_choice *choice, uint32_t job_size, uint32_t room)
{
    uint32_t count = 0;
    int32_t rank = 0;
    for (; (uint32_t)rank < job_size && count < room; rank++)
        count += !is_notable(choice, rank) && settings_chooses_rank(choice->report_ranks, rank);
    choice->reported_below = rank;
    return count;
}

enum status row_choice_make(struct row_choice *choice, struct profile *profile,
                            const struct settings *settings)
{
    *choice = (struct row_choice){.stride = 1};
    uint32_t nodes = profile->node_count - profile->part_count;
    if ((uint64_t)profile->rank_count * nodes <= settings->max_rows)
        return STATUS_OK;

    memcpy(choice->report_ranks, settings->report_ranks, sizeof choice->report_ranks);
    uint64_t fitting = settings->max_rows / nodes;
    uint32_t room = fitting ? (uint32_t)fitting : 1;
    room -= choose_notable(choice, profile, room);
    /* Ranks that the user did not name must leave room for the rest of the job. */
    room -= choose_reported(choice, profile->job_size, *settings->report_ranks ? room : room / 2);
    choice->stride = room ? (profile->job_size + room - 1) / room : 0;
    return profile_warn(profile,
                        "Only some ranks keep their own value for each path: %" PRIu32
                        " ranks times %" PRIu32 " paths is above max_rows (%" PRIu64
                        "). Statistics still cover all ranks. Raise max_rows, or name the ranks "
                        "that you need in report_ranks.",
                        profile->rank_count, nodes, settings->max_rows);
}

bool row_choice_keeps(const struct row_choice *choice, int32_t rank)
{
    return (choice->stride && (uint32_t)rank % choice->stride == 0) || is_notable(choice, rank) ||
           (rank < choice->reported_below && settings_chooses_rank(choice->report_ranks, rank));
}
