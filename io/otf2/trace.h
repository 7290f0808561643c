/* The timeline as an OTF2 trace. docs/timeline.md says what each thing becomes. */
#pragma once

#include "io/export/export.h"

/* Writes to the request's folder. */
enum status export_otf2(const struct export_request *request);
