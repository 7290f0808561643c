#include "core/profile/history.h"

#include "core/hash.h"

double mix_part(uint64_t mix, int part)
{
    return (double)(mix >> MIX_PART_BITS * part & ((1U << MIX_PART_BITS) - 1));
}

void mixture_add(struct mixture *mixture, uint64_t mix, uint64_t calls)
{
    for (int part = 0; part < MIX_PARTS; part++)
        mixture->sums[part] += mix_part(mix, part) * (double)calls;
    mixture->calls += (double)calls;
}

uint64_t mixture_mix(const struct mixture *mixture)
{
    uint64_t mix = 0;
    for (int part = 0; mixture->calls > 0 && part < MIX_PARTS; part++)
        mix |= (uint64_t)(mixture->sums[part] / mixture->calls + 0.5) << MIX_PART_BITS * part;
    return mix;
}

uint64_t mix_of_path(uint64_t number)
{
    return hash_add(hash_add(HASH_MULTIPLIER, number), number) >> 1;
}

static uint64_t sum_if_measured(uint64_t a, uint64_t b)
{
    return a == NOT_MEASURED || b == NOT_MEASURED ? NOT_MEASURED : a + b;
}

static uint64_t larger_measured(uint64_t a, uint64_t b)
{
    return a == NOT_MEASURED || (b != NOT_MEASURED && b > a) ? b : a;
}

void bin_extend(struct bin *bin, const struct bin *next)
{
    struct mixture mixture = {0};
    mixture_add(&mixture, bin->mix, bin_steady_calls(bin));
    mixture_add(&mixture, next->mix, bin_steady_calls(next));
    bin->mix = mixture_mix(&mixture);
    bin->paths |= next->paths;
    bin->duration += next->duration;
    bin->mpi_time += next->mpi_time;
    bin->calls += next->calls;
    bin->polls += next->polls;
    bin->before_polls += next->before_polls;
    bin->bytes_sent += next->bytes_sent;
    bin->bytes_received += next->bytes_received;
    bin->bytes_written += next->bytes_written;
    bin->bytes_read += next->bytes_read;
    bin->process_written = sum_if_measured(bin->process_written, next->process_written);
    bin->process_read = sum_if_measured(bin->process_read, next->process_read);
    bin->core_wait = sum_if_measured(bin->core_wait, next->core_wait);
    bin->work_cpu_time = sum_if_measured(bin->work_cpu_time, next->work_cpu_time);
    bin->blocked_time = sum_if_measured(bin->blocked_time, next->blocked_time);
    bin->thread_cpu_time = sum_if_measured(bin->thread_cpu_time, next->thread_cpu_time);
    bin->storage_bytes = sum_if_measured(bin->storage_bytes, next->storage_bytes);
    bin->watched_work += next->watched_work;
    bin->work_core_wait += next->work_core_wait;
    bin->resident = larger_measured(bin->resident, next->resident);
    bin->anonymous = larger_measured(bin->anonymous, next->anonymous);
}

/* Storage also counts mapped files, the profiler's among them, and MPI-IO. Less than a byte a
 * microsecond may be a log beside a sleep. */
static bool uses_files(const struct bin *bin)
{
    if (bin->storage_bytes == NOT_MEASURED)
        return false;
    uint64_t least = bin->blocked_time / 1000, in_mpi = bin->bytes_read + bin->bytes_written;
    return bin->storage_bytes > least + in_mpi &&
           bin->process_read + bin->process_written > least + in_mpi;
}

bool bins_sum_outside_mpi(const struct bin *bins, uint32_t count, struct outside_mpi *sum)
{
    bool any = false;
    *sum = (struct outside_mpi){0};
    for (const struct bin *bin = bins; bin < bins + count; bin++) {
        if (bin->blocked_time == NOT_MEASURED)
            continue;
        any = true;
        sum->time += bin_work(bin);
        sum->cpu_time += bin->work_cpu_time;
        sum->blocked_time += bin->blocked_time;
        sum->file_blocked_time += uses_files(bin) ? bin->blocked_time : 0;
        sum->thread_cpu_time += bin->thread_cpu_time;
        sum->process_read = sum_if_measured(sum->process_read, bin->process_read);
        sum->process_written = sum_if_measured(sum->process_written, bin->process_written);
    }
    return any;
}
