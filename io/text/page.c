#include "io/text/page.h"

#include "io/text/safe.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, NARROWEST = 20, WIDEST_PROSE = 100 };

struct page page_of(FILE *out)
{
    if (!isatty(fileno(out)))
        return (struct page){.out = out};
    struct winsize size = {0};
    bool known = ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    const char *no_colour = getenv("NO_COLOR");
    return (struct page){
        .out = out,
        .width = known ? MAX(size.ws_col, NARROWEST) : USUAL_WIDTH,
        .colour = !(no_colour && *no_colour) && g_strcmp0(getenv("TERM"), "dumb") != 0,
    };
}

void page_style(const struct page *page, enum style style)
{
    static const char *const codes[] = {
        [STYLE_PLAIN] = "\033[0m",
        [STYLE_STRONG] = "\033[1m",
        [STYLE_FAINT] = "\033[2m",
        [STYLE_WARNING] = "\033[33m",
    };
    if (page->colour)
        fputs(codes[style], page->out);
}

void page_put(const struct page *page, enum style style, const char *safe)
{
    if (page->reader) {
        page->reader->take_line(page->reader->context, style, safe);
        return;
    }
    if (style != STYLE_PLAIN)
        page_style(page, style);
    fputs(safe, page->out);
    if (style != STYLE_PLAIN)
        page_style(page, STYLE_PLAIN);
    page_blank(page);
}

/* Where the first line ends. A word longer than the line stays whole, since it may be a path. */
static size_t line_length(const char *safe, int width)
{
    size_t fits = text_prefix(safe, width);
    if (!safe[fits])
        return fits;
    const char *space = memrchr(safe, ' ', fits + 1);
    return space ? (size_t)(space - safe) : strcspn(safe, " ");
}

static void put_wrapped(const struct page *page, enum style style, int width, const char *format,
                        va_list arguments)
{
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    g_autofree char *safe = text_safe(bytes);
    int indent = (int)strspn(safe, " ");
    const char *rest = safe + indent;
    do {
        size_t length = width ? line_length(rest, MAX(width - indent, 1)) : strlen(rest);
        g_autofree char *line = g_strdup_printf("%*s%.*s", indent, "", (int)length, rest);
        page_put(page, style, line);
        rest += length + strspn(rest + length, " ");
    } while (*rest);
}

void page_styled(const struct page *page, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_wrapped(page, style, page->width, format, arguments);
    va_end(arguments);
}

void page_note(const struct page *page, const char *format, ...)
{
    int width = page->width ? MIN(page->width, WIDEST_PROSE) : WIDEST_PROSE;
    va_list arguments;
    va_start(arguments, format);
    put_wrapped(page, STYLE_FAINT, page->reader ? 0 : width, format, arguments);
    va_end(arguments);
}

void page_blank(const struct page *page)
{
    if (!page->reader)
        fputc('\n', page->out);
}
