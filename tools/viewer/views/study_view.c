#include "tools/viewer/views/study_view.h"

#include "io/export/csv.h"
#include "io/text/safe.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"

#include <math.h>

#define RANKS_HEADING "Most on"

static const double fold_share = 0.005;

enum { USUAL_TOP = 8, GAP = 2, ENOUGH_FOR_A_LABEL = 48 };
enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV };

static bool is_shown(const struct list *list, const struct list_column *column)
{
    if (list->study->scope.one_rank && (column->show == SHOW_MAX || column->show == SHOW_EXCESS))
        return false;
    bool any = column->need != NEED_IF_ANY;
    for (unsigned i = 0; !any && i < list->rows->len; i++)
        any = list_value(list, column, list_row(list, i)) >= 0.001 * list->study->run;
    return any || (column->tally == TALLY_WAIT_ERROR && !list->study->measured);
}

bool study_list_shows(const struct list *list, enum tally tally)
{
    for (const struct list_column *column = list->kind->columns; column->key; column++)
        if (list->rows->len && column->tally == tally && is_shown(list, column))
            return true;
    return false;
}

static struct figure cell_of(const struct list *list, const struct list_column *column,
                             uint32_t row)
{
    double value = list_value(list, column, row);
    if (value == 0 && column->need == NEED_IF_ANY)
        return (struct figure){""};
    return column_is_share(column) ? units_percent(value, 1) : units_time(value);
}

/* How a list is laid out. Where its labels have no room beside the figures, each has a line of its
 * own, so that no figure is lost. */
struct layout {
    const struct list *list;
    bool shown[MOST_LIST_COLUMNS];
    bool has_ranks, is_stacked;
};

static const char *heading_of(const struct list *list, const struct list_column *column)
{
    bool is_own = list->study->scope.one_rank && strcmp(column->key, "mean") == 0;
    return is_own ? "In all" : column->heading;
}

static int width_of_column(const struct list *list, const struct list_column *column)
{
    size_t width = strlen(heading_of(list, column));
    for (unsigned i = 0; i < list->rows->len; i++)
        width = MAX(width, strlen(cell_of(list, column, list_row(list, i)).text));
    return GAP + (int)width;
}

/* What the ranks and the labels need. */
static int width_of_text(const struct layout *layout)
{
    const struct list *list = layout->list;
    g_autoptr(GString) text = g_string_new(NULL);
    int ranks = (int)strlen(RANKS_HEADING), labels = 0;
    for (unsigned i = 0; i < list->rows->len; i++) {
        leaders_label_brief(g_string_truncate(text, 0), list_leaders(list, list_row(list, i)));
        ranks = MAX(ranks, (int)text->len);
        study_label(list->study, list_row(list, i), g_string_truncate(text, 0));
        g_autofree char *safe = text_safe(text->str);
        labels = MAX(labels, text_width(safe));
    }
    return (layout->has_ranks ? GAP + ranks : 0) + MIN(labels, ENOUGH_FOR_A_LABEL);
}

static struct layout lay_out(const struct list *list, const struct page *page)
{
    struct layout layout = {.list = list, .has_ranks = !list->study->scope.one_rank};
    const struct list_column *columns = list->kind->columns;
    int needed = width_of_text(&layout), spare = 0;
    for (int i = 0; columns[i].key; i++) {
        layout.shown[i] = is_shown(list, &columns[i]);
        if (layout.shown[i])
            *(columns[i].need == NEED_IF_ROOM ? &spare : &needed) +=
                width_of_column(list, &columns[i]);
    }
    layout.is_stacked = page->width && needed > page->width;
    if (page->width && !layout.is_stacked && needed + spare > page->width)
        for (int i = 0; columns[i].key; i++)
            layout.shown[i] &= columns[i].need != NEED_IF_ROOM;
    return layout;
}

static void add_row(struct table *table, const struct layout *layout, uint32_t row)
{
    const struct list *list = layout->list;
    g_autoptr(GString) label = g_string_new(layout->is_stacked ? list->kind->prefix : NULL);
    study_label(list->study, row, label);
    if (layout->is_stacked) {
        table_add_caption(table, label->str);
        table_add(table, "");
    }
    for (int i = 0; i < MOST_LIST_COLUMNS; i++)
        if (layout->shown[i])
            table_add(table, cell_of(list, &list->kind->columns[i], row).text);
    if (layout->has_ranks) {
        g_autoptr(GString) ranks = g_string_new(NULL);
        leaders_label_brief(ranks, list_leaders(list, row));
        table_add(table, ranks->str);
    }
    if (!layout->is_stacked)
        table_add(table, label->str);
}

