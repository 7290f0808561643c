#include "core/waits/conclusion.h"

#include "core/waits/estimate.h"
#include "core/waits/split.h"

#include <stdlib.h>

/* Of the run: with an error above this, the critical path is not known. */
static const double most_path_error = 0.5;

struct sums {
    uint64_t epochs, critical, critical_work, work;
};

/* Its time outside MPI, but for what it spent between the polls of spins. */
static uint64_t work_of(const struct analyst *analyst)
{
    double idle = 0;
    for (uint32_t i = 0; i < analyst->tally_count; i++) {
        const struct tally *tally = &analyst->tallies[i];
        idle += tally->classes & CALL_POLL && tally->before < SPIN_GAP * tally->calls
                    ? tally->before
                    : 0;
    }
    return time_from(rounded(idle), analyst->useful);
}

static double doubt_of(const struct analyst *analyst)
{
    /* The rank that seems to have ended last may not have. */
    double long_doubt =
        analyst_doubts_clocks(analyst) ? (double)analyst_knows(analyst, SAID_SKEW) : 0;
    double seen = 0, doubt = 0, rest = (double)analyst->run;
    for (uint32_t i = 0; i < analyst->log.call_count; i++) {
        const struct logged_call *call = &analyst->log.calls[i];
        double span = (double)(call->before + call->end - call->start),
               weight = estimate_weight(analyst, i);
        if (call->is_long) {
            long_doubt += analyst->found[i].doubt;
            rest -= span;
        } else {
            seen += weight * span;
            doubt += weight * analyst->found[i].doubt;
        }
    }
    return long_doubt + share_of(doubt, seen) * most_of(rest, 0);
}

void conclusion_send_sums(struct analyst *analyst, uint64_t epochs)
{
    struct sums sums = {.epochs = epochs};
    if (analyst->has_data) {
        bulletin_say(analyst->said, SAID_NODE_ERROR, rounded(estimate_path(analyst)));
        bulletin_say(analyst->said, SAID_DOUBT, rounded(doubt_of(analyst)));
        sums.work = work_of(analyst);
        bulletin_say(analyst->said, SAID_WORK, sums.work);
    }
    for (uint32_t i = 0; i < analyst->tally_count; i++) {
        sums.critical_work += rounded(analyst->tallies[i].critical_before);
        sums.critical +=
            rounded(analyst->tallies[i].critical_before + analyst->tallies[i].critical);
    }
    analyst_send(analyst, 0, NOTE_SUMS, &sums, sizeof sums);
}

void conclusion_say_sums(struct analyst *analyst, const struct notes *notes)
{
    uint64_t *items = analyst->said->items;
    for (const struct note *note = NULL; (note = notes_next(notes, note));) {
        const struct sums *sums = note_content(note);
        if (note->type != NOTE_SUMS)
            continue;
        items[SAID_EPOCHS] += sums->epochs;
        items[SAID_CRITICAL] += sums->critical;
        items[SAID_CRITICAL_WORK] += sums->critical_work;
        items[SAID_ALL_WORK] += sums->work;
    }
}

static double known(const struct analyst *analyst, enum bulletin_item item)
{
    return (double)analyst_knows(analyst, item);
}

static bool is_estimated(const struct analyst *analyst)
{
    return !analyst_sees_all(analyst) || analyst_knows(analyst, SAID_CUT_SHORT);
}

/* The path is as long as the run, so estimates of its parts are made to add up to that. */
static double path_scale(const struct analyst *analyst)
{
    return is_estimated(analyst) ? share_of(known(analyst, SAID_RUN), known(analyst, SAID_CRITICAL))
                                 : 1;
}

/* Where it was not played: the ideal run is no shorter than the work on any path, nor longer than
 * the real run or than all work in a row. */
static void find_ideal_run(const struct analyst *analyst, struct wait_total *total)
{
    double run = known(analyst, SAID_RUN);
    if (!is_estimated(analyst) && !analyst_knows(analyst, SAID_NO_REPLAY)) {
        total->ideal_run =
            analyst_knows(analyst, SAID_EPOCHS) + analyst_knows(analyst, SAID_LAST_EPOCH);
        total->ideal_error = earlier_of(analyst_knows(analyst, SAID_DOUBT),
                                        time_from(total->ideal_run, rounded(run)));
        return;
    }
    double least = known(analyst, SAID_WORK),
           most = most_of(least_of(run, known(analyst, SAID_ALL_WORK)), least);
    double ideal =
        least_of(most_of(path_scale(analyst) * known(analyst, SAID_CRITICAL_WORK), least), most);
    total->ideal_run = rounded(ideal);
    total->ideal_error =
        rounded(most_of(most - ideal, least_of(ideal - least, (double)total->path_error)));
}

