/* Aligned columns that fit the page. Cells are made safe as they are added. */
#pragma once

#include "io/text/page.h"

#include <stdint.h>

enum table_align {
    TABLE_NUMBER, /* to the right; never shortened */
    TABLE_TEXT,   /* to the left; shortened when the page is narrow */
};

struct table;

struct table *table_create(void);
void table_destroy(struct table *table);

/* Columns come before any cell. */
void table_add_column(struct table *table, const char *heading, enum table_align align);

/* The same, for a column that a narrow page may leave out: the highest `order` goes first. */
void table_add_optional_column(struct table *table, const char *heading, enum table_align align,
                               int order);

/* Cells fill each row from the left. */
void table_add(struct table *table, const char *bytes);
void table_add_format(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* A cell `depth` levels down a tree. Depths too great to indent are written as a number. */
void table_add_nested(struct table *table, unsigned depth, const char *bytes);

/* A row of one cell, which has the whole width of the page. */
void table_add_caption(struct table *table, const char *bytes);

/* A faint row of dots, in place of rows that are left out. */
void table_add_gap(struct table *table);

/* Sets the style of the row that the next cell starts. */
void table_style_row(struct table *table, enum style style);

/* Prints the headings, unless all are empty, and the rows. Names any columns that had no room. This
 * fits the table to the page for good, so print it only once. */
void table_print(struct table *table, const struct page *page);

/* Prints and destroys a table that shows at most `shown` of `count` things, and says how many of
 * them are folded. */
void table_finish(struct table *table, uint64_t count, unsigned shown, const char *noun,
                  const struct page *page);

/* Whether the page had room for a column, counted from 0. */
bool table_shows_column(const struct table *table, unsigned index);
