/* Merges synthetic ranks in one process, and writes their spool with every row. */
#include "tests/unit/synthetic.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    struct synthetic job = {.seed = 1};
    if (argc == 4) {
        job.job_size = (uint32_t)strtoul(argv[1], NULL, 10);
        job.paths = (uint32_t)strtoul(argv[2], NULL, 10);
    }
    if (job.job_size < 1 || job.job_size > INT32_MAX || job.paths < 2) {
        fputs("usage: synthetic_spool RANKS PATHS FILE\n", stderr);
        return 2;
    }
    if (synthetic_write_spool(&job, UINT64_MAX, argv[3])) {
        fprintf(stderr, "synthetic_spool: %s\n", status_message());
        return 1;
    }
    return 0;
}
