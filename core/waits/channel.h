/* Pairs the messages from one rank to another that have one tag and communicator. */
#pragma once

#include "core/waits/meeting.h"

/* Fills the answers. The guests are in order of kind, and then of posting. */
void channel_meet(const struct meeting *meeting);
