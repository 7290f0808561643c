#include "io/text/table.h"

#include "io/text/safe.h"
#include "io/text/units.h"

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

enum {
    GAP = 2,
    INDENT = 2,
    DEEPEST_INDENT = 12,
    NARROWEST_TEXT = 8,
    /* Off a terminal, a longer cell pushes its own row aside rather than widen every row. */
    WIDEST_PADDING = 120,
    CAPTION = UINT8_MAX, /* in place of a style */
};

struct table_column {
    const char *heading;
    enum table_align align;
    int order; /* 0 if it must be shown */
    int width;
    bool hidden;
};

struct table {
    GArray *columns;
    GString *cells;     /* row by row, each ended by a zero byte */
    GByteArray *styles; /* by row */
    enum style next_style;
    unsigned next_column;
};

static struct table_column *column_at(const struct table *table, unsigned index)
{
    return &g_array_index(table->columns, struct table_column, index);
}

struct table *table_create(void)
{
    struct table *table = g_new0(struct table, 1);
    table->columns = g_array_new(FALSE, FALSE, sizeof(struct table_column));
    table->cells = g_string_new(NULL);
    table->styles = g_byte_array_new();
    return table;
}

void table_destroy(struct table *table)
{
    g_array_unref(table->columns);
    g_string_free(table->cells, TRUE);
    g_byte_array_unref(table->styles);
    g_free(table);
}

void table_add_optional_column(struct table *table, const char *heading, enum table_align align,
                               int order)
{
    g_autofree char *safe = text_safe(heading);
    struct table_column column = {g_intern_string(safe), align, order, .width = text_width(safe)};
    g_array_append_val(table->columns, column);
}

void table_add_column(struct table *table, const char *heading, enum table_align align)
{
    table_add_optional_column(table, heading, align, 0);
}

void table_style_row(struct table *table, enum style style)
{
    table->next_style = style;
}

void table_add_nested(struct table *table, unsigned depth, const char *bytes)
{
    if (table->next_column == 0) {
        guint8 style = (guint8)table->next_style;
        g_byte_array_append(table->styles, &style, 1);
        table->next_style = STYLE_PLAIN;
    }
    size_t start = table->cells->len;
    for (unsigned space = 0; space < INDENT * MIN(depth, DEEPEST_INDENT); space++)
        g_string_append_c(table->cells, ' ');
    if (depth > DEEPEST_INDENT)
        g_string_append_printf(table->cells, "[%u] ", depth + 1);
    text_append_safe(table->cells, bytes);

    struct table_column *column = column_at(table, table->next_column);
    int width = text_width(table->cells->str + start);
    column->width = MAX(column->width, width);
    g_string_append_c(table->cells, '\0');
    if (++table->next_column == table->columns->len)
        table->next_column = 0;
}

void table_add(struct table *table, const char *bytes)
{
    table_add_nested(table, 0, bytes);
}

void table_add_caption(struct table *table, const char *bytes)
{
    g_byte_array_append(table->styles, &(guint8){CAPTION}, 1);
    text_append_safe(table->cells, bytes);
    g_string_append_c(table->cells, '\0');
}

void table_add_gap(struct table *table)
{
    table_style_row(table, STYLE_FAINT);
    for (unsigned i = 0; i < table->columns->len; i++)
        table_add(table, i ? "" : "...");
}

void table_add_format(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_add(table, bytes);
}

/* The width of a row if no text took more than `text_limit`. */
static int row_width(const struct table *table, int text_limit)
{
    int width = -GAP;
    for (unsigned i = 0; i < table->columns->len; i++) {
        const struct table_column *column = column_at(table, i);
        if (!column->hidden)
            width += GAP +
                     (column->align == TABLE_TEXT ? MIN(column->width, text_limit) : column->width);
    }
    return width;
}

static bool hide_a_column(struct table *table)
{
    struct table_column *least = NULL;
    for (unsigned i = 0; i < table->columns->len; i++) {
        struct table_column *column = column_at(table, i);
        if (!column->hidden && column->order > 0 && (!least || column->order >= least->order))
            least = column;
    }
    if (least)
        least->hidden = true;
    return least != NULL;
}

