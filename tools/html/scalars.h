/* Numbers and text, as the page can take them. */
#pragma once

#include "io/export/json_writer.h"

/* A number, or its digits as text where JavaScript would round it. */
void html_put_whole(struct json_writer *json, const char *key, uint128 value);

/* The user's text, shortened if it is very long. */
void html_put_text(struct json_writer *json, const char *key, const char *bytes);
