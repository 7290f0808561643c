/* The rank's devices and streams. Others refer to both by their places, so each list ends at the
 * first record that is damaged. */
#include "core/live/devices.h"
#include "core/read/reading.h"

static bool add_device(struct rank *rank, const struct live_device *live)
{
    if (live->record.size < sizeof *live)
        return false;
    struct device *device = &rank->devices[rank->device_count++];
    *device = live->device;
    device->runtime[sizeof device->runtime - 1] = '\0';
    device->name[sizeof device->name - 1] = '\0';
    device->identity[sizeof device->identity - 1] = '\0';
    return true;
}

static bool add_stream(struct rank *rank, const struct live_stream *live)
{
    if (live->record.size < sizeof *live || live->stream.device >= rank->device_count)
        return false;
    rank->streams[rank->stream_count++] = live->stream;
    return true;
}

enum status read_devices(struct reading *reading)
{
    struct rank *rank = reading->rank;
    if (!reading->device_loss)
        return STATUS_OK;
    uint32_t devices = reading->device_count, streams = reading->stream_count;
    if (!rank_open_entries(rank, &rank_tables[TABLE_DEVICES], devices).first ||
        !rank_open_entries(rank, &rank_tables[TABLE_STREAMS], streams).first ||
        !rank_open_entries(rank, &rank_tables[TABLE_DEVICE_LOSSES], 1).first)
        return status_no_memory();
    *rank->device_loss = reading->device_loss->loss;
    rank->device_count = rank->stream_count = 0;
    bool is_whole = true;
    for (const struct live_record *record = NULL;
         is_whole && (record = reading_next(reading, record));) {
        if (record->type == LIVE_DEVICE && rank->device_count < devices)
            is_whole = add_device(rank, (const void *)record);
        else if (record->type == LIVE_STREAM && rank->stream_count < streams)
            is_whole = add_stream(rank, (const void *)record);
    }
    reading->damaged |= !is_whole;
    return STATUS_OK;
}