static void print_table(const struct list *list, const struct page *page)
{
    const struct layout layout = lay_out(list, page);
    const struct list_column *columns = list->kind->columns;
    struct table *table = table_create();
    if (layout.is_stacked)
        table_add_column(table, "", TABLE_NUMBER); /* which indents the figures */
    for (int i = 0; i < MOST_LIST_COLUMNS; i++)
        if (layout.shown[i])
            table_add_optional_column(table, heading_of(list, &columns[i]), TABLE_NUMBER,
                                      layout.is_stacked ? i : 0);
    if (layout.has_ranks)
        table_add_column(table, RANKS_HEADING, TABLE_NUMBER);
    if (!layout.is_stacked)
        table_add_column(table, list->kind->heading, TABLE_TEXT);
    for (unsigned i = 0; i < list->rows->len; i++)
        add_row(table, &layout, list_row(list, i));
    table_print(table, page);
    table_destroy(table);
}

static void print_left_out(const struct list *list, const struct page *page)
{
    bool per_rank = list->kind->tally == TALLY_WAIT;
    if (list->left_out)
        page_note(page, "Folded: %s, with %s in all. To unfold: --all",
                  units_counted(list->left_out, "smaller row").text,
                  units_time(list->left_out_sum / (per_rank ? list->study->ranks : 1)).text);
}

static void print_places(const struct list *list, const struct page *page)
{
    enum { MOST_PLACES = 3 };
    static const double least_part = 0.1; /* of the first row */
    static const char *const ordinals[MOST_PLACES] = {"first", "second", "third"};
    for (unsigned i = 0; i < MIN(list->rows->len, MOST_PLACES); i++) {
        uint32_t row = list_row(list, i);
        if (list_leaders(list, row)->sum < least_part * list_leaders(list, list_row(list, 0))->sum)
            return;
        struct place place = study_place(list->study, row);
        if (place_is_main(&place))
            page_line(page, "The %s is %s.", ordinals[i], place.passage.text);
        else if (place.passage.text)
            page_line(page, "About %.0f%% of the %s is %s.", 100 * place.share, ordinals[i],
                      place.passage.text);
        g_free(place.passage.text);
    }
}

void study_print_list(const struct list *list, const char *title, const struct page *page)
{
    if (!list->rows->len)
        return;
    page_blank(page);
    page_styled(page, STYLE_STRONG, "%s", title);
    print_table(list, page);
    print_left_out(list, page);
    if (list_is_of_code(list))
        print_places(list, page);
}

void study_print_certainty(const struct study *study, const struct page *page)
{
    if (study->measured)
        page_note(page, "Measured, from every call%s.",
                  profile_is_complete(study->profile) ? "" : " that ended");
    else
        page_note(page, "Estimated from %s of %s. pmpiprof --trace measures it.",
                  units_count((uint128)study->calls_seen).text,
                  units_counted((uint64_t)fmax(study->calls, study->calls_seen), "call").text);
    if (study->calls_unmatched > 0.01 * study->calls_seen)
        page_note(page, "The partners of %s of those calls were not found.",
                  units_percent(study->calls_unmatched, study->calls_seen).text);
    if (study->other_ranks)
        page_styled(page, STYLE_WARNING, "The figures leave out %s with too little data.",
                    units_counted(study->other_ranks, "rank").text);
    if (study->scope.node)
        page_note(page, "The tables have only what '%s' picks.", study->scope.node);
}

const char *study_why_no_path(const struct study *study)
{
    return profile_is_complete(study->profile) ? "the ranks had too little data"
                                               : "the job left too little data";
}

static void print_json(const struct study_view *view, const struct study *study,
                       struct list_limits limits, FILE *out)
{
    struct json_writer json = {.out = out};
    const struct study_output output = {&json, study, limits, NULL, json_put_text};
    json_open(&json, NULL, '{');
    study_put_certainty(&output);
    if (!study->absent)
        view->put(&output);
    json_close(&json, '}');
    fputc('\n', out);
}

