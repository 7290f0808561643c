#include "io/export/json_writer.h"

#include "io/text/safe.h"
#include "io/text/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void put_string(FILE *out, const char *bytes)
{
    g_autofree char *mended =
        g_utf8_validate(bytes, -1, NULL) ? NULL : g_utf8_make_valid(bytes, -1);
    putc_unlocked('"', out);
    for (const char *at = mended ? mended : bytes; *at; at = g_utf8_next_char(at)) {
        if (*at == '"' || *at == '\\')
            fprintf(out, "\\%c", *at);
        else if (*at >= ' ' && *at <= '~' && *at != '<')
            putc_unlocked(*at, out);
        else if (*at == '<' || text_is_control(g_utf8_get_char(at)))
            fprintf(out, "\\u%04x", g_utf8_get_char(at));
        else
            fwrite_unlocked(at, 1, (size_t)(g_utf8_next_char(at) - at), out);
    }
    putc_unlocked('"', out);
}

static void start_value(struct json_writer *json, const char *key)
{
    if (json->needs_comma)
        fputs_unlocked(", ", json->out);
    json->needs_comma = true;
    if (key) {
        put_string(json->out, key);
        fputs_unlocked(": ", json->out);
    }
}

static void put_literal(struct json_writer *json, const char *key, const char *literal)
{
    start_value(json, key);
    fputs_unlocked(literal, json->out);
}

void json_open(struct json_writer *json, const char *key, char bracket)
{
    start_value(json, key);
    putc_unlocked(bracket, json->out);
    json->needs_comma = false;
}

void json_close(struct json_writer *json, char bracket)
{
    putc_unlocked(bracket, json->out);
    json->needs_comma = true;
}

void json_break(struct json_writer *json)
{
    fputs_unlocked(json->needs_comma ? ",\n " : "\n ", json->out);
    json->needs_comma = false;
}

void json_open_line(struct json_writer *json, const char *key, char bracket)
{
    json_break(json);
    json_open(json, key, bracket);
}

void json_put_text(struct json_writer *json, const char *key, const char *bytes)
{
    start_value(json, key);
    if (bytes)
        put_string(json->out, bytes);
    else
        fputs_unlocked("null", json->out);
}

void json_put_null(struct json_writer *json, const char *key)
{
    put_literal(json, key, "null");
}

void json_put_bool(struct json_writer *json, const char *key, bool value)
{
    put_literal(json, key, value ? "true" : "false");
}

void json_put_integer(struct json_writer *json, const char *key, int64_t value)
{
    start_value(json, key);
    fprintf(json->out, "%" PRId64, value);
}

void json_put_real(struct json_writer *json, const char *key, double value)
{
    if (!isfinite(value)) {
        json_put_null(json, key);
        return;
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    put_literal(json, key, g_ascii_dtostr(text, sizeof text, value));
    /* A real stays one for readers that go by its spelling. */
    if (!strpbrk(text, ".e"))
        fputs_unlocked(".0", json->out);
}

void json_put_seconds(struct json_writer *json, const char *key, double nanoseconds)
{
    json_put_real(json, key, nanoseconds / 1e9);
}

void json_put_fixed(struct json_writer *json, const char *key, uint128 value, int decimals)
{
    put_literal(json, key, units_fixed(value, decimals).text);
}

void json_put_amount(struct json_writer *json, const char *key, enum unit unit, uint128 value)
{
    json_put_fixed(json, key, value, unit == UNIT_NANOSECONDS && value ? 9 : 0);
}

void json_put_cell(struct json_writer *json, const char *key, struct cell cell)
{
    if (cell.type == CELL_INTEGER)
        json_put_integer(json, key, cell.integer);
    else if (cell.type == CELL_REAL)
        json_put_real(json, key, cell.real);
    else if (cell.type == CELL_TEXT)
        json_put_text(json, key, cell.text);
    else
        json_put_null(json, key);
}
