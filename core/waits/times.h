/* Arithmetic on times, which are never negative, and on estimates of them. */
#pragma once

#include <stdint.h>

static inline uint64_t earlier_of(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t later_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Never negative. */
static inline uint64_t time_from(uint64_t start, uint64_t end)
{
    return end > start ? end - start : 0;
}

static inline double least_of(double a, double b)
{
    return a < b ? a : b;
}

static inline double most_of(double a, double b)
{
    return a > b ? a : b;
}

/* 0 if there is no whole. */
static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static inline uint64_t rounded(double time)
{
    return time > 0 ? (uint64_t)(least_of(time, 0x1p62) + 0.5) : 0;
}
