#include "core/profile/shares.h"

#include <string.h>

uint32_t shares_choose_size(uint32_t job_size, uint64_t least)
{
    uint64_t size = 1;
    while (size < job_size && (size < least || size * MOST_SHARES < job_size))
        size *= 2;
    return size < job_size ? (uint32_t)size : 0;
}

void shares_start(struct shares *shares, uint32_t job_size, uint32_t size)
{
    memset(shares, 0, sizeof *shares);
    shares->size = size;
    shares->count = (job_size - 1) / size + 1;
}

struct share share_of_rank(const struct rank *rank)
{
    struct share share = {.ranks = 1};
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        if (rank_has_table(rank, id))
            share.entries[id] = rank_entries(rank, &rank_tables[id]).count;
    return share;
}

void share_add(struct share *sum, const struct share *more)
{
    sum->ranks += more->ranks;
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        sum->entries[id] += more->entries[id];
}

void shares_put(struct bytes *bytes, const struct shares *shares)
{
    put_number(bytes, shares->size);
    put_number(bytes, TABLE_COUNT);
    for (uint32_t i = 0; i < shares->count; i++) {
        put_number(bytes, shares->each[i].ranks);
        for (enum table_id id = 0; id < TABLE_COUNT; id++)
            put_number(bytes, shares->each[i].entries[id]);
    }
}

void shares_take(struct cursor *cursor, uint32_t job_size, struct shares *shares)
{
    uint32_t size = take_at_most(cursor, job_size), tables = take_at_most(cursor, TABLE_COUNT);
    if (!cursor_require(cursor, size && (uint64_t)size * MOST_SHARES >= job_size))
        return;
    shares_start(shares, job_size, size);
    for (struct share *share = shares->each; share < shares->each + shares->count; share++) {
        share->ranks = take_at_most(cursor, size);
        for (uint32_t id = 0; id < tables; id++) {
            share->entries[id] = take_number(cursor);
            cursor_require(cursor, share->entries[id] <= share->ranks * UINT32_MAX);
        }
    }
}
