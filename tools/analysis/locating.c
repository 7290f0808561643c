#include "tools/analysis/locating.h"

#include "tools/analysis/places.h"
#include "tools/analysis/throttled.h"

enum { MOST_OTHERS = 8 };

static void add_rank(GHashTable *pairs, struct inquiry *inquiry, uint32_t index, double weight)
{
    struct rank rank = {0};
    if (!inquiry->status)
        inquiry->status = profile_file_read_rank(inquiry->file, index, RANK_PREDECESSORS, &rank);
    if (!inquiry->status)
        pairs_add(pairs, &rank, weight);
    rank_clear(&rank);
}

static void subtract_others(GHashTable *pairs, struct inquiry *inquiry, uint32_t index)
{
    uint64_t others = inquiry->profile->rank_count - 1, count = MIN(others, MOST_OTHERS);
    for (uint64_t i = 0; i < count; i++) {
        uint32_t other = (uint32_t)(i * others / count);
        add_rank(pairs, inquiry, other + (other >= index), -1.0 / (double)count);
    }
}

/* A call may follow much even work, and a little that is uneven. So what the rank has beyond the
 * others decides, if that is about as much as the gain. */
static struct place find_place(struct inquiry *inquiry, const struct finding *finding)
{
    const struct callers *callers = &inquiry->callers;
    uint32_t set = finding->node ? callers->set_of[finding->node - inquiry->profile->nodes] : NONE;
    uint32_t index = 0;
    if (finding->node && set == NONE)
        return (struct place){0};
    inquiry->status = profile_file_find_rank(inquiry->file, finding->rank, &index);
    g_autoptr(GHashTable) pairs = pairs_create();
    add_rank(pairs, inquiry, index, 1);
    struct place all = place_before(pairs, callers, set, 0);
    if (all.time < inquiry->least_gain / 2)
        g_clear_pointer(&all.passage.text, g_free);
    subtract_others(pairs, inquiry, index);
    struct place excess = place_before(pairs, callers, set, 0);
    bool is_excess = excess.time >= finding->gain / 2;
    g_free(is_excess ? all.passage.text : excess.passage.text);
    return is_excess ? excess : all;
}

static void locate(struct inquiry *inquiry, struct finding *finding)
{
    finding->place = find_place(inquiry, finding);
    const struct place *place = &finding->place;
    if (!place->passage.text)
        return;
    g_autofree char *text = finding->text;
    if (place_is_main(place))
        finding->text = g_strdup_printf("%s That code is %s.", text, place->passage.text);
    else
        finding->text = g_strdup_printf("%s About %.0f%% of that time is spent %s.", text,
                                        100 * place->share, place->passage.text);
}

static void add_caveat(const struct profile *profile, struct finding *finding)
{
    const struct node *node = finding->node;
    uint32_t scope = NONE;
    if (node && kind_is(node->kind, KIND_SOURCE))
        scope = (uint32_t)(node - profile->nodes);
    else if (!finding->before)
        return;
    else if (node)
        scope = node->parent;
    g_autofree char *caveat = throttled_caveat(profile, scope);
    if (!caveat)
        return;
    g_autofree char *text = finding->text;
    finding->text = g_strdup_printf("%s %s", text, caveat);
}

void findings_locate(struct inquiry *inquiry)
{
    for (unsigned i = 0; !inquiry->status && i < inquiry->findings->len; i++) {
        struct finding *finding = &g_array_index(inquiry->findings, struct finding, i);
        if (finding->before)
            locate(inquiry, finding);
        finding->call_path = finding->node;
        if (finding->node)
            finding->node = call_of(inquiry->profile, finding->node);
        add_caveat(inquiry->profile, finding);
    }
}
