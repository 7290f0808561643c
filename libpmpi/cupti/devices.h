/* Declares the devices that the process can see. That waits until the program uses one: an MPI may
 * start CUDA for a program that never does, whose GPUs are then not idle by mistake. */
#pragma once

#include "core/event/device.h"

/* Any thread may call these, though not in the callback of a call, since they ask the driver. */
void cupti_devices_declare(const struct device_runtime *runtime);

/* 0 for one that is not known. */
device_id cupti_device(const struct device_runtime *runtime, uint32_t ordinal);