/* Optional columns give way until text has half the page. Text then gets all that is left. */
static void fit(struct table *table, int width)
{
    int text_limit = width ? width : WIDEST_PADDING;
    while (width && row_width(table, width / 2) > width && hide_a_column(table))
        continue;
    while (width && text_limit > NARROWEST_TEXT && row_width(table, text_limit) > width)
        text_limit--;
    for (unsigned i = 0; i < table->columns->len; i++) {
        if (column_at(table, i)->align == TABLE_TEXT)
            column_at(table, i)->width = MIN(column_at(table, i)->width, text_limit);
    }
}

/* The caller frees it. It keeps as much of its indentation as leaves room for a name. */
static char *shorten_cell(const char *cell, int width)
{
    int spaces = (int)strspn(cell, " ");
    int indent = MIN(spaces, width - NARROWEST_TEXT);
    g_autofree char *name = text_shorten(cell + spaces, width - indent);
    return g_strdup_printf("%*s%s", indent, "", name);
}

static void append_cell(GString *line, const struct table_column *column, const char *cell,
                        const struct page *page)
{
    if (column->hidden)
        return;
    bool fits = !page->width || text_width(cell) <= column->width;
    g_autofree char *shortened = fits ? NULL : shorten_cell(cell, column->width);
    if (shortened)
        cell = shortened;
    size_t length = strlen(cell);
    size_t padding = (size_t)MAX(column->width - text_width(cell), 0);
    size_t start = line->len;
    g_string_set_size(line, start + length + padding + GAP);
    memset(line->str + start, ' ', length + padding + GAP);
    memcpy(line->str + start + (column->align == TABLE_NUMBER ? padding : 0), cell, length);
}

static void name_hidden_columns(const struct table *table, const struct page *page)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < table->columns->len; i++) {
        if (!table_shows_column(table, i))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   column_at(table, i)->heading);
    }
    if (names->len)
        page_note(page, "No room for: %s. A wider window, or a pipe, shows them.", names->str);
}

bool table_shows_column(const struct table *table, unsigned index)
{
    return !column_at(table, index)->hidden;
}

static void hand_over(const struct table *table, const struct page_reader *reader)
{
    unsigned columns = table->columns->len;
    g_autofree const char **cells = g_new(const char *, columns);
    g_autofree bool *are_text = g_new(bool, columns);
    for (unsigned i = 0; i < columns; i++) {
        cells[i] = column_at(table, i)->heading;
        are_text[i] = column_at(table, i)->align == TABLE_TEXT;
    }
    reader->start_table(reader->context, cells, are_text, columns);
    const char *cell = table->cells->str, *end = cell + table->cells->len;
    for (unsigned row = 0; row < table->styles->len; row++) {
        bool is_caption = table->styles->data[row] == CAPTION;
        unsigned count = 0;
        for (; count < (is_caption ? 1 : columns) && cell < end; cell += strlen(cell) + 1)
            cells[count++] = cell;
        reader->take_row(reader->context,
                         is_caption ? STYLE_PLAIN : (enum style)table->styles->data[row], cells,
                         count);
    }
}

void table_print(struct table *table, const struct page *page)
{
    if (page->reader) {
        hand_over(table, page->reader);
        return;
    }
    fit(table, page->width);
    g_autoptr(GString) line = g_string_new(NULL);
    for (unsigned i = 0; i < table->columns->len; i++)
        append_cell(line, column_at(table, i), column_at(table, i)->heading, page);
    if (*g_strchomp(line->str))
        page_put(page, STYLE_STRONG, line->str);

    const char *cell = table->cells->str;
    const char *end = cell + table->cells->len;
    for (unsigned row = 0; row < table->styles->len; row++) {
        if (table->styles->data[row] == CAPTION) {
            g_autofree char *caption = text_shorten(cell, page->width ? page->width : INT_MAX);
            page_put(page, STYLE_PLAIN, caption);
            cell += strlen(cell) + 1;
            continue;
        }
        g_string_truncate(line, 0);
        for (unsigned i = 0; i < table->columns->len && cell < end; i++, cell += strlen(cell) + 1)
            append_cell(line, column_at(table, i), cell, page);
        page_put(page, (enum style)table->styles->data[row], g_strchomp(line->str));
    }
    name_hidden_columns(table, page);
}

void table_finish(struct table *table, uint64_t count, unsigned shown, const char *noun,
                  const struct page *page)
{
    table_print(table, page);
    table_destroy(table);
    if (count > shown)
        page_note(page, "Folded: %s. To unfold: --all", units_counted(count - shown, noun).text);
}
