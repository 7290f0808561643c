#include "tools/analysis/places.h"

static const double least_share = 0.25;

/* Each is a call path, or a call without one. Its first eight bytes are its key. */
struct pair {
    uint32_t previous, next;
    double time;
};

GHashTable *pairs_create(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

void pairs_add(GHashTable *pairs, const struct rank *rank, double weight)
{
    for (uint32_t i = 0; i < rank->predecessor_count; i++) {
        const struct predecessor *entry = &rank->predecessors[i];
        /* Where a rank died is not the code before MPI_Finalize. */
        if (entry->node == NONE && !rank->finished)
            continue;
        struct pair key = {.previous = predecessor_call(entry),
                           .next = entry->path == NONE ? entry->node : entry->path};
        struct pair *pair = g_hash_table_lookup(pairs, &key);
        if (!pair)
            g_hash_table_add(pairs, pair = g_memdup(&key, sizeof key));
        pair->time += weight * (double)entry->time;
    }
}

static bool leads_to(const struct pair *pair, const struct callers *callers, uint32_t set)
{
    return set == NONE ? pair->next == NONE
                       : pair->next != NONE && callers->set_of[pair->next] == set;
}

/* Paths that differ only further out have one passage. */
static struct place *place_of(GHashTable *places, const struct profile *profile,
                              const struct pair *pair)
{
    struct place found = {
        .passage = passage_between(profile, &profile->nodes[pair->previous],
                                   pair->next == NONE ? NULL : &profile->nodes[pair->next])};
    struct place *place = g_hash_table_lookup(places, found.passage.text);
    if (place)
        g_free(found.passage.text);
    else
        g_hash_table_insert(places, found.passage.text, place = g_memdup(&found, sizeof found));
    return place;
}

struct place place_before(GHashTable *pairs, const struct callers *callers, uint32_t set,
                          double whole)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter all;
    void *entry;
    g_hash_table_iter_init(&all, pairs);
    while (g_hash_table_iter_next(&all, &entry, NULL))
        if (leads_to(entry, callers, set))
            place_of(places, callers->profile, entry)->time += ((struct pair *)entry)->time;

    struct place best = {0};
    double sum = 0;
    g_hash_table_iter_init(&all, places);
    while (g_hash_table_iter_next(&all, NULL, &entry)) {
        const struct place *place = entry;
        sum += MAX(place->time, 0);
        if (place->time > best.time)
            best = *place;
    }
    best.share = best.time / MAX(MAX(sum, whole), 1);
    if (best.share < least_share)
        return (struct place){0};
    best.passage.text = g_strdup(best.passage.text);
    return best;
}

void place_put(struct json_writer *json, const struct place *place)
{
    const struct passage *passage = &place->passage;
    if (!passage->text) {
        json_put_null(json, "place");
        return;
    }
    json_open(json, "place", '{');
    json_put_text(json, "text", passage->text);
    json_put_real(json, "share", place->share);
    if (frame_is_named(passage->to))
        json_put_text(json, "function", passage->to.source.function);
    if (passage_has_lines(passage->from, passage->to)) {
        json_put_text(json, "file", passage->to.source.file);
        json_put_integer(json, "from_line", passage->from.source.line);
        json_put_integer(json, "to_line", passage->to.source.line);
    }
    json_close(json, '}');
}
