#include "core/waits/estimate.h"

#include <math.h>

enum { ENOUGH_LONG_CALLS = 3, FEWEST_WINDOWS = 3, FAIR_SAMPLE = 8 };

/* Sums over some of a node's calls. */
struct sample {
    double part, whole, doubt; /* weighted, over those that are known */
    double weights, unknown;   /* of the same calls, and the weighted whole of the others */
    double count;
    double long_part, long_whole,
        long_count; /* the long ones, which are apart from all the above */
};

struct portion estimate_wait_of(const struct logged_call *call, const struct insight *found)
{
    return (struct portion){(double)found->wait, (double)call->inside, found->doubt,
                            !found->unmatched};
}

struct portion estimate_critical_of(const struct logged_call *call, const struct insight *found)
{
    return (struct portion){(double)found->critical, (double)call->inside, 0, true};
}

struct portion estimate_before_of(const struct logged_call *call, const struct insight *found)
{
    double between_polls = (double)time_from(call->inside, call->end - call->start);
    return (struct portion){(double)found->critical_before, (double)call->before + between_polls, 0,
                            true};
}

double estimate_weight(const struct analyst *analyst, uint32_t call)
{
    const struct logged_call *logged = &analyst->log.calls[call];
    if (logged->is_long || !logged->window)
        return logged->is_long;
    const struct log_window *window = &analyst->log.windows[logged->window - 1];
    return (double)window->stands_for / (double)later_of(time_from(window->start, window->end), 1);
}

static struct sample sample_of(const struct analyst *analyst, const struct tally *tally,
                               portion_of *of)
{
    struct sample sample = {0};
    for (uint32_t i = 0; i < tally->count; i++) {
        uint32_t call = analyst->by_tally[tally->first + i];
        struct portion portion = of(&analyst->log.calls[call], &analyst->found[call]);
        double weight = estimate_weight(analyst, call);
        if (analyst->log.calls[call].is_long) {
            sample.long_part += portion.part;
            sample.long_whole += portion.whole;
            sample.long_count++;
        } else if (portion.is_known) {
            sample.part += weight * portion.part;
            sample.whole += weight * portion.whole;
            sample.doubt += weight * portion.doubt;
            sample.weights += weight;
            sample.count++;
        } else {
            sample.unknown += weight * portion.whole;
        }
    }
    return sample;
}

/* The calls of a window are alike, so each window counts as one draw. */
static double error_of_share(const struct analyst *analyst, const struct tally *tally,
                             portion_of *of, const struct sample *sample)
{
    double share = sample->part / sample->whole, squares = 0, residual = 0, heaviest = 0, whole = 0,
           wholes = 0;
    for (uint32_t i = 0; i < tally->count; i++) {
        const uint32_t *call = &analyst->by_tally[tally->first + i];
        const struct logged_call *logged = &analyst->log.calls[*call];
        struct portion portion = of(logged, &analyst->found[*call]);
        double weight = !logged->is_long && portion.is_known ? estimate_weight(analyst, *call) : 0;
        residual += weight * (portion.part - share * portion.whole);
        whole += weight * portion.whole;
        heaviest = most_of(heaviest, weight * portion.whole);
        if (logged->window &&
            (i + 1 == tally->count || analyst->log.calls[call[1]].window != logged->window)) {
            squares += residual * residual;
            wholes += whole * whole;
            residual = whole = 0;
        }
    }
    double windows = share_of(sample->whole * sample->whole, wholes),
           worst = most_of(share, 1 - share);
    if (windows < FEWEST_WINDOWS)
        return worst;
    double spread = (2 + 5 / windows) * sqrt(squares * windows / (windows - 1)) / sample->whole;
    /* One call might have been otherwise, even if all agree. */
    return least_of(spread + worst * heaviest / sample->whole, worst);
}

