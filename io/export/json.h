/* The whole profile as JSON. docs/reports.md has the layout. */
#pragma once

#include "io/export/export.h"
#include "io/export/json_writer.h"

enum status export_json(const struct export_request *request);

void json_put_fact(struct json_writer *json, const char *key, const struct fact *fact);

/* The members `metadata` and `warnings`, which the summary's JSON has too. */
void json_put_metadata(struct json_writer *json, const struct profile *profile);
void json_put_warnings(struct json_writer *json, const struct profile *profile);
