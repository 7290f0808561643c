/* Profiles as the tables of a temporary SQLite database. */
#pragma once

#include "io/export/source.h"

#include <sqlite3.h>

/* Prepares `sql`, which must be one statement that only reads, and fills the tables that it uses.
 * The caller finalizes `*statement` and closes `*database`, after a failure too. */
enum status database_prepare(const char *sql, const struct source *sources, size_t count,
                             sqlite3 **database, sqlite3_stmt **statement);