/* For the part of `total` that the long calls leave. The sample has a whole. */
static struct estimate scale_sample(const struct analyst *analyst, const struct tally *tally,
                                    portion_of *of, const struct sample *sample, double total)
{
    double rest = most_of(total - sample->long_whole, 0), share = sample->part / sample->whole;
    double worst = most_of(share, 1 - share), error = error_of_share(analyst, tally, of, sample);
    /* Time that the sample's calls cannot account for is in calls of a sort that it missed. */
    double explained = (tally->calls - sample->long_count) * sample->whole / sample->weights;
    if (!(tally->classes & CALL_POLL))
        error = most_of(error, worst * share_of(rest - explained, rest));
    error += (sample->doubt + worst * sample->unknown) / (sample->whole + sample->unknown);
    return (struct estimate){share * rest, least_of(error, worst) * rest};
}

static bool can_wait(const struct analyst *analyst, const struct tally *tally)
{
    return tally->classes & (CALL_SEND | CALL_RECEIVE | CALL_COLLECTIVE | CALL_WAIT | CALL_POLL) &&
           !(tally->classes & (CALL_NONBLOCKING | CALL_LOCAL)) && analyst->job_size > 1;
}

/* What the matched calls of a node have in common. */
struct habit {
    double transfer; /* of one call; negative if that cannot be told */
    double long_wait, long_time, long_count;
    /* The long calls in windows are a fair sample of all long ones, if few are unmatched. */
    double fair_wait, fair_time, fair_squares, fair_unmatched;
    /* All long calls: their time, the waiting that is certain, and that which is possible too. */
    double all_time, certain, possible;
};

static struct habit habit_of(const struct analyst *analyst, const struct tally *tally)
{
    struct habit habit = {0};
    double transfer = 0, count = 0;
    for (uint32_t i = 0; i < tally->count; i++) {
        uint32_t index = analyst->by_tally[tally->first + i];
        const struct logged_call *call = &analyst->log.calls[index];
        const struct insight *found = &analyst->found[index];
        double time = (double)call->inside, in_sample = call->is_long && call->window;
        habit.all_time += call->is_long * time;
        habit.certain += call->is_long ? (double)found->wait : 0;
        habit.possible += call->is_long && found->unmatched ? found->doubt : 0;
        if (found->unmatched) {
            habit.fair_unmatched += in_sample * time;
            continue;
        }
        habit.fair_wait += in_sample * (double)found->wait;
        habit.fair_time += in_sample * time;
        habit.fair_squares += in_sample * time * time;
        transfer += (double)(call->inside - found->wait);
        count++;
        if (call->is_long) {
            habit.long_wait += (double)found->wait;
            habit.long_time += (double)call->inside;
            habit.long_count++;
        }
    }
    /* A small message leaves at once, so a slow send of one waited for no receiver. */
    bool only_sends = tally->classes == CALL_SEND && tally->is_small;
    habit.transfer = tally->sizes_vary || only_sends || tally->classes & CALL_FILE ? -1
                     : count ? transfer / count
                             : tally->shortest;
    return habit;
}

/* For a share that so many independent draws gave. */
static double error_of_draws(double share, double draws)
{
    return 2.5 * sqrt(share * (1 - share) / draws) + 1 / draws;
}

/* How far off the share of waiting in long calls may be; or 1 if that cannot be told. */
static double error_of_habit(const struct analyst *analyst, const struct habit *habit)
{
    double calls = share_of(habit->fair_time * habit->fair_time, habit->fair_squares);
    if (calls < FAIR_SAMPLE || analyst->log.is_whole)
        return 1;
    double share = habit->fair_wait / habit->fair_time;
    return error_of_draws(share, calls) +
           habit->fair_unmatched / (habit->fair_time + habit->fair_unmatched);
}

