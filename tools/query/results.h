/* Each runs a sqlite3_stmt and prints its rows. Memory does not grow with their number. */
#pragma once

#include "core/status.h"

#include <stdio.h>

enum status results_as_table(FILE *out, void *statement);
enum status results_as_csv(FILE *out, void *statement);
enum status results_as_json(FILE *out, void *statement);
