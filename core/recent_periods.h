/* The latest so many periods, each with a number, and a search for those that overlap another. They
 * may overlap each other. The search takes logarithmic time for each that it finds, if they came
 * roughly in order. Not thread-safe. */
#pragma once

#include "core/coverage.h"

struct recent_periods {
    struct period *hulls; /* a heap: each is around its two children, and the leaves are a ring */
    uint32_t *numbers;
    uint32_t room, next;
    uint64_t forgotten_until; /* no period that has made way for another ended later */
};

/* `room` is a power of two. False if memory is short. */
bool recent_periods_open(struct recent_periods *recent, uint32_t room);
void recent_periods_close(struct recent_periods *recent);

void recent_periods_add(struct recent_periods *recent, struct period period, uint32_t number);

typedef void overlap_listener(uint32_t number, uint64_t overlap, void *context);

void recent_periods_find(const struct recent_periods *recent, struct period period,
                         overlap_listener *listener, void *context);
