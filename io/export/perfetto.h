#pragma once

#include "io/export/export.h"

/* The timeline as Chrome's Trace Event JSON. Says on standard error what it lacks. */
enum status export_perfetto(const struct export_request *request);
