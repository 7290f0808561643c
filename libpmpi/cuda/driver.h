/* Asks NVIDIA's driver about itself, if the program has loaded it. Nothing here loads or starts it,
 * makes a context, or waits for a device. */
#pragma once

#include <stdbool.h>

struct cuda_device {
    char name[96];
    char uuid[sizeof "GPU-01234567-0123-0123-0123-0123456789ab"]; /* empty if unknown */
};

bool cuda_driver_is_loaded(void);

/* The newest CUDA that it supports, such as 13; or 0. */
int cuda_driver_major(void);

/* The devices that the process can see. 0 until cuInit has returned. */
int cuda_driver_device_count(void);

struct cuda_device cuda_driver_device(int ordinal);

/* Whether the process has the context that the runtime uses, on any device. */
bool cuda_driver_has_context(void);
