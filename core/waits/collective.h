/* Finds whom each member of one collective call waited for. */
#pragma once

#include "core/waits/meeting.h"

/* Fills the answers. The guests are in order of kind, and then of posting. */
void collective_meet(const struct meeting *meeting);
