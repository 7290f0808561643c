/* The table of where ranks are. */
#include "core/clock.h"
#include "io/text/labels.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/recover/peers.h"
#include "tools/recover/whereabouts.h"

enum { MOST_PEERS = 4, MOST_ROWS = 40 };

/* Sightings that share a row. */
struct group {
    const struct sighting *members;
    size_t count;
};

/* How many of the keys must be equal. */
enum likeness { SAME_PLACE = 5, SAME_ENVELOPE = 8, SAME_THREAD = 9 };

static int compare(const struct sighting *a, const struct sighting *b, enum likeness likeness)
{
    const int orders[SAME_THREAD] = {
        COMPARE(a->position.thread != 0, b->position.thread != 0),
        COMPARE(a->life, b->life),
        COMPARE(a->activity, b->activity),
        COMPARE(position_call(&a->position), position_call(&b->position)),
        COMPARE(a->previous, b->previous),
        COMPARE(a->position.peer, b->position.peer),
        peers_compare(&a->position.peers, &b->position.peers),
        COMPARE(a->position.tag, b->position.tag),
        COMPARE(a->rank, b->rank)};
    for (unsigned key = 0; key < likeness; key++)
        if (orders[key])
            return orders[key];
    return 0;
}

static int compare_sightings(const void *a, const void *b)
{
    return compare(a, b, SAME_THREAD);
}

/* The odd ones out come first: they are what the others wait for. */
static int compare_groups(const void *first, const void *second)
{
    const struct group *a = first, *b = second;
    int order = COMPARE(a->members->position.thread != 0, b->members->position.thread != 0);
    order = order ? order : COMPARE(a->count, b->count);
    return order ? order : COMPARE(a->members->rank, b->members->rank);
}

static GArray *split(struct group whole, enum likeness likeness)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof whole);
    for (size_t first = 0, end = 0; first < whole.count; first = end) {
        while (end < whole.count && !compare(&whole.members[first], &whole.members[end], likeness))
            end++;
        struct group group = {whole.members + first, end - first};
        g_array_append_val(groups, group);
    }
    return groups;
}

/* In a halo exchange every rank has its own peer, and a row for each would hide the pattern. */
static GArray *make_groups(struct group everyone, bool all)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof everyone);
    g_autoptr(GArray) places = split(everyone, SAME_PLACE);
    for (unsigned i = 0; i < places->len; i++) {
        struct group place = g_array_index(places, struct group, i);
        g_autoptr(GArray) parts = split(place, SAME_ENVELOPE);
        if (all || parts->len <= MOST_PEERS)
            g_array_append_vals(groups, parts->data, parts->len);
        else
            g_array_append_val(groups, place);
    }
    g_array_sort(groups, compare_groups);
    return groups;
}

static void add_ranks(struct table *table, struct group group)
{
    g_autofree int32_t *ranks = g_new(int32_t, group.count);
    for (size_t i = 0; i < group.count; i++)
        ranks[i] = group.members[i].rank;
    size_t count = sort_ranks(ranks, group.count);
    g_autoptr(GString) label = g_string_new(NULL);
    if (!label_rank_list(label, ranks, count))
        g_string_append_printf(label, " (%s)", units_counted(count, "rank").text);
    if (group.members->position.thread)
        g_string_append_printf(label, " (%s)", units_counted(group.count, "other thread").text);
    table_add(table, label->str);
}

static void add_state(struct table *table, struct group group)
{
    uint64_t oldest = group.members->date;
    for (size_t i = 0; i < group.count; i++)
        oldest = MIN(oldest, group.members[i].date);
    uint64_t age = ticks_between(oldest, clock_nanoseconds(CLOCK_REALTIME));
    if (group.members->life == LIFE_COPIED)
        table_add_format(table, "%s ago", units_time((double)age).text);
    else
        table_add(table, group.members->life == LIFE_RUNNING ? "running" : "ended");
}

static void add_time(struct table *table, struct group group)
{
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < group.count; i++) {
        least = MIN(least, group.members[i].position.nanoseconds);
        most = MAX(most, group.members[i].position.nanoseconds);
    }
    if (most - least <= most / 20)
        table_add(table, least ? units_time((double)least).text : "-");
    else
        table_add_format(table, "%s to %s", units_time((double)least).text,
                         units_time((double)most).text);
}

static void add_peer_and_tag(struct table *table, struct group group, int64_t job_size)
{
    g_autofree char *peers = peers_label(group.members, group.count, job_size);
    table_add(table, peers);
    int32_t tag = group.members->position.tag;
    bool one_tag = true;
    for (size_t i = 0; i < group.count; i++)
        one_tag &= group.members[i].position.tag == tag;
    if (one_tag && tag >= 0)
        table_add_format(table, "%d", tag);
    else
        table_add(table, !one_tag ? "various" : tag == TAG_ANY ? "any" : "-");
}

static void add_row(struct table *table, struct group group, const struct profile *profile)
{
    const struct sighting *first = group.members;
    uint32_t node = first->position.node;
    g_autoptr(GString) call = g_string_new(NULL);
    g_autoptr(GString) path = g_string_new(NULL);
    if (first->activity == ACTIVITY_CALL) {
        label_apart(call, profile, position_call(&first->position));
        node = profile->nodes[node].parent;
    } else {
        g_string_append(call,
                        first->activity == ACTIVITY_FINALIZE ? "MPI_Finalize" : "outside MPI");
        if (first->previous != NONE)
            label_apart(g_string_append(call, ", after "), profile, first->previous);
    }
    label_path(path, profile, node);
    add_ranks(table, group);
    add_state(table, group);
    add_time(table, group);
    table_add(table, call->str);
    add_peer_and_tag(table, group, profile->job_size);
    table_add(table, path->len ? path->str : "-");
}

void whereabouts_print_groups(const struct survey *survey, bool all, const struct page *page)
{
    if (!survey->sightings->len)
        return;
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(struct sighting));
    g_array_append_vals(sorted, survey->sightings->data, survey->sightings->len);
    g_array_sort(sorted, compare_sightings);
    g_autoptr(GArray) groups = make_groups((struct group){(void *)sorted->data, sorted->len}, all);

    struct table *table = table_create();
    table_add_column(table, "Ranks", TABLE_TEXT);
    table_add_column(table, "State", TABLE_TEXT);
    table_add_column(table, "For", TABLE_NUMBER);
    table_add_column(table, "Where", TABLE_TEXT);
    table_add_column(table, "Peer", TABLE_NUMBER);
    table_add_column(table, "Tag", TABLE_NUMBER);
    table_add_column(table, "Path", TABLE_TEXT);
    unsigned shown = all ? groups->len : MIN(groups->len, MOST_ROWS);
    for (unsigned i = 0; i < shown; i++)
        add_row(table, g_array_index(groups, struct group, i), survey->profile);
    page_blank(page);
    table_print(table, page);
    table_destroy(table);
    if (shown < groups->len)
        page_note(page, "%s left out; h5-report status --all shows them.",
                  units_counted(groups->len - shown, "more place").text);
}
