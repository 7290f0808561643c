/* OpenMP's efficiencies, as the summary and the view `threads` give them. */
#pragma once

#include "io/export/json_writer.h"
#include "io/text/page.h"
#include "tools/analysis/thread_loads.h"

/* One line, if they are known. */
void thread_figures_print(const struct thread_efficiency *efficiency, const struct page *page);

/* The member "openmp_efficiency". */
void thread_figures_put(struct json_writer *json, const struct thread_efficiency *efficiency);
