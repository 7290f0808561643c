/* Loops of polls, which wait as one call does. */
#pragma once

#include "core/waits/analyst.h"

/* Sets `idle_before` in every call that only continues such a loop. */
void spins_mark(struct analyst *analyst);

/* The first call of the loop that ends in this one; or this one. */
uint32_t spin_first(const struct analyst *analyst, uint32_t call);

/* Whether it is one or more polls that completed nothing. */
bool spin_failed(const struct analyst *analyst, uint32_t call);
