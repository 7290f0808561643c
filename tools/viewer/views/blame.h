/* Adds up the ranks' tables of waits, to say whom each call waits for and why. */
#pragma once

#include "tools/viewer/views/study.h"

/* Starts zeroed. It takes 32 bytes for each wait of each rank. */
struct blame_list {
    GArray *entries;
};

void blame_list_add(struct blame_list *list, const struct study *study, const struct rank *rank);

/* Gives the study's rows their `blame`, and frees the list. */
void blame_list_finish(struct blame_list *list, struct study *study);
