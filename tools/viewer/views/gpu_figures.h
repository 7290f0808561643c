/* The busy shares of GPUs, as summaries and the view `devices` give them. */
#pragma once

#include "io/export/json_writer.h"
#include "io/text/page.h"
#include "tools/analysis/gpus.h"

/* "40.0%", or "40.0% to 80.0%". Freed with g_free(). */
char *gpu_figures_share(struct bounds time, double run);

/* One line, or none if no GPU was used. */
void gpu_figures_print(const struct gpus *gpus, double run, const struct page *page);

/* A line for each GPU that worked for the rank. */
void gpu_figures_print_rank(const struct rank *rank, const struct page *page);

/* The members "gpus" and "gpu_records_dropped". */
void gpu_figures_put(struct json_writer *json, const struct gpus *gpus, double run);
