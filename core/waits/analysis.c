/* The order of the rounds. Every analyst hears the same, so all are in the same stage. */
#include "core/waits/analysis.h"

#include "core/array.h"
#include "core/waits/conclusion.h"
#include "core/waits/estimate.h"
#include "core/waits/host.h"
#include "core/waits/partners.h"
#include "core/waits/relay.h"
#include "core/waits/replay.h"

#include <stdlib.h>

/* The rounds that debts may still take once the time is up. */
enum { ROUNDS_OF_GRACE = 64 };

/* Ranks leave MPI_Init about this close together, so their starts show their clocks' offsets. */
enum { START_STAGGER = 1000000 };

enum stage {
    STAGE_INTRODUCE,
    STAGE_OFFER,
    STAGE_HOST,
    STAGE_SETTLE, /* from here the critical path and the ideal run go on beside the blame */
    STAGE_RELAY,
    STAGE_CHARGE,
    STAGE_LABEL, /* it lasts while notes travel */
    STAGE_PAY,   /* likewise */
    STAGE_FLUSH_RELAYS,
    STAGE_SEND_SUMS,
    STAGE_SAY_SUMS,
};

struct progress {
    struct analyst analyst;
    enum stage stage;
    unsigned rounds_in_hurry;
    bool name_is_taken;
    struct notes reading; /* its own post, while that is read */
    struct gates gates;
    struct replay replay;
    struct path path;
    struct relay relay;
    struct blame blame;
};

static struct progress *progress_of(struct analyst *analyst)
{
    return (struct progress *)analyst;
}

struct analyst *analyst_create(int32_t id, int32_t job_size, struct call_log *log,
                               const struct profile *profile, const struct rank *rank)
{
    struct progress *progress = calloc(1, sizeof *progress);
    if (!progress) {
        log_clear(log);
        return NULL;
    }
    progress->analyst = (struct analyst){.id = id, .job_size = job_size};
    if (profile && !wait_results_fit(profile)) {
        log_clear(log);
        profile = NULL;
        rank = NULL;
    }
    progress->name_is_taken = profile && wait_results_obstacle(profile);
    if (analyst_open(&progress->analyst, log, profile, rank))
        return &progress->analyst;
    analyst_destroy(&progress->analyst);
    return NULL;
}

void analyst_destroy(struct analyst *analyst)
{
    if (!analyst)
        return;
    struct progress *progress = progress_of(analyst);
    analyst_close(analyst);
    bytes_clear(&progress->reading.bytes);
    gates_clear(&progress->gates);
    replay_clear(&progress->replay);
    free(progress->path.stretches);
    relay_clear(&progress->relay);
    blame_clear(&progress->blame);
    free(progress);
}

static bool plays_ideal_run(const struct analyst *analyst)
{
    return analyst_sees_all(analyst) && !analyst_knows(analyst, SAID_UNFINISHED);
}

static void introduce(struct analyst *analyst)
{
    const struct call_log *log = &analyst->log;
    bulletin_say(analyst->said, SAID_MISSING, !analyst->has_data);
    if (!analyst->has_data)
        return;
    bulletin_say(analyst->said, SAID_UNFINISHED, !log->finished);
    bulletin_say(analyst->said, SAID_EXCERPT, !log->is_whole);
    bulletin_say(analyst->said, SAID_HOST, analyst->host);
    bulletin_say(analyst->said, SAID_NOT_HOST, ~analyst->host);
    bulletin_say(analyst->said, SAID_CLOCK_ERROR, log->clock_error);
    bulletin_say(analyst->said, SAID_OWN_CLOCK, log->has_own_clock);
    bulletin_say(analyst->said, SAID_LAST_START, log->run_start);
    bulletin_say(analyst->said, SAID_NOT_FIRST_START, ~log->run_start);
    bulletin_say(analyst->said, SAID_LAST_END, log->calls[log->call_count].start);
    bulletin_say(analyst->said, SAID_RUN,
                 log->finished ? analyst->run
                               : earlier_of(analyst->run, time_from(log->run_start, log->run_end)));
}