static struct wait_total total_of_job(const struct analyst *analyst)
{
    double run = known(analyst, SAID_RUN), error = known(analyst, SAID_DOUBT);
    double missed = is_estimated(analyst) ? run - known(analyst, SAID_CRITICAL) : 0;
    error += most_of(known(analyst, SAID_NODE_ERROR), most_of(missed, -missed));
    struct wait_total total = {.measured = !is_estimated(analyst) && error <= run / 100};
    total.has_path = !analyst_knows(analyst, SAID_MISSING) && error <= most_path_error * run;
    total.path_error = total.has_path ? rounded(error) : 0;
    if (total.has_path && !analyst_knows(analyst, SAID_UNFINISHED))
        find_ideal_run(analyst, &total);
    return total;
}

static struct node_waits values_of(const struct analyst *analyst, const struct tally *tally,
                                   bool has_path)
{
    struct node_waits values = {tally->node, rounded(tally->wait), rounded(tally->wait_error),
                                rounded(tally->late_receiver), .caused = 0};
    if (!has_path)
        return values;
    double scale = path_scale(analyst), before = scale * tally->critical_before,
           inside = scale * tally->critical;
    if (tally->node != NONE && is_estimated(analyst)) {
        before = least_of(before, tally->before);
        inside = least_of(inside, tally->time - tally->wait);
    }
    for (uint32_t way = tally->first_way; way < tally->first_way + tally->way_count; way++) {
        values.caused += rounded(analyst->ways[way].caused);
        values.caused_in_turn += rounded(analyst->ways[way].caused_in_turn);
    }
    values.critical = rounded(inside);
    values.critical_before = rounded(before);
    return values;
}

static void list_nodes(struct analyst *analyst, struct wait_results *results)
{
    struct wait_total *total = &results->total;
    results->nodes = analyst_create_array(analyst, analyst->tally_count, sizeof *results->nodes);
    results->paths = analyst_create_array(analyst, analyst->way_count, sizeof *results->paths);
    for (uint32_t i = 0; !analyst->failed && i < analyst->tally_count; i++) {
        struct node_waits values = values_of(analyst, &analyst->tallies[i], total->has_path);
        total->caused += values.caused;
        total->critical += values.critical + values.critical_before;
        if (values.node != NONE) {
            results->nodes[results->node_count++] = values;
            results->path_count += split_by_path(analyst, &analyst->tallies[i], values,
                                                 results->paths + results->path_count);
            total->wait += values.wait;
            total->wait_error += values.wait_error;
        } else if (i + 1 == analyst->tally_count) {
            total->final_wait = values.wait;
            total->final_before = analyst->log.last_before;
            total->final_caused = values.caused;
            total->final_critical = earlier_of(values.critical_before, total->final_before);
        }
    }
    total->caused_by_transfer = total->has_path ? rounded(analyst->caused_by_transfer) : 0;
}

static int compare_subjects(const void *left, const void *right)
{
    const struct wait *a = left, *b = right;
    const int64_t differences[] = {(int64_t)a->node - b->node,
                                   (int64_t)a->path - b->path,
                                   a->peer - b->peer,
                                   a->cause_rank - b->cause_rank,
                                   (int64_t)a->cause_key - b->cause_key,
                                   a->late_receiver - b->late_receiver,
                                   a->cause_is_transfer - b->cause_is_transfer};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i])
            return COMPARE(differences[i], 0);
    return 0;
}

static int by_falling_time(const void *left, const void *right)
{
    const struct wait *a = left, *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : compare_subjects(left, right);
}

