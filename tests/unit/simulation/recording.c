#include "tests/unit/simulation/recording.h"

#include "core/waits/excerpt_reader.h"

struct recorder {
    struct run *run;
    const struct skew *skew;
    struct excerpt excerpt;
    struct excerpt_head head;
    struct message_count *counts;
    unsigned shift;
    uint64_t resumed; /* in ticks */
};

static struct excerpt_block *add_block(void *blocks)
{
    struct excerpt_block *block = g_new0(struct excerpt_block, 1);
    g_ptr_array_add(blocks, block);
    return block;
}

/* While it runs, a rank knows the job's clock only by its first comparison. */
static struct clock_fix job_time(const struct skew *skew, uint64_t ticks)
{
    struct clock_scale scale = {.origin = skew->first, .tick_length = skew->tick_length};
    return (struct clock_fix){ticks, clock_scale_date(&scale, ticks), 0};
}

static bool note(struct recorder *recorder, uint32_t node, uint64_t start, uint64_t end,
                 uint32_t failed_polls)
{
    const struct skew *skew = recorder->skew;
    struct excerpt *excerpt = &recorder->excerpt;
    struct noted_call call = {.start = skew_ticks(skew, start),
                              .end = skew_ticks(skew, end),
                              .node = node,
                              .is_spin = failed_polls > 0};
    call.before = call.start - recorder->resumed;
    call.inside =
        failed_polls ? (uint64_t)(failed_polls * skew->rate * POLL_TIME) : call.end - call.start;
    if (call.end < excerpt->due && call.end - recorder->resumed < excerpt->long_span)
        return false;
    if (call.end >= excerpt->clock_due)
        excerpt_set_clock(excerpt, job_time(skew, call.end), skew->tick_length);
    return excerpt_note_call(excerpt, &call);
}

/* A spin is noted as it grows, though not at each poll, which would take too long. */
static void note_spin(struct recorder *recorder, uint32_t node, const struct call *call)
{
    uint64_t end = 0;
    for (uint32_t polls = 0; polls < call->failed_polls;) {
        polls = MIN(call->failed_polls, 1 + 2 * polls);
        end = call->start + (uint64_t)(polls - 1) * POLL_PERIOD + POLL_TIME;
        note(recorder, node, call->start, end, polls);
    }
    recorder->resumed = skew_ticks(recorder->skew, end);
}

static uint32_t *counter(const struct recorder *recorder, const struct logged_link *link)
{
    struct message_count *origin = recorder->counts + counts_origin(recorder->shift);
    return &origin[counts_index(recorder->shift, link->peer, link->tag, link->communicator)]
                .of[link->kind != LINK_SEND];
}

/* A send is counted when it begins, and a receive when it is completed. */
static void note_links(struct recorder *recorder, uint32_t at, uint32_t call, bool is_kept)
{
    struct operation *operation = run_operation(recorder->run, at);
    struct logged_link links[3];
    uint32_t count = links_of(recorder->run, at, links);
    bool completes = operation->completed_in == call;
    if (operation->kind == LINK_RECEIVE && !completes)
        return;
    if (operation->kind == LINK_PROBE)
        operation->number = *counter(recorder, links);
    else if (operation->kind == LINK_RECEIVE ||
             (operation->kind == LINK_SEND && operation->posted_in == call))
        operation->number = (*counter(recorder, links))++;
    if (link_is_message(operation->kind))
        links[0].number = operation->number;
    for (uint32_t i = 0; is_kept && i < (completes ? count : 1); i++) {
        links[i].posted = skew_ticks(recorder->skew, links[i].posted);
        excerpt_note_link(&recorder->excerpt, &links[i], completes);
    }
}

static void note_call(struct recorder *recorder, const struct witness *witness, uint32_t index)
{
    const struct run *run = recorder->run;
    const struct call *call = run_call(run, witness->rank.id, index);
    uint32_t node = witness->nodes[call->site];
    if (call->failed_polls)
        note_spin(recorder, node, call);
    bool is_kept = note(recorder, node, call_last_start(call), call->end, 0);
    recorder->resumed = skew_ticks(recorder->skew, call->end);
    if (call->posts != NONE && run_operation(run, call->posts)->completed_in != index)
        note_links(recorder, call->posts, index, is_kept);
    for (uint32_t at = call->completes; at != NONE; at = run_operation(run, at)->next)
        note_links(recorder, at, index, is_kept);
}

void record_excerpt(struct witness *witness, struct run *run, const struct skew *skew,
                    uint32_t window_blocks)
{
    const struct player *player = &run->players[witness->rank.id];
    uint32_t size = (uint32_t)run->size;
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
    struct message_count *counts =
        g_new0(struct message_count, counts_length(size, counts_shift(size)));
    struct recorder recorder = {.run = run,
                                .skew = skew,
                                .excerpt = {.add_block = add_block, .context = blocks},
                                .counts = counts,
                                .shift = counts_shift(size),
                                .resumed = skew_ticks(skew, player->start)};
    excerpt_start(&recorder.excerpt, &recorder.head, job_time(skew, recorder.resumed),
                  skew->tick_length, window_blocks);
    for (uint32_t index = 0; index < run_lived(run, witness->rank.id); index++)
        note_call(&recorder, witness, index);
    uint64_t end = skew_ticks(skew, player->now);
    if (!player->lost)
        excerpt_finish(&recorder.excerpt, end, end - recorder.resumed);
    struct excerpt_source source = {.head = recorder.head,
                                    .blocks = (const struct excerpt_block *const *)blocks->pdata,
                                    .block_count = blocks->len,
                                    .scale = skew->scale,
                                    .last_call_end = recorder.resumed,
                                    .job_size = size,
                                    .counts = counts};
    g_assert_true(excerpt_read(&source, &witness->log) == STATUS_OK);
    g_free(counts);
}
