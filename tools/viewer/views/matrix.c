/* h5-report matrix: who sends to whom. Memory does not grow with the number of pairs. */
#include "io/gaps.h"
#include "io/rank_walk.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/pairs.h"
#include "tools/viewer/views/shades.h"
#include "tools/viewer/views/views.h"

#include <math.h>
#include <string.h>

enum { MOST_CELLS = 32, CELL_WIDTH = 2, USUAL_PAIRS = 10, TICK_CELLS = 4 };

struct request {
    char *rank, *metric, *top;
    gboolean all;
};

struct matrix {
    int32_t rank; /* the one whose pairs are wanted, or -1 */
    uint32_t cells, ranks_per_cell;
    double heat[MOST_CELLS][MOST_CELLS];
    struct heaviest_pairs pairs;
    uint64_t pair_count;
    uint128 messages, bytes;
};

static void add_rank(struct matrix *matrix, const struct rank *rank)
{
    for (uint32_t i = 0; i < rank->message_count; i++) {
        struct rank_pair pair = {rank->id, rank->messages[i]};
        if (matrix->rank >= 0 && pair.from != matrix->rank && pair.sent.to != matrix->rank)
            continue;
        if (pair.sent.to >= 0)
            matrix->heat[(uint32_t)pair.from / matrix->ranks_per_cell]
                        [(uint32_t)pair.sent.to / matrix->ranks_per_cell] +=
                (double)heaviest_pairs_weight(&matrix->pairs, &pair.sent);
        matrix->pair_count++;
        matrix->messages += pair.sent.count;
        matrix->bytes += pair.sent.bytes;
        heaviest_pairs_add(&matrix->pairs, pair);
    }
}

static enum status read_matrix(struct matrix *matrix, struct profile_file *file)
{
    struct rank_walk walk = rank_walk_all(file, RANK_MESSAGES);
    while (rank_walk_next(&walk))
        add_rank(matrix, &walk.rank);
    heaviest_pairs_sort(&matrix->pairs);
    return rank_walk_end(&walk);
}

/* Each shade holds up to a quarter as much as the next. */
static double shade_limit(size_t shade, double most)
{
    size_t steps = SHADE_COUNT - 1 - shade;
    return most / pow(4, (double)steps);
}

static void print_cells(const double *cells, uint32_t count, double most, const struct page *page)
{
    for (uint32_t i = 0; i < count; i++) {
        size_t shade = 0;
        while (cells[i] > shade_limit(shade, most))
            shade++;
        if (cells[i] > 0)
            shade_print(shade, CELL_WIDTH, page);
        else
            fprintf(page->out, "%*s", CELL_WIDTH, "");
    }
}

static void print_legend(const struct matrix *matrix, double most, const struct page *page)
{
    struct figure limits[SHADE_COUNT];
    for (size_t shade = 0; shade < SHADE_COUNT; shade++)
        limits[shade] = units_value(matrix->pairs.by_count ? UNIT_COUNT : UNIT_BYTES,
                                    floor(shade_limit(shade, most)));
    shades_print_legend(limits, page);
}

static void print_heat(const struct matrix *matrix, int margin, const struct page *page)
{
    double most = 0;
    for (uint32_t cell = 0; cell < matrix->cells * matrix->cells; cell++)
        most = MAX(most, matrix->heat[cell / matrix->cells][cell % matrix->cells]);
    g_autoptr(GString) ticks = g_string_new(NULL);
    uint32_t step = matrix->cells * matrix->ranks_per_cell <= 10 ? 1 : TICK_CELLS;
    for (uint32_t cell = 0; cell < matrix->cells; cell += step)
        g_string_append_printf(ticks, "%-*u", (int)step * CELL_WIDTH,
                               cell * matrix->ranks_per_cell);
    fprintf(page->out, "%*s  %s\n", margin, "to", g_strchomp(ticks->str));
    for (uint32_t from = 0; from < matrix->cells; from++) {
        fprintf(page->out, "%*u |", margin, from * matrix->ranks_per_cell);
        print_cells(matrix->heat[from], matrix->cells, most, page);
        fputs("|\n", page->out);
    }
    print_legend(matrix, most, page);
}

