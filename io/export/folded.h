/* Folded stacks, which flame graph tools and speedscope read. */
#pragma once

#include "io/export/export.h"

enum status export_folded(const struct export_request *request);
