/* Caliper's own format, for cali-query, Hatchet and Thicket. io/cali/ reads it back. */
#pragma once

#include "io/export/export.h"

enum status export_cali(const struct export_request *request);
