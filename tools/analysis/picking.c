#include "tools/analysis/picking.h"

#include "io/text/labels.h"
#include "io/text/safe.h"
#include "tools/analysis/tree.h"

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* What follows the word "from" at the start of `text`, between spaces; or null. */
static const char *after_from(const char *text)
{
    static const char spaces[] = " \t\r\n";
    const char *word = text + strspn(text, spaces);
    if (word == text || g_ascii_strncasecmp(word, "from", strlen("from")) != 0)
        return NULL;
    const char *end = word + strlen("from"), *next = end + strspn(end, spaces);
    return next == end ? NULL : next;
}

/* The terms are not split beforehand, since a file's name may have that word too. */
static bool take_as_is(const char **terms, const char *name)
{
    size_t length = strlen(name);
    if (!length || g_ascii_strncasecmp(*terms, name, length) != 0)
        return false;
    const char *end = *terms + length, *next = *end ? after_from(end) : end;
    *terms = next ? next : *terms;
    return next != NULL;
}

/* Moves past the first of the terms, if that is this name, as it is or as reports show it. */
static bool take(const char **terms, const char *bytes)
{
    g_autofree char *safe = text_safe(bytes);
    return take_as_is(terms, bytes) || take_as_is(terms, safe);
}

static bool passes_through(const struct profile *profile, const struct node *path,
                           const char *terms, bool by_function)
{
    g_autoptr(GArray) frames = frames_of(profile, path);
    g_autoptr(GString) place = g_string_new(NULL);
    if (by_function)
        take(&terms, call_of(profile, path)->name);
    for (unsigned i = 0; *terms && i < frames->len; i++) {
        struct frame frame = frame_at(frames, i);
        label_frame_place(g_string_truncate(place, 0), profile, frame);
        if (!take(&terms, place->str) && by_function)
            take(&terms, frame.source.function);
    }
    return !*terms;
}

uint32_t pick_paths(const struct profile *profile, const char *text, bool by_function, bool *picked)
{
    g_autofree char *terms = g_strstrip(g_strdup(text));
    if (!*terms)
        return 0;
    for (const char *at = terms; *at; at++)
        by_function |= after_from(at) != NULL;
    g_autofree bool *has_others = g_new0(bool, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (node->kind != NODE_CALL_PATH)
            continue;
        picked[i] = passes_through(profile, node, terms, by_function);
        has_others[node->parent] |= !picked[i];
    }
    uint32_t count = 0;
    for (uint32_t i = profile->node_count; i-- > 0;) {
        uint32_t call = node_part_of(&profile->nodes[i]);
        if (call != NONE && !has_others[call]) {
            picked[call] = true;
            picked[i] = false;
        }
        count += picked[i];
    }
    return count;
}

void pick_exactly(const struct profile *profile, const char *text, bool *picked)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    bool any = false;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        picked[i] = node_is_on_host(&profile->nodes[i]) &&
                    node_answers_to(profile, &profile->nodes[i], text, scratch);
        any |= picked[i];
    }
    if (!any)
        pick_paths(profile, text, false, picked);
}

/* Whether the text picks the set, and next to none of the time before other calls. */
static bool picks_set(const struct callers *callers, uint32_t set, const char *text)
{
    const struct profile *profile = callers->profile;
    g_autofree bool *picked = g_new0(bool, profile->node_count);
    pick_exactly(profile, text, picked);
    double whole = 0, in_set = 0, all = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        double before = (double)profile_spread(profile, METRIC_TIME_BEFORE, i).sum;
        bool is_in = callers->set_of[i] == set;
        whole += is_in && callers_count(callers, i) ? before : 0;
        in_set += is_in && picked[i] && !callers->is_split[i] ? before : 0;
        all += picked[i] ? before : 0;
    }
    return (whole - in_set) + (all - in_set) <= whole / 1000;
}

static void append_term(GString *word, const struct profile *profile, struct frame frame)
{
    if (frame.site)
        label_frame_place(g_string_append(word, word->len ? " from " : ""), profile, frame);
}

/* The set's own frame and its mark, the inner one first. */
static void append_callers(GString *word, const struct profile *profile, const GArray *frames,
                           const struct call_set *set)
{
    unsigned own = frames_find_own(frames, 0), mark = 1;
    while (mark < frames->len && frames_compare(frame_at(frames, mark), set->mark) != 0)
        mark++;
    unsigned inner = MIN(own, mark), outer = MAX(own, mark);
    if (inner > 0)
        append_term(word, profile, frame_at(frames, inner));
    append_term(word, profile, frame_at(frames, outer));
}

char *word_for_set(const struct callers *callers, uint32_t index)
{
    const struct profile *profile = callers->profile;
    const struct call_set *set = callers_set(callers, index);
    const struct node *node = &profile->nodes[set->node], *call = call_of(profile, node);
    g_autoptr(GArray) frames = frames_of(profile, node);
    g_autoptr(GString) site = g_string_new(call->site == NONE ? call->name : NULL);
    label_place(site, profile, call->site);
    g_autoptr(GString) word = g_string_new(NULL);
    const char *const starts[] = {"", call->name, site->str};
    bool is_whole_site = !set->own.site && !set->mark.site;
    /* A line of the user's reads better than an offset in a library. */
    bool is_plain = frame_at(frames, 0).source.line ||
                    !frame_at(frames, frames_find_own(frames, 0)).source.line;
    size_t tries = !is_whole_site ? COUNT_OF(starts) : is_plain ? 0 : COUNT_OF(starts) - 1;
    for (size_t i = 0; i < tries; i++) {
        append_callers(g_string_assign(word, starts[i]), profile, frames, set);
        if (picks_set(callers, index, word->str))
            return g_strdup(word->str);
    }
    return g_strdup(is_whole_site ? site->str : word->str);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