static void guess_wait(struct analyst *analyst, uint32_t index, const struct habit *habit)
{
    const struct logged_call *call = &analyst->log.calls[index];
    struct insight *found = &analyst->found[index];
    double time = (double)call->inside, least = (double)found->wait;
    double wait = habit->transfer < 0 ? 0 : time - habit->transfer;
    if (habit->transfer < 0 && habit->long_count >= ENOUGH_LONG_CALLS)
        wait = time * share_of(habit->long_wait, habit->long_time);
    double error = error_of_habit(analyst, habit);
    /* The matched ones are no fair sample, so the others make up what the windows lead to expect.
     */
    double expected = habit->all_time * share_of(habit->fair_wait, habit->fair_time);
    if (error < 0.5)
        wait = least + found->doubt * share_of(expected - habit->certain, habit->possible);
    double most = least + found->doubt;
    wait = least_of(wait, most);
    if (wait > least) {
        found->wait = rounded(wait);
        found->ready = found->posted = call->end - (call->inside - found->wait);
        found->peer = found->guess;
        found->late_receiver = found->guess_receives;
        /* The path follows the guess only where most of the call rests on it. */
        found->blocked = 2 * wait > time;
    }
    wait = most_of(wait, least);
    found->doubt =
        (float)least_of(most_of(wait - least, most - wait), error < 0.5 ? error * time : time);
}

/* With no call to go on: the time above that of so many calls without a wait. */
static struct estimate guess_rest(const struct tally *tally, const struct sample *sample,
                                  const struct habit *habit)
{
    double rest = most_of(tally->time - sample->long_whole, 0),
           calls = most_of(tally->calls - sample->long_count, 0);
    if (calls < 0.5)
        return (struct estimate){0};
    double wait = habit->transfer < 0 ? 0 : most_of(rest - calls * habit->transfer, 0);
    return (struct estimate){wait, most_of(wait, rest - wait)};
}

/* The matched waits stand for the others in the search for causes. */
static void share_out(const struct analyst *analyst, struct tally *tally, const double waits[2])
{
    double matched[2] = {0}, late[2] = {0}, all[2] = {0};
    for (uint32_t i = 0; i < tally->count; i++) {
        uint32_t call = analyst->by_tally[tally->first + i];
        const struct insight *found = &analyst->found[call];
        bool is_long = analyst->log.calls[call].is_long;
        double wait = estimate_weight(analyst, call) * (double)found->wait;
        matched[is_long] += found->unmatched ? 0 : wait;
        late[is_long] += found->late_receiver ? wait : 0;
        all[is_long] += wait;
    }
    tally->late_receiver = waits[0] * share_of(late[0], all[0]) + late[1];
    tally->scales[0] = share_of(waits[0], matched[0]);
    /* Long waits differ too much for a few to speak for many. */
    tally->scales[1] = least_of(share_of(waits[1], matched[1]), 2);
}

static void estimate_wait(struct analyst *analyst, struct tally *tally)
{
    struct habit habit = habit_of(analyst, tally);
    double doubt = 0;
    for (uint32_t i = 0; i < tally->count; i++) {
        uint32_t call = analyst->by_tally[tally->first + i];
        if (!analyst->log.calls[call].is_long)
            continue;
        if (analyst->found[call].unmatched)
            guess_wait(analyst, call, &habit);
        doubt += analyst->found[call].doubt;
    }
    struct sample sample = sample_of(analyst, tally, estimate_wait_of);
    struct estimate rest = {0};
    if (!analyst->log.is_whole && can_wait(analyst, tally))
        rest = sample.whole > 0
                   ? scale_sample(analyst, tally, estimate_wait_of, &sample, tally->time)
                   : guess_rest(tally, &sample, &habit);
    tally->wait = sample.long_part + rest.value;
    tally->wait_error = doubt + rest.error;
    share_out(analyst, tally, (double[]){rest.value, sample.long_part});
}

void estimate_waits(struct analyst *analyst)
{
    for (uint32_t i = 0; i < analyst->tally_count; i++)
        estimate_wait(analyst, &analyst->tallies[i]);
}

