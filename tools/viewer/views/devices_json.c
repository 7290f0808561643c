/* The view `devices` for programs. */
#include "io/export/json.h"
#include "tools/viewer/views/device_tables.h"
#include "tools/viewer/views/gpu_figures.h"

static void put_stream(struct json_writer *json, const struct rank_stream *entry)
{
    const struct stream *stream = &entry->stream;
    json_open_line(json, NULL, '{');
    json_put_integer(json, "rank", entry->rank);
    json_put_integer(json, "gpu", entry->gpu);
    if (stream->id == OTHER_STREAMS)
        json_put_null(json, "stream");
    else
        json_put_amount(json, "stream", UNIT_COUNT, stream->id);
    json_put_amount(json, "kernels", UNIT_COUNT, (uint128)stream->kernels + stream->graphs);
    json_put_amount(json, "kernel_seconds", UNIT_NANOSECONDS,
                    (uint128)stream->kernel_time + stream->graph_time);
    json_put_amount(json, "copies", UNIT_COUNT, (uint128)stream->copies + stream->fills);
    json_put_amount(json, "copy_seconds", UNIT_NANOSECONDS,
                    (uint128)stream->copy_time + stream->fill_time);
    json_put_amount(json, "bytes", UNIT_BYTES,
                    (uint128)stream->bytes_copied + stream->bytes_filled);
    json_close(json, '}');
}

static void put_site(struct json_writer *json, const struct profile *profile,
                     const struct device_site *site, enum device_part part)
{
    const struct node *node = &profile->nodes[site->node];
    json_open_line(json, NULL, '{');
    json_put_text(json, "name", node->name);
    json_put_text(json, "kind", node_kind_name(node->kind));
    json_put_text(json, "place", site->place);
    json_put_amount(json, "calls", UNIT_COUNT, site->calls);
    json_put_seconds(json, "seconds", site->time);
    if (node->kind == NODE_DEVICE_COPY && node->number < COPY_DIRECTIONS)
        json_put_text(json, "direction", copy_direction_words[node->number]);
    if (part == DEVICE_COPIES) {
        json_put_amount(json, "bytes", UNIT_BYTES, site->bytes);
        json_put_real(json, "bytes_per_second", (double)site->bytes * 1e9 / site->time);
    } else if (part == DEVICE_CALLS) {
        json_put_seconds(json, "kernel_ran_seconds", site->kernel_wait);
        json_put_seconds(json, "copy_ran_seconds", site->device_wait - site->kernel_wait);
        json_put_seconds(json, "nothing_ran_seconds", site->time - site->device_wait);
    }
    json_close(json, '}');
}

void device_tables_print_json(const struct device_tables *tables, FILE *out)
{
    static const char *const keys[DEVICE_PARTS] = {"kernels", "copies", "host_calls"};
    const struct profile *profile = tables->profile;
    struct json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    json_put_integer(&json, "ranks", profile->rank_count);
    json_put_amount(&json, "run_seconds", UNIT_NANOSECONDS, profile->totals[TOTAL_RUN].max);
    gpu_figures_put(&json, &tables->gpus, (double)profile->totals[TOTAL_RUN].max);
    json_open_line(&json, "streams", '[');
    for (unsigned i = 0; i < tables->streams->len; i++)
        put_stream(&json, &g_array_index(tables->streams, struct rank_stream, i));
    json_close(&json, ']');
    for (enum device_part part = 0; part < DEVICE_PARTS; part++) {
        json_open_line(&json, keys[part], '[');
        for (unsigned i = 0; i < MIN(tables->sites[part]->len, tables->rows); i++)
            put_site(&json, profile, &g_array_index(tables->sites[part], struct device_site, i),
                     part);
        json_close(&json, ']');
    }
    json_put_warnings(&json, profile);
    json_close(&json, '}');
    fputc('\n', out);
}