static struct wait wait_of_call(const struct analyst *analyst, const struct blame *blame,
                                uint32_t call, bool has_path)
{
    const struct insight *found = &analyst->found[call];
    const struct tally *tally = analyst_tally(analyst, call);
    struct label label =
        found->debt != NONE && has_path ? blame->debts[found->debt].label : NO_LABEL;
    double scale = analyst->log.calls[call].is_long ? 1
                   : found->unmatched               ? 0
                                      : tally->scales[0] * estimate_weight(analyst, call);
    bool is_listed = tally->node != NONE || call == analyst->log.call_count;
    /* Any member that was not seen may have been the last. */
    bool is_guess = found->unmatched && tally->classes & CALL_COLLECTIVE && analyst->job_size > 2;
    return (struct wait){.time = is_listed ? rounded(scale * (double)found->wait) : 0,
                         .cause_key = label.key,
                         .node = tally->node,
                         .cause_node = NONE,
                         .path = analyst_way(analyst, call)->path,
                         .cause_path = NONE,
                         .peer = is_guess ? PEER_UNKNOWN : found->peer,
                         .cause_rank = label.rank,
                         .late_receiver = found->late_receiver,
                         .cause_is_transfer = label.is_transfer};
}

static void list_waits(struct analyst *analyst, const struct blame *blame,
                       struct wait_results *results)
{
    struct wait *all =
        analyst_create_array(analyst, (size_t)analyst->log.call_count + 1, sizeof *all);
    results->waits = analyst_create_array(analyst, WAITS_KEPT, sizeof *all);
    size_t count = 0, kept = 0;
    for (uint32_t i = 0; !analyst->failed && i <= analyst->log.call_count; i++) {
        all[count] = wait_of_call(analyst, blame, i, results->total.has_path);
        count += all[count].time > 0;
    }
    if (count) {
        qsort(all, count, sizeof *all, compare_subjects);
        for (size_t i = 0; i < count; i++) {
            if (kept && !compare_subjects(&all[kept - 1], &all[i]))
                all[kept - 1].time += all[i].time;
            else
                all[kept++] = all[i];
        }
        qsort(all, kept, sizeof *all, by_falling_time);
        results->wait_count = (uint32_t)earlier_of(kept, WAITS_KEPT);
        memcpy(results->waits, all, results->wait_count * sizeof *all);
    }
    free(all);
}

static int compare_stretches(const void *left, const void *right)
{
    return COMPARE(((const struct stretch *)left)->start, ((const struct stretch *)right)->start);
}

static void list_path(struct path *path, struct wait_results *results)
{
    if (!path->count)
        return;
    qsort(path->stretches, path->count, sizeof *path->stretches, compare_stretches);
    struct stretch *kept = results->path = path->stretches;
    for (size_t i = 1; i < path->count; i++) {
        struct stretch next = path->stretches[i];
        if (next.start <= kept->start + kept->duration)
            kept->duration = later_of(kept->duration, next.start + next.duration - kept->start);
        else
            *++kept = next;
    }
    results->stretch_count = (uint32_t)(kept - results->path) + 1;
    *path = (struct path){0};
}

static void list_calls(struct analyst *analyst, struct wait_results *results)
{
    results->calls = analyst_create_array(analyst, analyst->log.call_count, sizeof *results->calls);
    for (uint32_t i = 0; results->calls && i < analyst->log.call_count; i++) {
        const struct logged_call *call = &analyst->log.calls[i];
        const struct insight *found = &analyst->found[i];
        if (found->wait && !found->unmatched)
            results->calls[results->call_count++] = (struct timed_wait){
                call->start, earlier_of(found->ready, call->end) - call->start, found->peer};
    }
}

/* A rank none of whose partners were found has only guesses. */
static bool count_calls(const struct analyst *analyst, struct wait_total *total)
{
    uint64_t linked = 0;
    for (uint32_t i = 0; i < analyst->log.call_count; i++) {
        linked += analyst->found[i].has_links;
        total->calls_unmatched += analyst->found[i].has_links && analyst->found[i].unmatched;
    }
    total->calls_seen = analyst->log.call_count;
    return !linked || total->calls_unmatched < linked;
}

void conclusion_draw(struct analyst *analyst, const struct blame *blame, struct path *path,
                     struct wait_results *results)
{
    struct wait_total total = total_of_job(analyst);
    if (!analyst->has_data || analyst_knows(analyst, SAID_NAME_TAKEN) ||
        (!count_calls(analyst, &total) && !total.has_path))
        return;
    results->known = true;
    results->total = total;
    list_nodes(analyst, results);
    list_waits(analyst, blame, results);
    if (!analyst->is_traced)
        return;
    list_calls(analyst, results);
    results->path_is_whole = total.has_path && !is_estimated(analyst);
    if (results->path_is_whole)
        list_path(path, results);
}
