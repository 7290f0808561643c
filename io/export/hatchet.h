/* Caliper's "json-split", which Hatchet and Thicket load with from_caliper(). */
#pragma once

#include "io/export/export.h"

enum status export_hatchet(const struct export_request *request);
