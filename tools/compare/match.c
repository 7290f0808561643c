#include "tools/compare/match.h"

#include "io/gaps.h"
#include "io/landmarks.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ALIGNMENT_CELLS = 1 << 22 };

/* What a site is known by. Each is a chain over the site and its callers. */
enum trait { TRAIT_FUNCTION, TRAIT_FILE, TRAIT_BUILD, TRAIT_POSITION, TRAITS };

/* The traits that must be equal, from the surest match to the least. */
enum pass {
    PASS_SAME_BUILD = (1 << TRAITS) - 1,
    PASS_LINES_MOVED = 1 << TRAIT_FUNCTION | 1 << TRAIT_FILE,
    PASS_FILE_RENAMED = 1 << TRAIT_FUNCTION,
    PASS_FUNCTION_INLINED = 1 << TRAIT_FILE,
};

struct spot {
    uint32_t parent; /* a place */
    const struct node *node;
    const char *traits[TRAITS];
    uint128 calls, bytes;
    uint32_t place; /* NONE while a new spot has no match */
    bool matched;
};

struct matching {
    GPtrArray *levels; /* by depth, the places so far: an array of spots */
    uint32_t place_count;
    GStringChunk *text;
    bool by_name; /* some profile has no sites, so the calls of one function in a region are one */
};

/* A binary may have another name in each build. */
static const char *module_name(const struct profile *profile, uint32_t module)
{
    const char *name = module == NONE ? "" : basename(profile->modules[module].path);
    const char *program = profile_fact_text(profile, FACT_RUN, "program");
    return *program && strcmp(program, name) == 0 ? "/" : name;
}

static void append_trait(GString *text, const struct profile *profile, struct frame frame,
                         enum trait trait)
{
    const struct site *site = frame.site;
    uint32_t line = frame.source.line;
    if (trait == TRAIT_FUNCTION)
        g_string_append(text, frame.source.function);
    else if (trait == TRAIT_FILE && line)
        g_string_append(text, basename(frame.source.file));
    else if (trait == TRAIT_FILE)
        g_string_append(text, module_name(profile, site->module));
    else if (trait == TRAIT_POSITION)
        g_string_append_printf(text, "%016" PRIx64, line ? line : site->offset);
    else if (site->module != NONE)
        g_string_append(text, profile->modules[site->module].build_id);
}

static void append_sites(GString *text, const struct profile *profile, uint32_t index,
                         enum trait trait)
{
    enum { MOST_FRAMES = 16 };
    for (int frame = 0; index != NONE && frame < MOST_FRAMES; frame++) {
        const struct site *site = &profile->sites[index];
        struct source_frame source = {site->function, site->file, site->line, site->is_own};
        append_trait(text, profile, (struct frame){site, source}, trait);
        index = site->caller;
    }
}

static struct spot spot_of(struct matching *matching, const struct profile *profile, uint32_t node)
{
    struct spot spot = {.node = &profile->nodes[node], .place = NONE};
    spot.calls = profile_spread(profile, METRIC_CALLS, node).sum;
    spot.bytes = profile_spread(profile, METRIC_BYTES_SENT, node).sum +
                 profile_spread(profile, METRIC_BYTES_RECEIVED, node).sum;
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_path = spot.node->kind == NODE_CALL_PATH;
    struct frame caller = is_path ? caller_of(profile, spot.node) : (struct frame){0};
    for (enum trait trait = 0; trait < TRAITS; trait++) {
        g_string_truncate(text, 0);
        if (caller.site)
            append_trait(text, profile, caller, trait);
        else if (!is_path && !matching->by_name)
            append_sites(text, profile, spot.node->site, trait);
        spot.traits[trait] = g_string_chunk_insert_const(matching->text, text->str);
    }
    return spot;
}

static int compare_keys(const struct spot *a, const struct spot *b, enum pass pass)
{
    int order = COMPARE(a->parent, b->parent);
    order = order ? order : COMPARE(a->node->kind, b->node->kind);
    order = order ? order : COMPARE(a->node->number, b->node->number);
    order = order ? order : strcmp(a->node->name, b->node->name);
    for (enum trait trait = 0; !order && trait < TRAITS; trait++)
        if (pass & 1 << trait)
            order = strcmp(a->traits[trait], b->traits[trait]);
    return order;
}

