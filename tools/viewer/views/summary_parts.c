/* The parts of the summary that say how the job was run, and how it ended. */
#include "io/text/labels.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/viewer/views/summary.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_RANKS_READ = 4096, MOST_PLACES = 4 };

void summary_label_position(GString *label, const struct profile *profile,
                            const struct position *position)
{
    g_string_append(label, position->in_call ? "in " : "outside MPI");
    if (position->node == NONE) {
        g_string_append(label, position->in_call ? "an MPI call" : "");
    } else if (position->in_call) {
        label_node(label, profile, position->node);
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
    struct position position = {.node = NONE};
    for (uint32_t i = 0; i < rank->position_count; i++) {
        if (rank->positions[i].thread == 0)
            position = rank->positions[i];
    }
    for (struct place *place = places; place < places + MOST_PLACES; place++) {
        if (!place->ranks)
            *place = (struct place){position, g_array_new(FALSE, FALSE, sizeof(int32_t))};
        if (place->position.node == position.node && place->position.in_call == position.in_call) {
            g_array_append_val(place->ranks, rank->id);
            return true;
        }
    }
    return false;
}

void summary_print_incomplete(const struct profile *profile, const struct page *page)
{
    page_styled(page, STYLE_WARNING,
                "The profile is incomplete: it has data of %" PRIu32 " of %s, and %" PRIu32
                " of those finished.",
                profile->rank_count, units_counted(profile->job_size, "rank").text,
                profile->finished_count);
}

enum status summary_print_unfinished(struct profile_file *file, const struct page *page)
{
    const struct profile *profile = profile_file_profile(file);
    if (profile_is_complete(profile))
        return STATUS_OK;
    summary_print_incomplete(profile, page);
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
        summary_label_position(g_string_append(line, ": last seen "), profile, &place->position);
        page_line(page, "  %s", line->str);
        g_array_unref(place->ranks);
    }
    if (unlisted)
        page_line(page, "  %s: see the JSON export", units_counted(unlisted, "more rank").text);
    return status;
}

char *summary_fact_text(const struct fact *fact)
{
    switch (fact->type) {
    case FACT_INTEGER:
        return g_strdup_printf("%" PRId64, fact->number.integer);
    case FACT_UNSIGNED:
        return g_strdup_printf("%" PRIu64, fact->number.natural);
    case FACT_REAL:
        return g_strdup_printf("%.15g", fact->number.real);
    default:
        return g_strdup(fact->text);
    }
}

void summary_print_facts(const struct profile *profile, const struct page *page)
{
    static const char *const headings[] = {
        [FACT_RUN] = "Run", [FACT_SETTING] = "Setting", [FACT_PROGRAM] = "Program's metadata"};
    for (enum fact_scope scope = 0; scope < COUNT_OF(headings); scope++) {
        struct table *table = table_create();
        table_add_column(table, headings[scope], TABLE_TEXT);
        table_add_column(table, "", TABLE_TEXT);
        bool any = false;
        for (uint32_t i = 0; i < profile->fact_count; i++) {
            g_autofree char *text = summary_fact_text(&profile->facts[i]);
            if (profile->facts[i].scope != scope || (!*text && scope != FACT_PROGRAM))
                continue;
            table_add(table, profile->facts[i].key);
            table_add(table, text);
            any = true;
        }
        if (any) {
            page_blank(page);
            table_print(table, page);
        }
        table_destroy(table);
    }
}
