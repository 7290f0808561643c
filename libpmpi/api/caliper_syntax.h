/* The syntax of Caliper's configuration strings: items with commas between, each NAME, NAME=VALUE
 * or NAME(VALUE). A value in parentheses may be such a list itself, and any may be in quotes. */
#pragma once

#include "core/settings_value.h"

struct caliper_item {
    struct phrase name;  /* empty at the end of the list */
    struct phrase value; /* without its quotes or parentheses; empty if there is none */
};

/* Takes the next item off `list`. */
enum status caliper_next_item(struct phrase *list, struct caliper_item *item);
