/* CSV that is safe to open in a spreadsheet and to print. Write errors stay in the stream. */
#pragma once

#include "io/export/cell.h"
#include "io/export/export.h"

/* One line. Numbers have full precision, whatever the locale, and null is an empty field. */
void csv_put_row(FILE *out, const struct cell *cells, size_t count);

/* The table of nodes. */
enum status export_csv(const struct export_request *request);
