#include "core/waits/replay.h"

#include <stdlib.h>

struct turn {
    uint64_t time; /* the earliest at which the call can end, by what is known so far */
    uint32_t epoch;
    uint32_t missing; /* releases, and one for its own start */
    uint32_t first_posting;
};

/* A gate that waits for a call to begin. */
struct posting {
    int32_t host;
    uint32_t gate, next;
};

void replay_open(struct analyst *analyst, struct replay *replay)
{
    const struct call_log *log = &analyst->log;
    replay->postings = analyst_create_array(analyst, log->link_count, sizeof *replay->postings);
    if (replay->postings)
        replay->turns =
            analyst_create_array(analyst, (size_t)log->call_count + 1, sizeof *replay->turns);
    for (uint32_t i = 0; replay->turns && i <= log->call_count; i++)
        replay->turns[i] = (struct turn){.missing = 1, .first_posting = NONE};
}

void replay_take_answer(struct analyst *analyst, struct replay *replay, const struct answer *answer)
{
    const struct logged_link *link = &analyst->log.links[answer->link];
    if (!replay->turns)
        return;
    if (link->call != NONE)
        replay->turns[link->call].missing += answer->releases;
    if (answer->gate == NONE)
        return;
    struct turn *turn = &replay->turns[analyst_call_at(analyst, link->posted)];
    replay->postings[answer->link] =
        (struct posting){answer->host, answer->gate, turn->first_posting};
    turn->first_posting = answer->link;
}

static uint64_t work_before(const struct analyst *analyst, uint32_t call)
{
    const struct logged_call *logged = &analyst->log.calls[call];
    bool spins = analyst->found[call + (call < analyst->log.call_count)].idle_before;
    uint64_t between_polls = spins || call == analyst->log.call_count
                                 ? 0
                                 : time_from(logged->inside, logged->end - logged->start);
    return (analyst->found[call].idle_before ? 0 : logged->before) + between_polls;
}

/* Goes on from the end of the call before `call`, until one has to wait. */
static void play(struct analyst *analyst, struct replay *replay, uint32_t call, uint64_t time)
{
    for (;; call++) {
        struct turn *turn = &replay->turns[call];
        time += work_before(analyst, call);
        for (uint32_t i = turn->first_posting; i != NONE; i = replay->postings[i].next) {
            struct moment post = {time, turn->epoch, replay->postings[i].gate};
            analyst_send(analyst, replay->postings[i].host, NOTE_POST, &post, sizeof post);
        }
        if (call == analyst->log.call_count)
            bulletin_say(analyst->said, SAID_LAST_EPOCH, time);
        if (call == analyst->log.call_count || analyst->found[call].is_cut) {
            replay->epochs_left--;
            return;
        }
        time = turn->time = later_of(turn->time, time);
        if (--turn->missing)
            return;
    }
}

void replay_start(struct analyst *analyst, struct replay *replay)
{
    if (!replay->turns)
        return;
    for (uint32_t i = 0; i <= analyst->log.call_count; i++) {
        replay->turns[i].epoch = replay->epochs_left;
        replay->epochs_left += analyst->found[i].is_cut || i == analyst->log.call_count;
    }
    for (uint32_t i = 0; i <= analyst->log.call_count; i++)
        if (i == 0 || analyst->found[i - 1].is_cut)
            play(analyst, replay, i, 0);
}

void replay_take_release(struct analyst *analyst, struct replay *replay,
                         const struct moment *release)
{
    struct turn *turn = &replay->turns[release->target];
    if (release->epoch == turn->epoch)
        turn->time = later_of(turn->time, release->time);
    if (--turn->missing == 0)
        play(analyst, replay, release->target + 1, turn->time);
}

void replay_end(struct analyst *analyst, struct replay *replay)
{
    bulletin_say(analyst->said, SAID_NO_REPLAY, !replay->turns || replay->epochs_left);
    replay_clear(replay);
}

void replay_clear(struct replay *replay)
{
    free(replay->turns);
    free(replay->postings);
    *replay = (struct replay){0};
}
