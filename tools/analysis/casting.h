/* Sorts the ranks into roles, by their executables and by where their time goes. */
#pragma once

#include "tools/analysis/inquiry.h"

/* Sets the role of each member of the inquiry's panel. A failure is in the inquiry's status. */
struct rank_roles cast_roles(struct inquiry *inquiry);
