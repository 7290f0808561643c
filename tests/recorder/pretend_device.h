/* A runtime for devices that does no work, and reports what it is told to. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct pretend_work {
    const char *name;
    uint64_t start, length, bytes;
    uint16_t stream;
    bool paused; /* these two are set by the launch */
    uint32_t path;
};

/* A recorded call that runs `inside`, unless that is null. */
void pretend_call(const char *name, bool waits, void (*inside)(void));

/* A recorded call, "launch", under which the work will be. */
void pretend_launch(struct pretend_work *work);

void pretend_report(const struct pretend_work *work);
