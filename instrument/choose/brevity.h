/* Tells functions that cannot run for long. */
#pragma once

#include "instrument/choose/symbol_table.h"

/* Whether it has no loop, calls nothing, and jumps to no other function. */
bool brevity_is_certain(struct binary file, const struct symbol *function);
