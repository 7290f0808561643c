/* Each rank's totals, and who sends to whom. */
#include "io/gaps.h"
#include "tools/html/parts.h"
#include "tools/viewer/views/pairs.h"

enum { MOST_RANKS = 8192, LEAST_RANKS = 1024, MOST_CELLS = 256, LEAST_CELLS = 64 };
enum { MOST_PAIRS = 40 };

struct traffic {
    uint128 count, bytes;
};

struct census {
    uint32_t groups, ranks_per_group;
    struct rank *busiest; /* by group, without parts */
    bool *seen;           /* by group */
    uint32_t without_rows;

    uint32_t cells, ranks_per_cell;
    struct traffic *matrix; /* by sender's cell, then receiver's */
    struct traffic outside; /* to processes of other jobs */
    struct heaviest_pairs by_bytes, by_count;
};

static enum status take_rank(const struct rank *rank, void *context)
{
    struct census *census = context;
    uint32_t group = (uint32_t)rank->id / census->ranks_per_group;
    struct rank *busiest = &census->busiest[group];
    if (!census->seen[group] || rank->totals[TOTAL_USEFUL] > busiest->totals[TOTAL_USEFUL])
        *busiest = *rank; /* whose arrays are not looked at again */
    census->seen[group] = true;
    census->without_rows += !rank->has_rows;

    size_t row = (size_t)((uint32_t)rank->id / census->ranks_per_cell) * census->cells;
    for (uint32_t i = 0; i < rank->message_count; i++) {
        const struct message *message = &rank->messages[i];
        struct traffic *cell =
            message->to < 0 ? &census->outside
                            : &census->matrix[row + (uint32_t)message->to / census->ranks_per_cell];
        cell->count += message->count;
        cell->bytes += message->bytes;
        heaviest_pairs_add(&census->by_bytes, (struct rank_pair){rank->id, *message});
        heaviest_pairs_add(&census->by_count, (struct rank_pair){rank->id, *message});
    }
    return STATUS_OK;
}

static void put_rank(struct json_writer *json, const struct profile *profile,
                     const struct rank *rank)
{
    json_open(json, NULL, '{');
    json_put_integer(json, "id", rank->id);
    html_put_text(json, "host", rank->host);
    html_put_text(json, "executable", rank->executable);
    json_put_bool(json, "finished", rank->finished);
    json_open(json, "totals", '[');
    for (enum total total = 0; total < TOTAL_COUNT; total++) {
        if (profile_knows_total(profile, total, rank->totals[total]))
            html_put_whole(json, NULL, rank->totals[total]);
        else
            json_put_null(json, NULL);
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void put_groups(struct json_writer *json, const struct profile *profile,
                       const struct census *census)
{
    json_put_integer(json, "ranks_without_rows", census->without_rows);
    json_put_integer(json, "ranks_per_group", census->ranks_per_group);
    json_open(json, "groups", '[');
    for (uint32_t group = 0; group < census->groups; group++) {
        json_break(json);
        if (census->seen[group])
            put_rank(json, profile, &census->busiest[group]);
        else
            json_put_null(json, NULL);
    }
    json_close(json, ']');
}

static void put_traffic(struct json_writer *json, struct traffic traffic)
{
    html_put_whole(json, NULL, traffic.count);
    html_put_whole(json, NULL, traffic.bytes);
}

static void put_matrix(struct json_writer *json, const struct census *census)
{
    json_put_integer(json, "ranks_per_cell", census->ranks_per_cell);
    json_open(json, "sent_outside", '[');
    put_traffic(json, census->outside);
    json_close(json, ']');
    json_open_line(json, "matrix", '[');
    for (uint32_t cell = 0; cell < census->cells * census->cells; cell++) {
        if (!census->matrix[cell].count)
            continue;
        json_open(json, NULL, '[');
        json_put_integer(json, NULL, cell / census->cells);
        json_put_integer(json, NULL, cell % census->cells);
        put_traffic(json, census->matrix[cell]);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void put_pairs(struct json_writer *json, const char *key, struct heaviest_pairs *pairs)
{
    heaviest_pairs_sort(pairs);
    json_open_line(json, key, '[');
    for (unsigned i = 0; i < pairs->list->len; i++) {
        const struct rank_pair *pair = &g_array_index(pairs->list, struct rank_pair, i);
        json_open(json, NULL, '[');
        json_put_integer(json, NULL, pair->from);
        json_put_cell(json, NULL, pair->sent.to < 0 ? cell_null() : cell_integer(pair->sent.to));
        put_traffic(json, (struct traffic){pair->sent.count, pair->sent.bytes});
        json_close(json, ']');
    }
    json_close(json, ']');
}

enum status html_put_ranks(struct sketch *sketch)
{
    uint32_t ranks = MAX(sketch->profile->job_size, 1);
    g_autoptr(GArray) by_bytes = g_array_new(FALSE, FALSE, sizeof(struct rank_pair));
    g_autoptr(GArray) by_count = g_array_new(FALSE, FALSE, sizeof(struct rank_pair));
    struct census census = {
        .by_bytes = {.top = MOST_PAIRS, .list = by_bytes},
        .by_count = {.by_count = true, .top = MOST_PAIRS, .list = by_count},
        .ranks_per_group = divide_up(ranks, MAX(MOST_RANKS / sketch->sharers, LEAST_RANKS)),
        .ranks_per_cell = divide_up(ranks, MAX(MOST_CELLS / sketch->sharers, LEAST_CELLS))};
    census.groups = divide_up(ranks, census.ranks_per_group);
    census.cells = divide_up(ranks, census.ranks_per_cell);
    census.busiest = g_new0(struct rank, census.groups);
    census.seen = g_new0(bool, census.groups);
    census.matrix = g_new0(struct traffic, (size_t)census.cells * census.cells);
    enum status status = source_each_rank(&sketch->source, RANK_MESSAGES, take_rank, &census);
    if (!status) {
        put_groups(sketch->json, sketch->profile, &census);
        put_matrix(sketch->json, &census);
        json_open(sketch->json, "heaviest_pairs", '{');
        put_pairs(sketch->json, "bytes", &census.by_bytes);
        put_pairs(sketch->json, "messages", &census.by_count);
        json_close(sketch->json, '}');
    }
    g_free(census.busiest);
    g_free(census.seen);
    g_free(census.matrix);
    return status;
}
