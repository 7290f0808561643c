/* Each writes one part of the manual from the table in the source that defines it. */
#pragma once

#include <stdio.h>

void write_settings_roff(FILE *out);
void write_settings(FILE *out);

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
