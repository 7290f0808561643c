/* Patches the modules of this process. core/instrumenter.h has the contracts. */
#pragma once

#include "core/instrumenter.h"
#include "instrument/choose/pattern_set.h"

void process_start(struct pattern_set *set, const struct instrumenter_host *given,
                   bool before_main);
void process_add_library(uintptr_t address);
void process_report(bool is_the_end);
