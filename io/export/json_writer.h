/* Writes JSON as it is made: an export can be far larger than memory, so no document is built.
 * Numbers do not depend on the locale. Write errors stay in the stream. */
#pragma once

#include "io/export/cell.h"

#include <stdio.h>

struct json_writer {
    FILE *out;
    bool needs_comma;
};

/* In each of these, `key` is the member's name inside an object, and null anywhere else. */

/* `bracket` is one of { [ to open, and one of } ] to close. */
void json_open(struct json_writer *json, const char *key, char bracket);
void json_close(struct json_writer *json, char bracket);

/* Both start a new line: before the next value, and before one that is opened. */
void json_break(struct json_writer *json);
void json_open_line(struct json_writer *json, const char *key, char bracket);

/* Invalid UTF-8 becomes U+FFFD. Characters that could steer a terminal, or end a script element in
 * a web page, are escaped. Null `bytes` give null. */
void json_put_text(struct json_writer *json, const char *key, const char *bytes);

void json_put_null(struct json_writer *json, const char *key);
void json_put_bool(struct json_writer *json, const char *key, bool value);
void json_put_integer(struct json_writer *json, const char *key, int64_t value);

/* At full precision; null if it is not finite. */
void json_put_real(struct json_writer *json, const char *key, double value);
void json_put_seconds(struct json_writer *json, const char *key, double nanoseconds);

/* Exactly `value` over ten to the power `decimals`. */
void json_put_fixed(struct json_writer *json, const char *key, uint128 value, int decimals);

/* Exactly, with nanoseconds turned into seconds. */
void json_put_amount(struct json_writer *json, const char *key, enum unit unit, uint128 value);

void json_put_cell(struct json_writer *json, const char *key, struct cell cell);
