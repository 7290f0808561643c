#include "tools/analysis/pace.h"

#include "io/text/units.h"
#include "tools/analysis/median.h"
#include "tools/analysis/phases.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

enum { WIDEST_WINDOW = 4 }; /* in bins; long steps need wide windows */
enum { LEAST_EARLY = 3, LEAST_LATE = 4, LEAST_CALLS = 8 }; /* windows, and calls on each side */

static const double least_ratio = 1.1, least_early_share = 0.05;

/* Windows of a phase: from `first` up to, but not including, `end`. */
struct part {
    unsigned first, end;
};

/* A phase under test. */
struct trial {
    const struct phase *phase;
    double paces[MOST_WINDOWS]; /* of the rank's own work, without single outliers */
    struct part early, late;    /* the two sides of the largest change */
    struct part base;           /* where the earlier pace is taken */
    struct part slow;           /* from the first window that is above that pace */
    bool rises;                 /* from the start on */
    double (*work)(const struct bin *);
};

static double all_work(const struct bin *bin)
{
    return (double)bin_work(bin);
}

static double work_without_polls(const struct bin *bin)
{
    return fmax(all_work(bin) - (double)bin->before_polls, 0);
}

static double duration(const struct bin *bin)
{
    return (double)bin->duration;
}

static double polls(const struct bin *bin)
{
    return (double)bin->polls;
}

static double payload(const struct bin *bin)
{
    return (double)bin->bytes_sent + (double)bin->bytes_received;
}

static double known(uint64_t value)
{
    return value == NOT_MEASURED ? 0 : (double)value;
}

static double file_bytes(const struct bin *bin)
{
    return known(bin->process_read) + known(bin->process_written);
}

static double work_on_core(const struct bin *bin)
{
    return all_work(bin) * (1 - known(bin->core_wait) / fmax(duration(bin), 1));
}

static double per_call(const struct trial *trial, unsigned index,
                       double (*amount)(const struct bin *))
{
    const struct window *window = trial->phase->windows[index];
    return amount(&window->bin) / window_calls(window);
}

/* The median over windows of an amount per call. */
static double typical(const struct trial *trial, struct part part,
                      double (*amount)(const struct bin *))
{
    double values[MOST_WINDOWS];
    unsigned count = 0;
    for (unsigned i = part.first; i < part.end; i++)
        values[count++] = per_call(trial, i, amount);
    return count ? median_of(values, count) : 0;
}

/* A window's value, unless it stands out from both of its neighbours. */
static double smoothed(const struct trial *trial, unsigned index,
                       double (*amount)(const struct bin *))
{
    unsigned first = CLAMP(index, 1, trial->phase->count - 2) - 1;
    return typical(trial, (struct part){first, first + 3}, amount);
}

static double calls_in(const struct trial *trial, struct part part)
{
    double calls = 0;
    for (unsigned i = part.first; i < part.end; i++)
        calls += window_calls(trial->phase->windows[i]);
    return calls;
}

/* Cuts the phase where two paces fit it best, with the slower one last. */
static bool split(struct trial *trial)
{
    unsigned count = trial->phase->count, cut = 0;
    double sum = 0, before = 0, best = 0;
    for (unsigned i = 0; i < count; i++) {
        trial->paces[i] = smoothed(trial, i, trial->work);
        sum += log1p(trial->paces[i]);
    }
    for (unsigned i = 1; i < count; i++) {
        before += log1p(trial->paces[i - 1]);
        double rise = ((sum - before) / (count - i) - before / i) * sqrt(i * (count - i));
        if (rise > best) {
            best = rise;
            cut = i;
        }
    }
    trial->early = (struct part){0, cut};
    trial->late = (struct part){cut, count};
    return cut >= LEAST_EARLY && count - cut >= LEAST_LATE &&
           calls_in(trial, trial->early) >= LEAST_CALLS &&
           calls_in(trial, trial->late) >= LEAST_CALLS;
}

/* Where the pace has been rising from the start, the earlier pace is that of the start. */
static void choose_base(struct trial *trial)
{
    unsigned end = trial->early.end, half = (LEAST_EARLY + end) / 2;
    struct part head = {0, LEAST_EARLY};
    trial->base = trial->early;
    trial->rises = false;
    if (end < 3 * LEAST_EARLY)
        return;
    double first = typical(trial, head, trial->work);
    double second = typical(trial, (struct part){head.end, half}, trial->work);
    double third = typical(trial, (struct part){half, end}, trial->work);
    trial->rises = 1.03 * first < second && 1.03 * second < third;
    if (trial->rises)
        trial->base = head;
}

/* An amount per call at the earlier pace. A steady rise is followed back to the first call. */
static double earlier(const struct trial *trial, double (*amount)(const struct bin *))
{
    double base = typical(trial, trial->base, amount);
    if (!trial->rises)
        return base;
    struct part next = {trial->base.end, trial->base.end + LEAST_EARLY};
    double calls = calls_in(trial, trial->base);
    double rise = (typical(trial, next, amount) - base) * calls / (calls + calls_in(trial, next));
    return base - CLAMP(rise, 0, base / 4);
}

