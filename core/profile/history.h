/* A rank's history: bins that cover its run without a gap. They follow the main thread, and each
 * ends where an MPI call ends, so their lengths differ. Times are in nanoseconds. */
#pragma once

#include "core/profile/table.h"

enum { CODE_PER_BIN = 4 };

/* These keep within the integers of SQL. */
enum { PATH_BITS = 63, MIX_PARTS = 9, MIX_PART_BITS = 7 };

struct bin {
    uint64_t start, duration; /* from the start of the rank's run, less pauses */
    uint64_t mpi_time;
    uint64_t calls;
    uint64_t polls, before_polls; /* calls that repeat while a rank waits, and the time before */
    uint64_t bytes_sent, bytes_received, bytes_written, bytes_read;

    /* These are the kernel's counts, and may be NOT_MEASURED. */
    uint64_t process_written, process_read, resident, anonymous, core_wait;

    /* The time outside MPI for which the wait for a core could be told, and that wait. */
    uint64_t watched_work, work_core_wait;

    /* The main thread outside MPI, the other threads, and what went to or came from storage. These
     * may be NOT_MEASURED too. */
    uint64_t work_cpu_time, blocked_time, thread_cpu_time, storage_bytes;

    /* What the other calls than polls were; both 0 if unknown. Each path has a number on its rank.
     * `paths` has a bit for that number, modulo PATH_BITS. Each part of `mix` is the mean, over the
     * calls, of that part of the number's hash: so equal shares of calls give equal parts. */
    uint64_t paths, mix;
};

/* One of the calls with the most time before it in a bin. */
struct bin_code {
    uint32_t bin, node; /* readers must check `bin` */
    uint64_t calls, time_before;
    uint32_t path; /* the call path of `node`, or NONE. A bin may have several of one node. */
};

/* The sums of those bins of a rank that have the kernel's counts. */
struct outside_mpi {
    uint64_t time, cpu_time, blocked_time, file_blocked_time, thread_cpu_time;
    uint64_t process_read, process_written; /* these two may be NOT_MEASURED */
};

/* False if no bin has them. */
bool bins_sum_outside_mpi(const struct bin *bins, uint32_t count, struct outside_mpi *sum);

/* Its call path, or else its node. */
static inline uint32_t bin_code_call(const struct bin_code *code)
{
    return code->path == UINT32_MAX ? code->node : code->path;
}

/* Makes `bin` cover the next one too. Works in any unit of time. */
void bin_extend(struct bin *bin, const struct bin *next);

/* The calls that mark the program's progress. */
static inline uint64_t bin_steady_calls(const struct bin *bin)
{
    return bin->calls > bin->polls ? bin->calls - bin->polls : 0;
}

/* The time outside MPI. */
static inline uint64_t bin_work(const struct bin *bin)
{
    return bin->duration > bin->mpi_time ? bin->duration - bin->mpi_time : 0;
}

double mix_part(uint64_t mix, int part);

/* Makes a `mix` of calls. It starts zeroed. */
struct mixture {
    double sums[MIX_PARTS], calls;
};

void mixture_add(struct mixture *mixture, uint64_t mix, uint64_t calls);
uint64_t mixture_mix(const struct mixture *mixture);

/* The `mix` of calls that all have the path with this number. */
uint64_t mix_of_path(uint64_t number);
