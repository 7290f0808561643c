/* The report as one web page. docs/html.md says what it shows, and what bounds its size. */
#pragma once

#include "io/export/export.h"

/* The style sheet, which other pages share. */
extern const unsigned char html_style[];

/* Two profiles of one size are shown with their diff, and profiles of several sizes with their
 * scaling. Writes nothing if they cannot be compared. */
enum status export_html(const struct export_request *request);
