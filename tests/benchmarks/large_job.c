/* Merges synthetic ranks in one process, and spools them with every row, as a job with this setting
 * writer_ranks would. Prints the number of shares and struct synthetic_costs as JSON. */
#include "core/profile/shares.h"
#include "tests/unit/synthetic_job.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    struct synthetic job = {.seed = 1};
    if (argc == 5) {
        job.job_size = (uint32_t)strtoul(argv[1], NULL, 10);
        job.paths = (uint32_t)strtoul(argv[2], NULL, 10);
    }
    if (job.job_size < 1 || job.job_size > INT32_MAX || job.paths < 2) {
        fputs("usage: large_job RANKS PATHS WRITER_RANKS FOLDER\n", stderr);
        return 2;
    }
    uint32_t size = shares_choose_size(job.job_size, strtoul(argv[3], NULL, 10));
    struct synthetic_costs costs;
    if (synthetic_spool_job(&job, size, argv[4], &costs)) {
        fprintf(stderr, "large_job: %s\n", status_message());
        return 1;
    }
    printf("{\"shares\": %u, \"merges\": %f, \"writer\": %f, \"closing\": %f}\n",
           size ? (job.job_size - 1) / size + 1 : 0, costs.merges, costs.writer, costs.closing);
    return 0;
}
