/* Divides what was found for an MPI node among its call paths, so that the parts add up exactly. */
#pragma once

#include "core/waits/analyst.h"
#include "core/waits/results.h"

/* Fills one entry of `paths` for each call path of the tally, and returns their number. */
uint32_t split_by_path(struct analyst *analyst, const struct tally *tally, struct node_waits whole,
                       struct node_waits *paths);
