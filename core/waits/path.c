#include "core/waits/path.h"

static void keep_stretch(struct analyst *analyst, struct path *path, uint64_t start, uint64_t end)
{
    if (!analyst->is_traced || end <= start)
        return;
    struct stretch *all =
        analyst_grow_array(analyst, path->stretches, &path->room, path->count + 1, sizeof *all);
    if (!all)
        return;
    path->stretches = all;
    all[path->count++] = (struct stretch){start, end - start};
}

/* Marks what lies between two moments of a call, and of the gap after it. */
static void mark(struct analyst *analyst, uint32_t next, uint64_t from, uint64_t to)
{
    const struct logged_call *calls = analyst->log.calls;
    uint64_t gap_start = time_from(calls[next].before, calls[next].start);
    analyst->found[next].critical_before +=
        time_from(later_of(from, gap_start), earlier_of(to, calls[next].start));
    if (next == 0)
        return;
    const struct logged_call *call = &calls[next - 1];
    uint64_t inside = call_time_between(call, from, to);
    analyst->found[next - 1].critical += inside;
    analyst->found[next - 1].critical_before +=
        time_from(later_of(from, call->start) + inside, earlier_of(to, call->end));
}

/* A token comes in the middle of a wait only by a guess or a wrong clock. Near the start of the
 * wait it was meant for the work before. It leaves by each call once, or it might go in a circle.
 */
static bool leaves_at(const struct analyst *analyst, uint32_t call, uint64_t time)
{
    const struct insight *found = &analyst->found[call];
    uint64_t start = analyst->log.calls[call].start;
    return found->blocked && found->peer >= 0 && !found->walked &&
           time - start > (found->ready - start) / 2;
}

/* Whether a wait that is not known may have led the path away, in this call or just after it. Calls
 * that are missing do not count if the token came at `time` to the few that follow long work. */
static bool may_have_left(const struct analyst *analyst, uint32_t call, uint64_t time)
{
    const struct logged_call *logged = &analyst->log.calls[call];
    bool is_near = time_from(logged->end, time) < logged->before / 8;
    const struct insight *found = &analyst->found[call];
    return (!logged[1].follows && !is_near) ||
           (analyst_tally(analyst, call)->has_links && found->doubt >= SHORTEST_BLOCK &&
            (found->unmatched || !found->has_links));
}

void path_walk(struct analyst *analyst, struct path *path, uint64_t time)
{
    if (!analyst->has_data)
        return;
    uint32_t next = analyst_calls_before(analyst, time);
    next = next > analyst->log.call_count ? analyst->log.call_count : next;
    for (bool is_astray = false; next > 0; next--) {
        struct insight *found = &analyst->found[next - 1];
        is_astray |= may_have_left(analyst, next - 1, time);
        found->astray |= is_astray;
        mark(analyst, next, found->blocked ? found->ready : 0, time);
        if (!found->is_cut && !leaves_at(analyst, next - 1, time))
            continue;
        keep_stretch(analyst, path,
                     found->blocked ? found->ready : analyst->log.calls[next - 1].start, time);
        found->walked = true;
        uint64_t onward = found->posted - time_from(time, found->ready);
        if (!found->is_cut)
            analyst_send(analyst, found->peer, NOTE_TOKEN, &onward, sizeof onward);
        return;
    }
    mark(analyst, 0, 0, time);
    keep_stretch(analyst, path, analyst->log.run_start, time);
}

void path_start(struct analyst *analyst, struct path *path)
{
    for (uint32_t i = 0; i <= analyst->log.call_count; i++)
        if (analyst->found[i].came_last)
            path_walk(analyst, path, analyst->log.calls[i].start);
}
