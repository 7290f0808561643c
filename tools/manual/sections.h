/* Each writes one part of the manual from the table in the source that defines it. */
#pragma once

#include "core/profile/table.h"

#include <stdio.h>

static const char *const field_type_words[] = {
    [FIELD_INT32] = "int32", [FIELD_INDEX] = "int32",   [FIELD_UINT32] = "uint32",
    [FIELD_INT64] = "int64", [FIELD_UINT64] = "uint64", [FIELD_REAL] = "float64",
    [FIELD_FLAG] = "flag",   [FIELD_TEXT] = "text",
};

void write_settings_roff(FILE *out);
void write_settings(FILE *out);
void write_recipes(FILE *out);

/* For docs/file-format.md, and the last for docs/query.md. */
void write_attributes(FILE *out);
void write_job_tables(FILE *out);
void write_rank_tables(FILE *out);
void write_timeline_tables(FILE *out);
void write_roles(FILE *out);
void write_kinds(FILE *out);
void write_relations(FILE *out);

/* What the Python package knows of the schema, as JSON. */
void write_python_schema(FILE *out);