static int compare_in_source_order(const void *first, const void *second, void *pass)
{
    const struct spot *a = *(struct spot *const *)first, *b = *(struct spot *const *)second;
    int order = compare_keys(a, b, *(enum pass *)pass);
    return order ? order : strcmp(a->traits[TRAIT_POSITION], b->traits[TRAIT_POSITION]);
}

/* How sure it is that two spots with equal keys are one place; 0 if they cannot be. */
static uint32_t likeness(const struct spot *old, const struct spot *new, enum pass pass)
{
    bool same_position = old->traits[TRAIT_POSITION] == new->traits[TRAIT_POSITION];
    bool same_build =
        *old->traits[TRAIT_BUILD] && old->traits[TRAIT_BUILD] == new->traits[TRAIT_BUILD];
    bool same_file = old->traits[TRAIT_FILE] == new->traits[TRAIT_FILE];
    bool same_calls = old->calls == new->calls, same_bytes = old->bytes == new->bytes;
    if (same_build && pass != PASS_SAME_BUILD)
        return 0;
    /* What is left within one file is out of order, so only its counts can show that it moved. */
    if (pass == PASS_FILE_RENAMED &&
        (!*old->traits[TRAIT_FUNCTION] || (same_file && !(same_calls && same_bytes))))
        return 0;
    if (pass == PASS_FUNCTION_INLINED && !same_calls)
        return 0;
    return 2 + 4 * same_calls + 4 * same_bytes + same_position;
}

static void pair(struct spot *old, struct spot *new)
{
    new->place = old->place;
    old->matched = new->matched = true;
}

struct span {
    struct spot **spots;
    size_t count;
};

/* Edits keep calls in order, so this is the heaviest common subsequence. */
static void align(struct span old, struct span new, enum pass pass)
{
    size_t width = new.count + 1;
    if ((old.count + 1) * width > MOST_ALIGNMENT_CELLS) {
        for (size_t i = 0; i < MIN(old.count, new.count); i++)
            if (likeness(old.spots[i], new.spots[i], pass))
                pair(old.spots[i], new.spots[i]);
        return;
    }
    /* The best score of old[i...] with new[j...]. */
    uint32_t *best = g_new0(uint32_t, (old.count + 1) * width);
    for (size_t i = old.count; i-- > 0;) {
        for (size_t j = new.count; j-- > 0;) {
            uint32_t *cell = &best[i * width + j];
            uint32_t paired = likeness(old.spots[i], new.spots[j], pass) + cell[width + 1];
            *cell = MAX(paired, MAX(cell[1], cell[width]));
        }
    }
    for (size_t i = 0, j = 0; i < old.count && j < new.count;) {
        const uint32_t *cell = &best[i * width + j];
        uint32_t score = likeness(old.spots[i], new.spots[j], pass);
        if (score && *cell == score + cell[width + 1])
            pair(old.spots[i++], new.spots[j++]);
        else if (*cell == cell[width])
            i++;
        else
            j++;
    }
    g_free(best);
}

static GPtrArray *sorted_unmatched(GArray *spots, enum pass pass)
{
    GPtrArray *sorted = g_ptr_array_new();
    for (unsigned i = 0; i < spots->len; i++)
        if (!g_array_index(spots, struct spot, i).matched)
            g_ptr_array_add(sorted, &g_array_index(spots, struct spot, i));
    g_ptr_array_sort_with_data(sorted, compare_in_source_order, &pass);
    return sorted;
}

/* The spots from `first` on that have its key. */
static struct span span_at(GPtrArray *sorted, size_t first, enum pass pass)
{
    struct span span = {(struct spot **)sorted->pdata + first, 1};
    while (first + span.count < sorted->len &&
           compare_keys(span.spots[0], span.spots[span.count], pass) == 0)
        span.count++;
    return span;
}

