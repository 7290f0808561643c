/* What patching would do, told from files alone. core/instrumenter.h has the contracts. */
#pragma once

#include "core/instrumenter.h"
#include "instrument/choose/pattern_set.h"

bool preview_list(struct pattern_set *set, char *const paths[], size_t count);
void preview_judge(const char *path, struct opinion *opinions, size_t count);
