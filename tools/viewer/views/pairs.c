#include "tools/viewer/views/pairs.h"

uint64_t heaviest_pairs_weight(const struct heaviest_pairs *pairs, const struct message *sent)
{
    return pairs->by_count ? sent->count : sent->bytes;
}

static int heaviest_first(const void *left, const void *right, void *pairs)
{
    const struct rank_pair *a = left, *b = right;
    return COMPARE(heaviest_pairs_weight(pairs, &b->sent), heaviest_pairs_weight(pairs, &a->sent));
}

void heaviest_pairs_sort(struct heaviest_pairs *pairs)
{
    g_array_sort_with_data(pairs->list, heaviest_first, pairs);
    g_array_set_size(pairs->list, MIN(pairs->list->len, (unsigned)pairs->top));
}

void heaviest_pairs_add(struct heaviest_pairs *pairs, struct rank_pair pair)
{
    g_array_append_val(pairs->list, pair);
    if (pairs->list->len / 2 > (unsigned)pairs->top)
        heaviest_pairs_sort(pairs);
}
