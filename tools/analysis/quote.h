/* The figures that `h5-report ranks --node=TEXT` shows for the ranks of one role. A finding takes
 * its figures from here, so that they are those of the command that it quotes. */
#pragma once

#include "tools/analysis/panel.h"

/* In nanoseconds. */
struct quote {
    double own;
    double least, most, mean; /* of the other ranks of its role, as far as they are in the panel */
};

/* With `text` null, of the ranks' useful times. False if the command would show no value. */
bool quote_read(struct quote *quote, struct inquiry *inquiry, const struct panelist *member,
                const char *text, uint32_t metric);
