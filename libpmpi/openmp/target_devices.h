/* The devices that the OpenMP runtime has, by its numbers. */
#pragma once

#include "core/event/device.h"

extern const struct device_runtime openmp_runtime;

enum target_timing {
    TARGET_UNKNOWN,   /* the number is the host's own, or none */
    TARGET_EXACT,     /* its work is over when a callback says so */
    TARGET_QUEUED,    /* its work is over only when the construct is */
    TARGET_ELSEWHERE, /* another adapter reports its work */
};

struct target_device {
    enum target_timing timing;
    device_id id;
};

/* This comes before main(), and so does not start the recording. */
void target_devices_note(int number, const char *type);

/* The first use declares all that were noted. */
struct target_device target_devices_use(int number);
