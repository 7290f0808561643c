/* Profiles as the tables of a temporary SQLite database. */
#pragma once

#include "io/export/source.h"

#include <sqlite3.h>

struct database;

/* Makes empty tables for `sql`, which must be one statement that only reads. `metrics` names those
 * of all profiles. Both must outlast the database, which is to be closed after a failure too. */
enum status database_open(struct database **opened, const char *sql, const GPtrArray *metrics);
void database_close(struct database *database);

/* Whether the statement uses a table that a source's digest fills, or one that its file does. */
bool database_needs_digests(const struct database *database);
bool database_needs_files(const struct database *database);

/* Adds a profile to the tables that the statement uses. After a failure none of it is there. */
enum status database_add(struct database *database, int64_t run, const struct source *source);

/* Whether the latest failure was SQLite's, and not the profile's. */
bool database_has_failed(const struct database *database);

/* Ends the adding. The statement lasts as long as the database. */
enum status database_finish(struct database *database, sqlite3_stmt **statement);
