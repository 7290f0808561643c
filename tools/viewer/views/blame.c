#include "tools/viewer/views/blame.h"

struct entry {
    uint32_t row, cause_row;
    int32_t peer, cause_rank; /* negative if unknown */
    bool cause_is_transfer;
    double time;
};

static uint32_t cause_row(const struct blame_list *list, const struct wait *wait)
{
    if (wait->cause_node != NONE)
        return list->row_of[wait->cause_path == NONE ? wait->cause_node : wait->cause_path];
    return wait->cause_key ? NONE : FINALIZE_ROW;
}

void blame_list_add(struct blame_list *list, const struct rank *rank)
{
    if (!list->entries)
        list->entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    for (const struct wait *wait = rank->waits; wait < rank->waits + rank->wait_count; wait++) {
        uint32_t call = wait->path == NONE ? wait->node : wait->path;
        struct entry entry = {.row = call == NONE ? FINALIZE_ROW : list->row_of[call],
                              .cause_row = cause_row(list, wait),
                              .peer = wait->peer,
                              .cause_rank = wait->cause_rank,
                              .cause_is_transfer = wait->cause_is_transfer,
                              .time = (double)wait->time};
        if (entry.row != NONE && wait->time && list->picked[MIN(call, list->node_count)])
            g_array_append_val(list->entries, entry);
    }
}

static int by_peer(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->row != b->row ? COMPARE(a->row, b->row) : COMPARE(a->peer, b->peer);
}

static int by_cause(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->row != b->row)
        return COMPARE(a->row, b->row);
    if (a->cause_is_transfer != b->cause_is_transfer)
        return COMPARE(a->cause_is_transfer, b->cause_is_transfer);
    return a->cause_row != b->cause_row ? COMPARE(a->cause_row, b->cause_row)
                                        : COMPARE(a->cause_rank, b->cause_rank);
}

/* The time of the entries that are like `**next`, which then points past them. */
static double take_alike(const struct entry **next, const struct entry *end, GCompareFunc compare)
{
    double time = 0;
    for (const struct entry *first = *next; *next < end && compare(first, *next) == 0; ++*next)
        time += (*next)->time;
    return time;
}

static void add_peers(struct blame **by_row, const struct entry *next, const struct entry *end)
{
    while (next < end) {
        struct blame **blame = &by_row[next->row];
        int32_t peer = next->peer;
        double time = take_alike(&next, end, by_peer);
        if (!*blame)
            *blame = g_new0(struct blame, 1);
        (*blame)->listed += time;
        if (peer >= 0)
            leaders_add(&(*blame)->peers, peer, time);
    }
}

static void keep_cause(struct blame *blame, const struct cause *cause)
{
    uint32_t place = MIN(blame->cause_count, CAUSES_KEPT);
    blame->cause_count++;
    for (; place > 0 && blame->causes[place - 1].ranks.sum < cause->ranks.sum; place--)
        if (place < CAUSES_KEPT)
            blame->causes[place] = blame->causes[place - 1];
    if (place < CAUSES_KEPT)
        blame->causes[place] = *cause;
}

static void add_causes(struct blame **by_row, const struct entry *next, const struct entry *end)
{
    while (next < end) {
        uint32_t row = next->row;
        struct cause cause = {.row = next->cause_row, .is_transfer = next->cause_is_transfer};
        while (next < end && next->row == row && next->cause_row == cause.row &&
               next->cause_is_transfer == cause.is_transfer) {
            int32_t rank = next->cause_rank;
            double time = take_alike(&next, end, by_cause);
            if (rank >= 0)
                leaders_add(&cause.ranks, rank, time);
        }
        if (cause.ranks.count)
            keep_cause(by_row[row], &cause);
    }
}

void blame_list_finish(struct blame_list *list, bool with_causes, struct blame **by_row)
{
    g_autoptr(GArray) entries = g_steal_pointer(&list->entries);
    if (!entries || !entries->len)
        return;
    const struct entry *first = (void *)entries->data, *end = first + entries->len;
    g_array_sort(entries, by_peer);
    add_peers(by_row, first, end);
    if (with_causes) {
        g_array_sort(entries, by_cause);
        add_causes(by_row, first, end);
    }
}
