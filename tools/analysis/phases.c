#include "tools/analysis/phases.h"

#include <math.h>

/* About what moving a twelfth of the calls from one path to another gives. */
static const double most_mix_distance = 4;

/* A dead rank's last bins do not say what they ran. */
static unsigned cut_windows(const struct rank *rank, unsigned bins_per_window,
                            struct window *windows)
{
    unsigned count = 0;
    struct window window = {0};
    for (uint32_t i = 0; i < rank->bin_count; i++) {
        const struct bin *bin = &rank->bins[i];
        if (!bin->paths && bin_steady_calls(bin))
            break;
        if (i == window.first)
            window.bin = *bin;
        else
            bin_extend(&window.bin, bin);
        window.end = i + 1;
        bool is_full =
            window.end - window.first >= bins_per_window || window.end == rank->bin_count;
        if (is_full && bin_steady_calls(&window.bin)) {
            windows[count++] = window;
            window = (struct window){.first = window.end,
                                     .calls_before = window.calls_before + window_calls(&window)};
        }
    }
    return count;
}

static bool mixes_are_alike(uint64_t a, uint64_t b)
{
    double squares = 0;
    for (int part = 0; part < MIX_PARTS; part++)
        squares += pow(mix_part(a, part) - mix_part(b, part), 2);
    return squares <= MIX_PARTS * most_mix_distance * most_mix_distance;
}

/* Returns the mean of their mixes. */
static uint64_t gather(struct phase *phase, const struct window *windows, unsigned count,
                       uint64_t mix)
{
    struct mixture mixture = {0};
    phase->count = 0;
    for (unsigned i = 0; i < count; i++) {
        if (!mixes_are_alike(windows[i].bin.mix, mix))
            continue;
        phase->windows[phase->count++] = &windows[i];
        mixture_add(&mixture, windows[i].bin.mix, 1);
    }
    return mixture_mix(&mixture);
}

void phases_each(const struct rank *rank, unsigned bins_per_window,
                 void (*take)(const struct phase *, void *), void *context)
{
    if (rank->bin_count > MOST_WINDOWS)
        return;
    struct window windows[MOST_WINDOWS];
    bool taken[MOST_WINDOWS] = {false};
    unsigned count = cut_windows(rank, bins_per_window, windows);
    for (unsigned first = 0; first < count; first++) {
        if (taken[first])
            continue;
        /* One window may end in the middle of a step, so the mean of its like is a better centre.
         */
        struct phase phase;
        gather(&phase, windows, count, gather(&phase, windows, count, windows[first].bin.mix));
        for (unsigned i = 0; i < phase.count; i++)
            taken[phase.windows[i] - windows] = true;
        take(&phase, context);
    }
}
