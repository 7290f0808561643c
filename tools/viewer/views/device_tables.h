/* What the view `devices` shows, of a job or of one rank. */
#pragma once

#include "io/text/page.h"
#include "tools/analysis/device_sites.h"
#include "tools/analysis/gpus.h"

struct rank_stream {
    int32_t rank, gpu; /* the latter as the rank numbers it */
    struct stream stream;
};

struct device_tables {
    const struct profile *profile;
    unsigned rows; /* the most that each table shows */
    struct gpus gpus;
    GArray *streams; /* of struct rank_stream: the `rows` with the most work, the busiest first */
    uint64_t stream_count;
    GArray *sites[DEVICE_PARTS];
};

/* `tables` must be cleared, on failure too. */
enum status device_tables_read(struct device_tables *tables, struct profile_file *file,
                               unsigned rows);
void device_tables_of_rank(struct device_tables *tables, const struct profile *profile,
                           const struct rank *rank, unsigned rows);
void device_tables_clear(struct device_tables *tables);

void device_tables_print(const struct device_tables *tables, const struct page *page);
void device_tables_print_json(const struct device_tables *tables, FILE *out);