static void put_csv_row(const struct list *list, uint32_t row, const GPtrArray *keys, FILE *out)
{
    g_autoptr(GString) label = g_string_new(NULL);
    study_label(list->study, row, label);
    const struct leaders *leaders = list_leaders(list, row);
    struct cell cells[3 + LIST_COUNT * MOST_LIST_COLUMNS] = {
        cell_text(list->kind->key), cell_text(label->str),
        leaders->count ? cell_integer(leaders->top[0].rank) : cell_null()};
    for (const struct list_column *column = list->kind->columns; column->key; column++) {
        double value = list_value(list, column, row) / (column_is_share(column) ? 1 : 1e9);
        unsigned place;
        if (g_ptr_array_find_with_equal_func((GPtrArray *)keys, column->key, g_str_equal, &place) &&
            isfinite(value))
            cells[place] = cell_real(value);
    }
    csv_put_row(out, cells, keys->len);
}

/* All of the view's lists in one table, whose first column tells them apart. */
static void print_csv(const struct study_view *view, const struct study *study,
                      struct list_limits limits, FILE *out)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_ptr_array_add(keys, "table");
    g_ptr_array_add(keys, "where");
    g_ptr_array_add(keys, "max_rank");
    for (enum list_id id = view->first_list; id <= view->last_list; id++)
        for (const struct list_column *column = list_kinds[id].columns; column->key; column++)
            if (!g_ptr_array_find_with_equal_func(keys, column->key, g_str_equal, NULL))
                g_ptr_array_add(keys, (void *)column->key);
    struct cell headings[3 + LIST_COUNT * MOST_LIST_COLUMNS];
    for (unsigned i = 0; i < keys->len; i++)
        headings[i] = cell_text(keys->pdata[i]);
    csv_put_row(out, headings, keys->len);
    for (enum list_id id = view->first_list; !study->absent && id <= view->last_list; id++) {
        struct list list = list_make(study, id, limits);
        for (unsigned i = 0; i < list.rows->len; i++)
            put_csv_row(&list, list_row(&list, i), keys, out);
        list_clear(&list);
    }
    if (study->absent)
        fprintf(stderr, "h5-report: %s\n", study->absent);
}

static void print_text(const struct study_view *view, const struct study *study,
                       struct list_limits limits, const char *name, const struct page *page)
{
    if (study->absent)
        page_line(page, "%s", study->absent);
    else
        view->print(study, limits, page);
    caveats_print(study->profile, name, page);
}

enum status study_view_print(const struct study_view *view, struct profile_file *file,
                             const char *name, const struct study_options *options,
                             const struct page *page)
{
    static const char *const formats[] = {"text", "json", "csv"};
    struct study_scope scope = {.one_rank = options->rank != NULL, .node = options->node};
    size_t format;
    enum status status =
        command_choose_format(options->format, NULL, formats, COUNT_OF(formats), &format);
    bool whole = options->all || format != FORMAT_TEXT;
    int32_t top = whole ? INT32_MAX : USUAL_TOP;
    if (!status)
        status = command_number("--top", options->top, 1, &top);
    if (!status)
        status = command_number("--rank", options->rank, 0, &scope.rank);
    if (status)
        return status;
    struct study study;
    struct list_limits limits = {.least_share = whole || options->node ? 0 : fold_share,
                                 .top = (uint32_t)top};
    status = study_make(&study, file, scope);
    if (!status && format == FORMAT_TEXT)
        print_text(view, &study, limits, name, page);
    else if (!status)
        (format == FORMAT_JSON ? print_json : print_csv)(view, &study, limits, page->out);
    study_clear(&study);
    return status;
}

struct request {
    const struct study_view *view;
    struct study_options options;
};

static enum status show(struct profile_file *file, const char *name, void *context)
{
    const struct request *request = context;
    const struct page page = page_of(stdout);
    return study_view_print(request->view, file, name, &request->options, &page);
}

int study_view_main(const struct study_view *view, int argc, char **argv)
{
    struct request request = {.view = view};
    struct study_options *options = &request.options;
    const GOptionEntry entries[] = {
        {"rank", 'r', 0, G_OPTION_ARG_FILENAME, &options->rank, "Show only rank N", "N"},
        {"node", 0, 0, G_OPTION_ARG_FILENAME, &options->node,
         "Show only a name or a site such as heat.c:42, and what lies below it", "TEXT"},
        {"top", 'n', 0, G_OPTION_ARG_FILENAME, &options->top,
         "Show at most N rows of each table, not 8", "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &options->all, "Show every row, however small", NULL},
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &options->format,
         "text (the default), json or csv", "FORMAT"},
        {0},
    };
    return command_show(view->description, entries, argc, argv, show, &request);
}
