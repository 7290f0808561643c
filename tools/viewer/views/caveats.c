#include "tools/viewer/views/caveats.h"

#include "io/text/labels.h"
#include "io/text/safe.h"
#include "io/text/units.h"

#include <inttypes.h>

enum { MOST_RANKS_READ = 4096, MOST_PLACES = 4 };

void caveats_print_warnings(const struct profile *profile, const struct page *page)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < profile->warning_count; i++) {
        label_warning(g_string_truncate(text, 0), &profile->warnings[i]);
        page_styled(page, STYLE_WARNING, "pmpiprof: warning: %s", text->str);
    }
}

void caveats_print(const struct profile *profile, const char *name, const struct page *page)
{
    g_autofree char *quoted = text_quote(name);
    if (!profile_is_complete(profile))
        page_styled(page, STYLE_WARNING, "The profile is incomplete. See: h5-report %s", quoted);
    else if (profile->warning_count)
        page_styled(page, STYLE_WARNING, "The profile has %s. See: h5-report %s",
                    units_counted(profile->warning_count, "warning").text, quoted);
}

void caveats_label_position(GString *label, const struct profile *profile,
                            const struct position *position)
{
    g_string_append(label, position->in_call ? "in " : "outside MPI");
    if (position->node == NONE) {
        g_string_append(label, position->in_call ? "an MPI call" : "");
    } else if (position->in_call) {
        label_apart(label, profile, position_call(position));
    } else {
        g_string_append(label, ", in ");
        label_path(label, profile, position->node);
    }
}

/* The ranks whose main threads were at one place. */
struct place {
    struct position position;
    GArray *ranks;
};

/* Returns whether there was room for the place. */
static bool note_place(struct place places[MOST_PLACES], const struct rank *rank)
{
    struct position position = {.node = NONE, .path = NONE};
    for (uint32_t i = 0; i < rank->position_count; i++) {
        if (rank->positions[i].thread == 0)
            position = rank->positions[i];
    }
    for (struct place *place = places; place < places + MOST_PLACES; place++) {
        if (!place->ranks)
            *place = (struct place){position, g_array_new(FALSE, FALSE, sizeof(int32_t))};
        if (position_call(&place->position) == position_call(&position) &&
            place->position.in_call == position.in_call) {
            g_array_append_val(place->ranks, rank->id);
            return true;
        }
    }
    return false;
}

enum status caveats_read_open_calls(struct profile_file *file, const struct profile *profile,
                                    struct open_calls *calls)
{
    *calls = (struct open_calls){0};
    if (profile->finished_count == profile->rank_count)
        return STATUS_OK;
    calls->by_node = g_new0(double, profile->node_count);
    uint32_t count = MIN(profile->rank_count, MOST_RANKS_READ);
    struct rank rank = {0};
    uint32_t first = 0;
    enum status status = profile == profile_file_profile(file)
                             ? STATUS_OK
                             : profile_file_find_rank(file, profile->first_rank, &first);
    for (uint64_t i = 0; !status && i < count; i++) {
        status = profile_file_read_rank(file, first + (uint32_t)(i * profile->rank_count / count),
                                        RANK_POSITIONS, &rank);
        for (uint32_t k = 0; !status && !rank.finished && k < rank.position_count; k++) {
            const struct position *at = &rank.positions[k];
            if (at->thread || !at->in_call || at->node == NONE)
                continue;
            double time = (double)MIN(at->nanoseconds, rank.totals[TOTAL_USEFUL]) *
                          profile->rank_count / count;
            calls->by_node[at->node] += time;
            calls->time += time;
        }
    }
    rank_clear(&rank);
    return status;
}

void caveats_print_incomplete(const struct profile *profile, const struct page *page)
{
    page_styled(page, STYLE_WARNING,
                "The profile is incomplete: it has data of %" PRIu32 " of %s, and %" PRIu32
                " of those finished.",
                profile->rank_count, units_counted(profile->job_size, "rank").text,
                profile->finished_count);
}

enum status caveats_print_unfinished(struct profile_file *file, const struct page *page)
{
    const struct profile *profile = profile_file_profile(file);
    if (profile_is_complete(profile))
        return STATUS_OK;
    caveats_print_incomplete(profile, page);
    struct place places[MOST_PLACES] = {0};
    struct rank rank = {0};
    uint32_t unlisted = profile->rank_count - profile->finished_count;
    enum status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < MIN(profile->rank_count, MOST_RANKS_READ); i++) {
        status = profile_file_read_rank(file, i, RANK_POSITIONS, &rank);
        if (!status && !rank.finished && unlisted)
            unlisted -= note_place(places, &rank);
    }
    rank_clear(&rank);
    g_autoptr(GString) line = g_string_new(NULL);
    for (struct place *place = places; place < places + MOST_PLACES && place->ranks; place++) {
        label_ranks(g_string_truncate(line, 0), &g_array_index(place->ranks, int32_t, 0),
                    place->ranks->len);
        caveats_label_position(g_string_append(line, ": last seen "), profile, &place->position);
        page_line(page, "  %s", line->str);
        g_array_unref(place->ranks);
    }
    if (unlisted)
        page_line(page, "  %s: see the JSON export", units_counted(unlisted, "more rank").text);
    return status;
}
