#include "tools/viewer/views/shades.h"

static const struct {
    char mark;
    int colour; /* of the 256 that terminals have */
} shades[SHADE_COUNT] = {{'.', 24}, {':', 30}, {'+', 71}, {'*', 178}, {'#', 202}};

void shade_print(size_t shade, int width, const struct page *page)
{
    if (page->colour)
        fprintf(page->out, "\033[30;48;5;%dm", shades[shade].colour);
    for (int i = 0; i < width; i++)
        fputc(shades[shade].mark, page->out);
    page_style(page, STYLE_PLAIN);
}

void shades_print_legend(const struct figure limits[SHADE_COUNT], const struct page *page)
{
    int column = fprintf(page->out, "Up to:");
    for (size_t shade = 0; shade < SHADE_COUNT; shade++) {
        int width = (int)strlen("  ## ") + (int)strlen(limits[shade].text);
        if (page->width && column + width > page->width)
            column = fprintf(page->out, "\n      ") - 1;
        fputs("  ", page->out);
        shade_print(shade, 2, page);
        fprintf(page->out, " %s", limits[shade].text);
        column += width;
    }
    fputs("\n\n", page->out);
}