static double paces_between(const struct slowdown *slowdown, double share)
{
    return slowdown->early + share * (slowdown->late - slowdown->early);
}

/* Noise and periodic work go back to the earlier pace, or have left it before. */
static bool change_lasts(const struct trial *trial, const struct slowdown *slowdown)
{
    double slow_calls = 0;
    for (unsigned i = trial->early.first; i < trial->early.end; i++)
        if (trial->paces[i] > paces_between(slowdown, 0.75))
            slow_calls += window_calls(trial->phase->windows[i]);
    unsigned fast_windows = 0;
    for (unsigned i = trial->late.first; i < trial->late.end; i++)
        fast_windows += per_call(trial, i, trial->work) < paces_between(slowdown, 0.2);
    const struct bin *first = &trial->phase->windows[0]->bin;
    const struct bin *cut = &trial->phase->windows[trial->late.first]->bin;
    const struct bin *last = &trial->phase->windows[trial->late.end - 1]->bin;
    return slow_calls <= 0.2 * calls_in(trial, trial->early) &&
           fast_windows <= (trial->late.end - trial->late.first) / 20 &&
           (double)(cut->start - first->start) >=
               least_early_share * (double)(last->start - first->start);
}

/* Of all calls from the part's first window to its last, the share in its own windows. */
static double share_of_calls(const struct trial *trial, struct part part)
{
    const struct window *first = trial->phase->windows[part.first];
    const struct window *last = trial->phase->windows[part.end - 1];
    return calls_in(trial, part) / (last->calls_before + window_calls(last) - first->calls_before);
}

/* Whether many windows of one part have a path that hardly any of the other has. The two windows
 * at the cut may hold some of both. */
static bool paths_differ(const struct trial *trial)
{
    const struct part parts[] = {{0, trial->early.end - 1},
                                 {trial->late.first + 1, trial->late.end}};
    for (int bit = 0; bit < PATH_BITS; bit++) {
        double shares[] = {0, 0};
        for (int side = 0; side < 2; side++)
            for (unsigned i = parts[side].first; i < parts[side].end; i++)
                shares[side] += (double)(trial->phase->windows[i]->bin.paths >> bit & 1) /
                                (parts[side].end - parts[side].first);
        if (MAX(shares[0], shares[1]) > 0.3 && MIN(shares[0], shares[1]) < 0.05)
            return true;
    }
    return false;
}

/* The same calls may serve other code, as through a wrapper. Their data gives that away. */
static bool data_differs(const struct trial *trial, const struct slowdown *slowdown)
{
    static const double slowest_file = 1e-3; /* bytes per nanosecond */
    double sent = typical(trial, trial->base, payload) + 1;
    double sent_later = typical(trial, trial->late, payload) + 1;
    double filed = typical(trial, trial->base, file_bytes);
    double filed_later = typical(trial, trial->late, file_bytes);
    double room = 2 * slowdown->late / slowdown->early;
    return sent_later < sent / 2 || sent_later > room * sent ||
           filed_later > room * filed + slowest_file * (slowdown->late - slowdown->early);
}

static bool is_same_code(const struct trial *trial, const struct slowdown *slowdown)
{
    double early = share_of_calls(trial, trial->early), late = share_of_calls(trial, trial->late);
    struct part all = {0, trial->phase->count};
    return MIN(MIN(early, late), share_of_calls(trial, all)) >= 0.7 * MAX(early, late) &&
           MIN(early, late) >= 0.3 && !paths_differ(trial) && !data_differs(trial, slowdown);
}

/* Otherwise the rank only lost its core, which is another finding. */
static bool grew_on_core(const struct trial *trial, const struct slowdown *slowdown)
{
    double base = typical(trial, trial->base, work_on_core);
    return typical(trial, trial->late, work_on_core) - base >=
           MIN((slowdown->late - slowdown->early) / 2, base);
}

static double excess(const struct trial *trial, double (*amount)(const struct bin *))
{
    double base = earlier(trial, amount), sum = 0;
    for (unsigned i = trial->slow.first; i < trial->slow.end; i++)
        sum += (smoothed(trial, i, amount) - base) * window_calls(trial->phase->windows[i]);
    return fmax(sum, 0);
}

/* The first slow window may have begun at the earlier pace. */
static double onset(const struct trial *trial, const struct slowdown *slowdown)
{
    unsigned first = trial->slow.first;
    const struct window *window = trial->phase->windows[first];
    double next = trial->paces[first + 1];
    double fast = (next - per_call(trial, first, trial->work)) / fmax(next - slowdown->early, 1);
    double time = CLAMP(fast, 0, 1) * window_calls(window) * typical(trial, trial->base, duration);
    return (double)window->bin.start + fmin(time, duration(&window->bin));
}

