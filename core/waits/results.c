#include "core/waits/results.h"

#include <stdlib.h>

void wait_results_clear(struct wait_results *results)
{
    free(results->nodes);
    free(results->paths);
    free(results->waits);
    free(results->calls);
    free(results->path);
    *results = (struct wait_results){0};
}