static void host(struct progress *progress, const struct notes *offers)
{
    struct analyst *analyst = &progress->analyst;
    if (analyst->has_data &&
        analyst->log.calls[analyst->log.call_count].start == analyst_knows(analyst, SAID_LAST_END))
        bulletin_say(analyst->said, SAID_LAST_RANK, (uint64_t)analyst->id + 1);
    if (analyst_doubts_clocks(analyst))
        bulletin_say(analyst->said, SAID_SKEW,
                     START_STAGGER + time_from(~analyst_knows(analyst, SAID_NOT_FIRST_START),
                                               analyst_knows(analyst, SAID_LAST_START)));
    host_meetings(analyst, offers, plays_ideal_run(analyst) ? &progress->gates : NULL);
}

static void settle(struct progress *progress, const struct notes *answers)
{
    struct analyst *analyst = &progress->analyst;
    if (!analyst->has_data)
        return;
    if (plays_ideal_run(analyst))
        replay_open(analyst, &progress->replay);
    for (const struct note *note = NULL; (note = notes_next(answers, note));) {
        partners_take_answer(analyst, note_content(note));
        replay_take_answer(analyst, &progress->replay, note_content(note));
    }
    partners_settle(analyst);
    estimate_waits(analyst);
    if (analyst_knows(analyst, SAID_MISSING))
        return;
    blame_claim(analyst, &progress->blame);
    analyst->reads_own_post = true;
    path_start(analyst, &progress->path);
    replay_start(analyst, &progress->replay);
}

/* For the notes that lead to others. Once their stage is over they are dropped. */
static void take_note(struct progress *progress, const struct note *note)
{
    struct analyst *analyst = &progress->analyst;
    const void *content = note_content(note);
    if (note->type == NOTE_DEBT_TO_RELAY)
        relay_take_debt(analyst, &progress->relay, content);
    else if (note->type == NOTE_DEBT)
        blame_take_debt(analyst, &progress->blame, content);
    else if (progress->stage > STAGE_LABEL)
        return;
    else if (note->type == NOTE_TOKEN)
        path_walk(analyst, &progress->path, *(const uint64_t *)content);
    else if (note->type == NOTE_POST)
        gates_take_post(analyst, &progress->gates, content);
    else if (note->type == NOTE_RELEASE)
        replay_take_release(analyst, &progress->replay, content);
    else if (note->type == NOTE_LABEL_TO_RELAY)
        relay_take_label(analyst, &progress->relay, content);
    else if (note->type == NOTE_LABEL)
        blame_take_label(analyst, &progress->blame, content);
}

static void take_notes(struct progress *progress, const struct notes *notes)
{
    struct analyst *analyst = &progress->analyst;
    analyst->reads_own_post = true;
    for (const struct note *note = NULL; !analyst->failed && (note = notes_next(notes, note));)
        take_note(progress, note);
}

static void read_own_post(struct progress *progress)
{
    struct analyst *analyst = &progress->analyst;
    while (analyst->own_post.bytes.size && !analyst->failed) {
        struct notes written = analyst->own_post;
        analyst->own_post = progress->reading;
        progress->reading = written;
        take_notes(progress, &progress->reading);
        notes_empty(&progress->reading);
    }
}

static void end_labels(struct progress *progress, bool is_busy)
{
    struct analyst *analyst = &progress->analyst;
    bulletin_say(analyst->said, SAID_CUT_SHORT, is_busy);
    replay_end(analyst, &progress->replay);
    gates_clear(&progress->gates);
    analyst->reads_own_post = true;
    blame_pay(analyst, &progress->blame);
}