/* What the listed code before one call path, or call, adds up to. */
static struct bin_code code_in(const struct trial *trial, struct part part, const struct rank *rank,
                               uint32_t node)
{
    struct bin_code sum = {0};
    unsigned index = part.first;
    for (uint32_t i = 0; i < rank->bin_code_count; i++) {
        const struct bin_code *code = &rank->bin_code[i];
        while (index < part.end && trial->phase->windows[index]->end <= code->bin)
            index++;
        if (index < part.end && trial->phase->windows[index]->first <= code->bin &&
            bin_code_call(code) == node) {
            sum.calls += code->calls;
            sum.time_before += code->time_before;
        }
    }
    return sum;
}

/* Code that was not listed at first was too short to matter. */
static uint32_t grown_code(const struct trial *trial, const struct rank *rank, double extra_work)
{
    const struct window *window = trial->phase->windows[trial->late.end - 2];
    uint32_t node = NONE, tried = 0;
    double most = extra_work / 2;
    for (uint32_t i = 0; i < rank->bin_code_count && tried < WIDEST_WINDOW * CODE_PER_BIN; i++) {
        const struct bin_code *code = &rank->bin_code[i];
        if (code->bin < window->first || code->bin >= window->end)
            continue;
        tried++;
        struct bin_code base = code_in(trial, trial->base, rank, bin_code_call(code));
        struct bin_code slow = code_in(trial, trial->slow, rank, bin_code_call(code));
        double grown = (double)slow.time_before -
                       (double)slow.calls * (double)base.time_before / fmax((double)base.calls, 1);
        if (grown > most) {
            most = grown;
            node = bin_code_call(code);
        }
    }
    return node;
}

static bool has_slowdown(struct trial *trial, struct slowdown *slowdown)
{
    if (!split(trial))
        return false;
    choose_base(trial);
    *slowdown = (struct slowdown){.early = earlier(trial, trial->work),
                                  .late = typical(trial, trial->late, trial->work)};
    return slowdown->early > 0 && slowdown->late >= least_ratio * slowdown->early &&
           change_lasts(trial, slowdown) && is_same_code(trial, slowdown) &&
           grew_on_core(trial, slowdown);
}

static void measure(struct trial *trial, const struct rank *rank, struct slowdown *slowdown)
{
    double above = MAX(paces_between(slowdown, 0.1), least_ratio * slowdown->early);
    trial->slow = trial->late;
    while (trial->slow.first > 1 && trial->paces[trial->slow.first - 1] > above)
        trial->slow.first--;
    slowdown->from = onset(trial, slowdown);
    slowdown->extra_work = excess(trial, trial->work);
    slowdown->extra_time = excess(trial, duration);
    slowdown->busy = slowdown->late / typical(trial, trial->late, duration);
    slowdown->node = grown_code(trial, rank, slowdown->extra_work);
    slowdown->resident[0] = trial->phase->windows[trial->slow.first - 1]->bin.resident;
    slowdown->resident[1] = trial->phase->windows[trial->slow.end - 1]->bin.resident;
}

struct search {
    const struct rank *rank;
    struct slowdown best;
};

static void try_phase(const struct phase *phase, void *context)
{
    struct search *search = context;
    struct trial trial = {.phase = phase, .work = all_work};
    struct slowdown found;
    if (phase->count < LEAST_EARLY + LEAST_LATE || !has_slowdown(&trial, &found))
        return;
    /* A rank that polls more often than it did is waiting, in the time between polls too. */
    if (typical(&trial, trial.late, polls) > least_ratio * typical(&trial, trial.base, polls)) {
        trial.work = work_without_polls;
        if (!has_slowdown(&trial, &found))
            return;
    }
    measure(&trial, search->rank, &found);
    /* Narrow windows come first, and tell the time best. */
    if (found.extra_work > least_ratio * search->best.extra_work)
        search->best = found;
}

bool pace_find_slowdown(const struct rank *rank, struct slowdown *slowdown)
{
    struct search search = {.rank = rank};
    for (unsigned width = 1; width <= WIDEST_WINDOW; width++)
        phases_each(rank, width, try_phase, &search);
    *slowdown = search.best;
    return slowdown->extra_work > 0;
}

char *slowdown_text(const struct slowdown *slowdown, int32_t rank, const char *code)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "From %s into the run, the same code is slower on rank %" PRId32
                    ": its work per MPI call goes from %s to %s, ",
                    units_time(slowdown->from).text, rank, units_time(slowdown->early).text,
                    units_time(slowdown->late).text);
    if (slowdown->node == NONE)
        g_string_append(text, "in several places.");
    else
        g_string_append_printf(text, "mostly before %s.", code);
    const uint64_t *resident = slowdown->resident;
    if (resident[0] != NOT_MEASURED && known(resident[1]) >= 1.2 * (double)resident[0])
        g_string_append_printf(text, " Its memory grows from %s to %s.",
                               units_bytes((double)resident[0]).text,
                               units_bytes((double)resident[1]).text);
    return g_string_free(text, FALSE);
}