/* Long calls count in full, but between windows the path passes many only because it cannot see the
 * waits that lead away. The windows show how often it stays. */
static double error_of_straying(const struct analyst *analyst, const struct tally *tally,
                                portion_of *of)
{
    double astray = 0, part = 0, whole = 0;
    for (uint32_t i = 0; i < tally->count; i++) {
        uint32_t index = analyst->by_tally[tally->first + i];
        const struct logged_call *call = &analyst->log.calls[index];
        struct portion portion = of(call, &analyst->found[index]);
        astray += call->is_long && analyst->found[index].astray ? portion.part : 0;
        if (call->window && !analyst->log.is_whole) {
            part += portion.part;
            whole += portion.whole;
        }
    }
    return astray * (1 - share_of(part, whole));
}

/* Between windows the path also misses long calls, if the waits for them are not long. Where the
 * long calls in windows show that it did either, they speak for the rest. */
static struct estimate estimate_long_calls(const struct analyst *analyst, const struct tally *tally,
                                           portion_of *of, const struct sample *sample)
{
    double part = 0, whole = 0, squares = 0;
    for (uint32_t i = 0; i < tally->count; i++) {
        uint32_t index = analyst->by_tally[tally->first + i];
        const struct logged_call *call = &analyst->log.calls[index];
        struct portion portion = of(call, &analyst->found[index]);
        if (call->is_long && call->window) {
            part += portion.part;
            whole += portion.whole;
            squares += portion.whole * portion.whole;
        }
    }
    double draws = least_of(share_of(whole * whole, squares), analyst->log.window_count);
    if (draws >= FAIR_SAMPLE) {
        double share = part / whole, between = most_of(sample->long_whole - whole, 0);
        struct estimate fair = {part + share * between, error_of_draws(share, draws) * between};
        if (fabs(fair.value - sample->long_part) > fair.error)
            return fair;
    }
    return (struct estimate){sample->long_part, error_of_straying(analyst, tally, of)};
}

/* `usual` is the share for a node that has no call in the log. */
static struct estimate estimate_critical(const struct analyst *analyst, const struct tally *tally,
                                         portion_of *of, double total, double usual)
{
    struct sample sample = sample_of(analyst, tally, of);
    double left = analyst->log.is_whole ? 0 : most_of(total - sample.long_whole, 0);
    double share = sample.long_whole > 0 ? sample.long_part / sample.long_whole : usual;
    struct estimate rest = {share * left, most_of(share, 1 - share) * left};
    if (left > 0 && sample.whole > 0)
        rest = scale_sample(analyst, tally, of, &sample, total);
    struct estimate in_long = estimate_long_calls(analyst, tally, of, &sample);
    return (struct estimate){in_long.value + rest.value, in_long.error + rest.error};
}

static double share_on_path(const struct analyst *analyst)
{
    double part = 0, whole = 0;
    for (uint32_t i = 0; i <= analyst->log.call_count; i++) {
        struct portion portion = estimate_before_of(&analyst->log.calls[i], &analyst->found[i]);
        part += portion.part;
        whole += portion.whole;
    }
    return share_of(part, whole);
}

double estimate_path(struct analyst *analyst)
{
    double usual = share_on_path(analyst), largest = 0;
    for (uint32_t i = 0; i < analyst->tally_count; i++) {
        struct tally *tally = &analyst->tallies[i];
        double transfer = most_of(tally->time - tally->wait, 0);
        struct estimate before =
            estimate_critical(analyst, tally, estimate_before_of, tally->before, usual);
        struct estimate inside =
            estimate_critical(analyst, tally, estimate_critical_of, tally->time,
                              usual * share_of(transfer, tally->time));
        tally->critical_before = before.value;
        tally->critical = inside.value;
        largest = most_of(
            largest, most_of(before.error, least_of(inside.error, transfer + tally->wait_error)));
    }
    return largest;
}