/* Returns whether the stage is over. */
static bool work(struct progress *progress, const struct notes *inbox, bool is_busy)
{
    struct analyst *analyst = &progress->analyst;
    switch (progress->stage) {
    case STAGE_INTRODUCE:
        bulletin_say(analyst->said, SAID_NAME_TAKEN, progress->name_is_taken);
        introduce(analyst);
        return true;
    case STAGE_OFFER:
        if (analyst->has_data)
            partners_offer(analyst);
        return true;
    case STAGE_HOST:
        host(progress, inbox);
        return true;
    case STAGE_SETTLE:
        settle(progress, inbox);
        return true;
    case STAGE_RELAY:
        relay_take_claims(analyst, &progress->relay, inbox);
        take_notes(progress, inbox);
        return true;
    case STAGE_CHARGE:
        blame_take_charges(analyst, &progress->blame, inbox);
        take_notes(progress, inbox);
        return true;
    case STAGE_LABEL:
        if (is_busy && !progress->rounds_in_hurry) {
            take_notes(progress, inbox);
            return false;
        }
        end_labels(progress, is_busy);
        return true;
    case STAGE_PAY:
        take_notes(progress, inbox);
        if (is_busy && progress->rounds_in_hurry < ROUNDS_OF_GRACE)
            return false;
        bulletin_say(analyst->said, SAID_CUT_SHORT,
                     blame_flush(analyst, &progress->blame) && is_busy);
        return true;
    case STAGE_FLUSH_RELAYS:
        take_notes(progress, inbox);
        relay_flush(analyst, &progress->relay);
        return true;
    case STAGE_SEND_SUMS:
        take_notes(progress, inbox);
        analyst->reads_own_post = false;
        conclusion_send_sums(analyst, progress->gates.epochs);
        return true;
    default:
        conclusion_say_sums(analyst, inbox);
        return true;
    }
}

void analyst_step(struct analyst *analyst, const struct notes *inbox, const struct bulletin *heard,
                  struct notes *outbox, struct bulletin *said)
{
    *said = (struct bulletin){0};
    if (analyst && !analyst->failed && !inbox->bytes.failed) {
        struct progress *progress = progress_of(analyst);
        size_t unsent = outbox->bytes.size;
        bulletin_join(&analyst->known, heard);
        progress->rounds_in_hurry += analyst_knows(analyst, SAID_HURRY) > 0;
        analyst->said = said;
        analyst->outbox = outbox;
        analyst->reads_own_post = false;
        bool is_over = work(progress, inbox, heard->items[SAID_BUSY]);
        read_own_post(progress);
        progress->stage += is_over;
        said->items[SAID_BUSY] = outbox->bytes.size > unsent;
        said->items[SAID_GOES_ON] = progress->stage <= STAGE_SAY_SUMS;
    }
    said->items[SAID_FAILED] = !analyst || analyst->failed || inbox->bytes.failed;
}

enum status analyst_finish(struct analyst *analyst, const struct bulletin *heard,
                           struct wait_results *results)
{
    *results = (struct wait_results){0};
    if (!analyst || heard->items[SAID_FAILED])
        return status_no_memory();
    bulletin_join(&analyst->known, heard);
    conclusion_draw(analyst, &progress_of(analyst)->blame, &progress_of(analyst)->path, results);
    if (!analyst->failed)
        return STATUS_OK;
    wait_results_clear(results);
    return status_no_memory();
}

static void run_round(struct analyst *const *analysts, int32_t job_size, struct notes *inboxes,
                      struct notes *next, struct bulletin *heard)
{
    struct bulletin all = {0}, said;
    struct notes outbox = {0};
    for (int32_t id = 0; id < job_size; id++) {
        analyst_step(analysts[id], &inboxes[id], heard, &outbox, &said);
        bulletin_join(&all, &said);
        notes_empty(&inboxes[id]);
        for (const struct note *note = NULL; (note = notes_next(&outbox, note));)
            notes_copy(&next[note->to], note);
        notes_empty(&outbox);
    }
    bytes_clear(&outbox.bytes);
    *heard = all;
}

enum status analysts_run(struct analyst *const *analysts, int32_t job_size, uint64_t most_rounds,
                         struct bulletin *heard)
{
    size_t count = (size_t)job_size;
    struct notes *boxes = array_create(2 * count, sizeof *boxes);
    *heard = (struct bulletin){.items[SAID_FAILED] = !boxes};
    for (uint64_t round = 0; boxes && (round == 0 || bulletin_goes_on(heard)); round++) {
        heard->items[SAID_HURRY] = round >= most_rounds;
        run_round(analysts, job_size, boxes + round % 2 * count, boxes + (1 - round % 2) * count,
                  heard);
    }
    for (size_t i = 0; boxes && i < 2 * count; i++)
        bytes_clear(&boxes[i].bytes);
    free(boxes);
    return heard->items[SAID_FAILED] ? status_no_memory() : STATUS_OK;
}
