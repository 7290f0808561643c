#include "tools/viewer/views/device_tables.h"

static uint64_t time_of(const struct rank_stream *entry)
{
    const struct stream *stream = &entry->stream;
    return stream->kernel_time + stream->graph_time + stream->copy_time + stream->fill_time;
}

static int busiest_first(const void *left, const void *right)
{
    return COMPARE(time_of(right), time_of(left));
}

static void keep_busiest(struct device_tables *tables)
{
    g_array_sort(tables->streams, busiest_first);
    g_array_set_size(tables->streams, MIN(tables->streams->len, tables->rows));
}

static void add_streams(struct device_tables *tables, const struct rank *rank)
{
    for (uint32_t i = 0; i < rank->stream_count; i++) {
        const struct stream *stream = &rank->streams[i];
        struct rank_stream entry = {rank->id, rank->devices[stream->device].index, *stream};
        g_array_append_val(tables->streams, entry);
    }
    tables->stream_count += rank->stream_count;
    if (tables->streams->len / 2 > tables->rows)
        keep_busiest(tables);
}

static struct device_tables tables_of(const struct profile *profile, unsigned rows)
{
    struct device_tables tables = {
        profile, rows, .streams = g_array_new(FALSE, FALSE, sizeof(struct rank_stream))};
    for (enum device_part part = 0; part < DEVICE_PARTS; part++)
        tables.sites[part] = device_sites_list(profile, part);
    return tables;
}

enum status device_tables_read(struct device_tables *tables, struct profile_file *file,
                               unsigned rows)
{
    *tables = tables_of(profile_file_profile(file), rows);
    enum status status = gpus_read(&tables->gpus, file);
    struct rank rank = {0};
    uint32_t count = profile_has_device_work(tables->profile) ? tables->profile->rank_count : 0;
    for (uint32_t i = 0; !status && i < count; i++)
        if (!(status = profile_file_read_rank(file, i, RANK_DEVICES, &rank)))
            add_streams(tables, &rank);
    rank_clear(&rank);
    keep_busiest(tables);
    return status;
}

void device_tables_of_rank(struct device_tables *tables, const struct profile *profile,
                           const struct rank *rank, unsigned rows)
{
    *tables = tables_of(profile, rows);
    gpus_of_rank(&tables->gpus, rank);
    add_streams(tables, rank);
    keep_busiest(tables);
}

void device_tables_clear(struct device_tables *tables)
{
    gpus_clear(&tables->gpus);
    g_array_unref(tables->streams);
    for (enum device_part part = 0; part < DEVICE_PARTS; part++)
        g_array_unref(tables->sites[part]);
}
