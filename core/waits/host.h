/* A rank as the host of meetings. */
#pragma once

#include "core/waits/meeting.h"

int32_t host_of(const struct analyst *analyst, const struct offer *offer);

/* Answers all of the offers. `gates` is null if the ideal run is not played. */
void host_meetings(struct analyst *analyst, const struct notes *offers, struct gates *gates);
