#include "io/text/table.h"

#include "io/text/safe.h"

#include <stdarg.h>
#include <string.h>

enum {
    GAP = 2,
    INDENT = 2,
    DEEPEST_INDENT = 12,
    NARROWEST_TEXT = 8,
    /* Off a terminal, a longer cell pushes its own row aside rather than widen every row. */
    WIDEST_PADDING = 120,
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
    GStringChunk *headings;
    GString *cells;     /* row by row, each ended by a zero byte */
    GByteArray *styles; /* by row */
    enum style next_style;
    unsigned next_column;
};

struct layout {
    const struct page *page;
    struct table_column *columns;
    unsigned count;
};

struct table *table_create(void)
{
    struct table *table = g_new0(struct table, 1);
    table->columns = g_array_new(FALSE, FALSE, sizeof(struct table_column));
    table->headings = g_string_chunk_new(256);
    table->cells = g_string_new(NULL);
    table->styles = g_byte_array_new();
    return table;
}

void table_destroy(struct table *table)
{
    g_array_unref(table->columns);
    g_string_chunk_free(table->headings);
    g_string_free(table->cells, TRUE);
    g_byte_array_unref(table->styles);
    g_free(table);
}

void table_add_optional_column(struct table *table, const char *heading, enum table_align align,
                               int order)
{
    char *safe = text_safe(heading);
    struct table_column column = {.heading = g_string_chunk_insert(table->headings, safe),
                                  .align = align,
                                  .order = order,
                                  .width = text_width(safe)};
    g_array_append_val(table->columns, column);
    g_free(safe);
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

    struct table_column *column =
        &g_array_index(table->columns, struct table_column, table->next_column);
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
    char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_add(table, bytes);
    g_free(bytes);
}

/* The width of a row if no text took more than `text_limit`. */
static int row_width(const struct layout *layout, int text_limit)
{
    int width = -GAP;
    for (unsigned i = 0; i < layout->count; i++) {
        const struct table_column *column = &layout->columns[i];
        if (!column->hidden)
            width += GAP +
                     (column->align == TABLE_TEXT ? MIN(column->width, text_limit) : column->width);
    }
    return width;
}

static bool hide_a_column(struct layout *layout)
{
    struct table_column *least = NULL;
    for (unsigned i = 0; i < layout->count; i++) {
        struct table_column *column = &layout->columns[i];
        if (!column->hidden && column->order > 0 && (!least || column->order >= least->order))
            least = column;
    }
    if (least)
        least->hidden = true;
    return least != NULL;
}

/* Optional columns give way until text has half the page. Text then gets all that is left. */
static void fit(struct layout *layout)
{
    int width = layout->page->width;
    int text_limit = width ? width : WIDEST_PADDING;
    while (width && row_width(layout, width / 2) > width && hide_a_column(layout))
        continue;
    while (width && text_limit > NARROWEST_TEXT && row_width(layout, text_limit) > width)
        text_limit--;
    for (unsigned i = 0; i < layout->count; i++) {
        if (layout->columns[i].align == TABLE_TEXT)
            layout->columns[i].width = MIN(layout->columns[i].width, text_limit);
    }
}

static void append_padded(GString *line, const struct table_column *column, const char *cell,
                          int width)
{
    size_t length = strlen(cell);
    size_t padding = (size_t)MAX(column->width - width, 0);
    size_t start = line->len;
    g_string_set_size(line, start + length + padding + GAP);
    memset(line->str + start, ' ', length + padding + GAP);
    memcpy(line->str + start + (column->align == TABLE_NUMBER ? padding : 0), cell, length);
}

static void append_cell(GString *line, const struct layout *layout, unsigned index,
                        const char *cell)
{
    const struct table_column *column = &layout->columns[index];
    if (column->hidden)
        return;
    int width = text_width(cell);
    if (width <= column->width || !layout->page->width) {
        append_padded(line, column, cell, width);
        return;
    }
    int spaces = (int)strspn(cell, " ");
    int indent = MIN(spaces, column->width - NARROWEST_TEXT);
    char *name = text_shorten(cell + spaces, column->width - indent);
    char *shortened = g_strdup_printf("%*s%s", indent, "", name);
    append_padded(line, column, shortened, text_width(shortened));
    g_free(shortened);
    g_free(name);
}

static void put_line(const struct page *page, GString *line, enum style style)
{
    size_t length = line->len;
    while (length > 0 && line->str[length - 1] == ' ')
        length--;
    if (style != STYLE_PLAIN)
        page_style(page, style);
    fwrite(line->str, 1, length, page->out);
    if (style != STYLE_PLAIN)
        page_style(page, STYLE_PLAIN);
    page_blank(page);
    g_string_truncate(line, 0);
}

static void name_hidden_columns(const struct layout *layout)
{
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < layout->count; i++) {
        if (layout->columns[i].hidden)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   layout->columns[i].heading);
    }
    if (names->len)
        page_note(layout->page, "No room for: %s. A wider window, or a pipe, shows them.",
                  names->str);
    g_string_free(names, TRUE);
}

/* The caller frees its columns. */
static struct layout layout_of(const struct table *table, const struct page *page)
{
    unsigned count = table->columns->len;
    struct layout layout = {
        page, g_memdup2(table->columns->data, count * sizeof(struct table_column)), count};
    fit(&layout);
    return layout;
}

bool table_shows_column(const struct table *table, const struct page *page, unsigned index)
{
    g_autofree struct table_column *columns = layout_of(table, page).columns;
    return !columns[index].hidden;
}

void table_print(const struct table *table, const struct page *page)
{
    struct layout layout = layout_of(table, page);
    unsigned count = layout.count;

    GString *line = g_string_new(NULL);
    for (unsigned i = 0; i < count; i++)
        append_cell(line, &layout, i, layout.columns[i].heading);
    if (line->str[strspn(line->str, " ")])
        put_line(page, line, STYLE_STRONG);
    g_string_truncate(line, 0);

    const char *cell = table->cells->str;
    const char *end = cell + table->cells->len;
    for (unsigned row = 0; row < table->styles->len; row++) {
        for (unsigned i = 0; i < count && cell < end; i++, cell += strlen(cell) + 1)
            append_cell(line, &layout, i, cell);
        put_line(page, line, (enum style)table->styles->data[row]);
    }
    name_hidden_columns(&layout);
    g_string_free(line, TRUE);
    g_free(layout.columns);
}