static void run_pass(GArray *old_spots, GArray *new_spots, enum pass pass)
{
    g_autoptr(GPtrArray) old = sorted_unmatched(old_spots, pass);
    g_autoptr(GPtrArray) new = sorted_unmatched(new_spots, pass);
    for (size_t i = 0, j = 0; i < old->len && j < new->len;) {
        int order = compare_keys(old->pdata[i], new->pdata[j], pass);
        if (order == 0) {
            struct span old_span = span_at(old, i, pass), new_span = span_at(new, j, pass);
            align(old_span, new_span, pass);
            i += old_span.count;
            j += new_span.count;
        }
        i += order < 0;
        j += order > 0;
    }
}

/* Folds each spot into the first of its line, and returns that one's index for each. */
static uint32_t *fold_lines(GArray *spots)
{
    uint32_t *leaders = g_new(uint32_t, spots->len);
    const struct spot *start = (struct spot *)spots->data;
    g_autoptr(GPtrArray) sorted = sorted_unmatched(spots, PASS_SAME_BUILD);
    for (size_t first = 0; first < sorted->len;) {
        struct span span = span_at(sorted, first, PASS_SAME_BUILD);
        for (size_t i = 0; i < span.count; i++)
            leaders[span.spots[i] - start] = (uint32_t)(span.spots[0] - start);
        for (size_t i = 1; i < span.count; i++) {
            span.spots[0]->calls += span.spots[i]->calls;
            span.spots[0]->bytes += span.spots[i]->bytes;
            span.spots[i]->matched = true;
        }
        first += span.count;
    }
    return leaders;
}

static void match_level(struct matching *matching, GArray *known, const struct profile *profile,
                        const GArray *nodes, uint32_t *places)
{
    g_autoptr(GArray) spots = g_array_sized_new(FALSE, FALSE, sizeof(struct spot), nodes->len);
    for (unsigned i = 0; i < nodes->len; i++) {
        struct spot spot = spot_of(matching, profile, g_array_index(nodes, uint32_t, i));
        spot.parent = spot.node->parent == NONE ? NONE : places[spot.node->parent];
        g_array_append_val(spots, spot);
    }
    g_autofree uint32_t *leaders = fold_lines(spots);
    for (unsigned i = 0; i < known->len; i++)
        g_array_index(known, struct spot, i).matched = false;
    const enum pass passes[] = {PASS_SAME_BUILD, PASS_LINES_MOVED, PASS_FILE_RENAMED,
                                PASS_FUNCTION_INLINED};
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        run_pass(known, spots, passes[i]);
    for (unsigned i = 0; i < nodes->len; i++) {
        struct spot *leader = &g_array_index(spots, struct spot, leaders[i]);
        if (leader->place == NONE) {
            leader->place = matching->place_count++;
            g_array_append_vals(known, leader, 1);
        }
        places[g_array_index(nodes, uint32_t, i)] = leader->place;
    }
}

static GArray *level_at(GPtrArray *levels, uint32_t depth, unsigned item_size)
{
    if (depth == levels->len)
        g_ptr_array_add(levels, g_array_new(FALSE, FALSE, item_size));
    return levels->pdata[depth];
}

static uint32_t *match_profile(struct matching *matching, const struct profile *profile)
{
    uint32_t *places = g_new(uint32_t, profile->node_count);
    uint32_t *depths = g_new0(uint32_t, profile->node_count);
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (uint32_t node = 0; node < profile->node_count; node++) {
        uint32_t parent = profile->nodes[node].parent;
        places[node] = NONE;
        if (!kind_is(profile->nodes[node].kind, KIND_IN_TREE | KIND_PART))
            continue;
        depths[node] = parent == NONE ? 0 : MIN(depths[parent] + 1, levels->len);
        g_array_append_val(level_at(levels, depths[node], sizeof node), node);
    }
    g_free(depths);
    for (uint32_t depth = 0; depth < levels->len; depth++)
        match_level(matching, level_at(matching->levels, depth, sizeof(struct spot)), profile,
                    levels->pdata[depth], places);
    return places;
}

uint32_t match_places(const struct profile *const *profiles, size_t count, uint32_t **places)
{
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GStringChunk) text = g_string_chunk_new(4096);
    struct matching matching = {.levels = levels, .text = text};
    for (size_t i = 0; i < count; i++)
        matching.by_name |= profile_is_imported(profiles[i]) && !profiles[i]->site_count;
    for (size_t i = 0; i < count; i++)
        places[i] = match_profile(&matching, profiles[i]);
    return matching.place_count;
}
