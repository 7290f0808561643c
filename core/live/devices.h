/* The records of a live file that are about devices. They are kept up to date as work is reported.
 */
#pragma once

#include "core/live/format.h"

struct live_device {
    struct live_record record;
    struct device device;
};

/* Its `device` counts the file's records of that type, and its own place among these is its track.
 */
struct live_stream {
    struct live_record record;
    struct stream stream;
};

/* A file has at most one. */
struct live_device_loss {
    struct live_record record;
    struct device_loss loss;
};
