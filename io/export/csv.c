#include "io/export/csv.h"

#include "io/export/relations.h"
#include "io/text/safe.h"
#include "io/text/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool starts_formula(const char *text)
{
    text += strspn(text, " \"");
    return *text && strchr("=+-@", *text);
}

static bool is_one_of(const char *words, const char *word, size_t length)
{
    for (; *words; words += strcspn(words, " ") + 1)
        if (g_ascii_strncasecmp(words, word, length) == 0 && words[length] == ' ')
            return true;
    return false;
}

static bool is_number_or_date(const char *text)
{
    static const char words[] = "e am pm jan feb mar apr may jun jul aug sep sept oct nov dec "
                                "january february march april june july august september october "
                                "november december ";
    if (!strpbrk(text, G_CSET_DIGITS))
        return false;
    while (*(text += strspn(text, G_CSET_DIGITS " .,:/+-%$()"))) {
        size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z);
        if (!is_one_of(words, text, length))
            return false;
        text += length;
    }
    return true;
}

/* Whether a spreadsheet would turn the text into a number, date, truth value or error, or take its
 * first character for a mark. */
static bool would_be_converted(const char *text)
{
    return is_number_or_date(text) || *text == '\'' || *text == '#' ||
           g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0;
}

/* A leading apostrophe is how spreadsheets mark text. Where the decimal mark is a comma they start
 * a new cell after each semicolon, so a formula there needs the mark too. */
static void put_text(FILE *out, const char *bytes)
{
    g_autofree char *safe = text_safe(bytes);
    fputs_unlocked(starts_formula(safe) || would_be_converted(safe) ? "\"'" : "\"", out);
    for (const char *at = safe; *at; at++) {
        putc_unlocked(*at, out);
        if (*at == '"')
            putc_unlocked('"', out);
        else if (*at == ';' && starts_formula(at + 1))
            putc_unlocked('\'', out);
    }
    putc_unlocked('"', out);
}

/* With 15 digits where they say all, so that a tenth reads 0.1. */
static void put_real(FILE *out, double value)
{
    struct figure figure = value == 0 ? (struct figure){"0"} : units_exact(value);
    if (isfinite(value))
        fputs_unlocked(figure.text, out);
    else
        put_text(out, figure.text);
}

void csv_put_row(FILE *out, const struct cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            putc_unlocked(',', out);
        if (cells[i].type == CELL_TEXT)
            put_text(out, cells[i].text);
        else if (cells[i].type == CELL_REAL)
            put_real(out, cells[i].real);
        else if (cells[i].type == CELL_INTEGER)
            fprintf(out, "%" PRId64, cells[i].integer);
        else if (count == 1)
            put_text(out, ""); /* readers skip an empty line */
    }
    putc_unlocked('\n', out);
}

static enum status put_row(const struct cell *cells, size_t count, void *out)
{
    csv_put_row(out, cells, count);
    return STATUS_OK;
}

static enum status put_nodes(const struct source *source, const struct export_request *request)
{
    g_autoptr(GPtrArray) metrics = relation_metrics(source, 1);
    g_autoptr(GPtrArray) headings = relation_headings(all_relations(), metrics);
    struct cell *cells = g_new(struct cell, headings->len);
    for (unsigned i = 0; i < headings->len; i++)
        cells[i] = cell_text(headings->pdata[i]);
    csv_put_row(request->out, cells, headings->len);
    g_free(cells);
    return relation_fill(all_relations(), source, metrics,
                         (struct relation_sink){put_row, request->out});
}

enum status export_csv(const struct export_request *request)
{
    return source_export(request, put_nodes);
}
