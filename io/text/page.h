/* Where text goes, and what that place can show. Write errors stay in the stream, for ferror(). */
#pragma once

#include "core/compiler.h"

#include <stdbool.h>
#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_STRONG, STYLE_FAINT, STYLE_WARNING };

/* Takes a page's lines and tables whole, for a layout of its own. All text is safe. */
struct page_reader {
    void (*take_line)(void *context, enum style style, const char *text);
    void (*start_table)(void *context, const char *const *headings, const bool *are_text,
                        unsigned count);
    void (*take_row)(void *context, enum style style, const char *const *cells, unsigned count);
    void *context;
};

struct page {
    FILE *out;
    int width; /* in cells; 0 if lines may have any length */
    bool colour;
    const struct page_reader *reader; /* in place of all the above; or null */
};

/* A terminal has its width, and colour unless NO_COLOR is set or TERM is dumb. */
struct page page_of(FILE *out);

/* Starts a style. STYLE_PLAIN ends it. */
void page_style(const struct page *page, enum style style);

/* Prints safe text as one line, however long. */
void page_put(const struct page *page, enum style style, const char *safe);

/* Each prints one line, made safe, and wraps it between words if the page has a width. Wrapped
 * lines keep the first one's indentation. */
void page_styled(const struct page *page, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);
#define page_line(page, ...) page_styled(page, STYLE_PLAIN, __VA_ARGS__)

/* Prose, such as what the columns mean: wrapped even where the page has no width. */
void page_note(const struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

void page_blank(const struct page *page);