static void print_pairs(const struct matrix *matrix, const struct page *page)
{
    static const char *const headings[] = {"From", "To", "Messages", "Bytes", "Mean size"};
    struct table *table = table_create();
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add_column(table, headings[i], TABLE_NUMBER);
    table_add_column(table, matrix->pairs.by_count ? "% messages" : "% bytes", TABLE_NUMBER);
    for (unsigned i = 0; i < matrix->pairs.list->len; i++) {
        const struct rank_pair *pair = &g_array_index(matrix->pairs.list, struct rank_pair, i);
        table_add_format(table, "%d", pair->from);
        table_add(table,
                  pair->sent.to < 0 ? "other job" : units_fixed((uint32_t)pair->sent.to, 0).text);
        table_add(table, units_count(pair->sent.count).text);
        table_add(table, units_bytes((double)pair->sent.bytes).text);
        table_add(table, units_bytes((double)pair->sent.bytes / (double)pair->sent.count).text);
        table_add(table,
                  units_percent((double)heaviest_pairs_weight(&matrix->pairs, &pair->sent),
                                (double)(matrix->pairs.by_count ? matrix->messages : matrix->bytes))
                      .text);
    }
    table_print(table, page);
    table_destroy(table);
}

static void print_matrix(const struct matrix *matrix, int margin, const struct page *page)
{
    if (!matrix->pair_count) {
        page_line(page, "There were no point-to-point messages. Collectives and one-sided calls "
                        "are in the view sites.");
        return;
    }
    if (matrix->rank < 0) {
        page_styled(page, STYLE_STRONG, "%s from each rank (down) to each rank (across)",
                    matrix->pairs.by_count ? "Messages" : "Bytes");
        if (matrix->ranks_per_cell > 1)
            page_note(page, "A cell adds up %u by %u ranks.", matrix->ranks_per_cell,
                      matrix->ranks_per_cell);
        print_heat(matrix, margin, page);
    }
    print_pairs(matrix, page);
    page_blank(page);
    page_note(page, "In all: %s point-to-point messages with %s, between %s of world ranks.",
              units_count(matrix->messages).text, units_bytes((double)matrix->bytes).text,
              units_counted(matrix->pair_count, "pair").text);
    if (matrix->pair_count > matrix->pairs.list->len)
        page_note(page, "Folded: %s. To unfold: --all",
                  units_counted(matrix->pair_count - matrix->pairs.list->len, "lighter pair").text);
}

static enum status understand(struct matrix *matrix, const struct request *request,
                              struct profile_file *file)
{
    static const char *const metrics[] = {"bytes", "messages"};
    size_t metric = 0;
    enum status status = command_number("--top", request->top, 1, &matrix->pairs.top);
    if (!status && request->metric)
        status = command_choose("metric", request->metric, metrics, COUNT_OF(metrics), &metric);
    if (!status)
        status = command_number("--rank", request->rank, 0, &matrix->rank);
    if (!status && request->rank)
        status = profile_file_find_rank(file, matrix->rank, &(uint32_t){0});
    matrix->pairs.by_count = metric == 1;
    return status;
}

static enum status show(struct profile_file *file, const char *name, void *context)
{
    const struct request *request = context;
    const struct page page = page_of(stdout);
    if (profile_is_imported(profile_file_profile(file))) {
        page_line(&page, "A .cali file does not hold who sends to whom.");
        return STATUS_OK;
    }
    uint32_t ranks = MAX(profile_file_profile(file)->job_size, 1);
    int margin = MAX(g_snprintf(NULL, 0, "%u", ranks), 4);
    int room = page.width ? (page.width - margin - 3) / CELL_WIDTH : MOST_CELLS;
    uint32_t ranks_per_cell = (ranks - 1) / (uint32_t)CLAMP(room, 1, MOST_CELLS) + 1;
    struct matrix matrix = {.rank = -1,
                            .pairs.top = request->all ? INT32_MAX : USUAL_PAIRS,
                            .cells = (ranks - 1) / ranks_per_cell + 1,
                            .ranks_per_cell = ranks_per_cell,
                            .pairs.list = g_array_new(FALSE, FALSE, sizeof(struct rank_pair))};
    enum status status = understand(&matrix, request, file);
    if (!status)
        status = read_matrix(&matrix, file);
    if (!status) {
        print_matrix(&matrix, margin, &page);
        caveats_print(profile_file_profile(file), name, &page);
    }
    g_array_unref(matrix.pairs.list);
    return status;
}

int matrix_main(int argc, char **argv)
{
    struct request request = {0};
    const GOptionEntry entries[] = {
        {"rank", 'r', 0, G_OPTION_ARG_FILENAME, &request.rank,
         "Show only the pairs that rank N is in", "N"},
        {"metric", 'm', 0, G_OPTION_ARG_FILENAME, &request.metric,
         "Go by bytes, the default, or by messages", "METRIC"},
        {"top", 'n', 0, G_OPTION_ARG_FILENAME, &request.top, "Show N pairs, not 10", "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &request.all, "Show every pair", NULL},
        {0},
    };
    return command_show("Shows point-to-point sends between world ranks: a heat map, and the\n"
                        "heaviest pairs.",
                        entries, argc, argv, show, &request);
}
