/* The first release stored no metric's rule or role, and no call's class. */
#pragma once

#include "core/profile/profile.h"

/* Gives them to a profile from its live files, spools or profile.h5, by their names. It describes
 * what that release recorded, so nothing is ever added to it. */
void profile_supply_meaning(struct profile *profile);
