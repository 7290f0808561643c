/* Comparisons as text and as JSON. docs/compare.md has both. */
#pragma once

#include "io/export/json_writer.h"
#include "io/text/page.h"
#include "tools/compare/diff.h"
#include "tools/compare/scaling.h"

/* Without `all`, only the rows that matter. */
void diff_print(const struct diff *diff, bool all, const struct page *page);
void scaling_print(const struct scaling *scaling, bool all, const struct page *page);

/* Each writes one object, under `key` unless that is null. It has the first `most` terms. */
void diff_put_json(struct json_writer *json, const char *key, const struct diff *diff, size_t most);
void scaling_put_json(struct json_writer *json, const char *key, const struct scaling *scaling,
                      size_t most);
