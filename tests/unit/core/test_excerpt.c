/* The excerpt, driven as the recorder drives it, on a clock whose tick is a nanosecond. */
#include "core/waits/excerpt_reader.h"
#include "core/waits/schedule.h"
#include "tests/unit/log_check.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { JOB_SIZE = 4, NODES = 8, MOST_BLOCKS = WINDOW_BLOCKS + LONG_BLOCKS, MILLION = 1000000 };
#define FIRST_DATE UINT64_C(1800000000000000000)

struct player {
    struct excerpt excerpt;
    struct excerpt_head head;
    struct excerpt_block *blocks[MOST_BLOCKS];
    uint32_t block_count, block_limit;
    struct clock_fix start;
    uint64_t now, paused;
    uint32_t calls, noted;
    struct call_log log;
};

static struct excerpt_block *add_block(void *context)
{
    struct player *player = context;
    assert_true(player->block_count < MOST_BLOCKS);
    if (player->block_count == player->block_limit)
        return NULL;
    return player->blocks[player->block_count++] = calloc(1, sizeof(struct excerpt_block));
}

static struct player *player_create(uint64_t first_tick)
{
    struct player *player = calloc(1, sizeof *player);
    player->excerpt.add_block = add_block;
    player->excerpt.context = player;
    player->block_limit = MOST_BLOCKS;
    player->start = (struct clock_fix){first_tick, FIRST_DATE, 0};
    player->now = first_tick;
    excerpt_start(&player->excerpt, &player->head, player->start, 1, WINDOW_BLOCKS);
    return player;
}

static void player_destroy(struct player *player)
{
    for (uint32_t i = 0; i < player->block_count; i++)
        free(player->blocks[i]);
    log_clear(&player->log);
    free(player);
}

/* A call with so many receives, each of which has the call's place in the run as its number. */
static void play(struct player *player, uint64_t before, uint64_t length, uint32_t links)
{
    struct excerpt *excerpt = &player->excerpt;
    struct noted_call call = {player->now + before, player->now + before + length, before, length,
                              player->paused,       .node = links % NODES};
    struct logged_link link = {call.start, .number = player->calls++, .kind = LINK_RECEIVE};
    player->now = call.end;
    if (call.end < excerpt->due && before + length < excerpt->long_span)
        return;
    player->noted++;
    if (call.end >= excerpt->clock_due)
        excerpt_set_clock(
            excerpt, (struct clock_fix){call.end, FIRST_DATE + call.end - player->start.ticks, 0},
            1);
    bool is_kept = excerpt_note_call(excerpt, &call);
    for (link.tag = 0; is_kept && link.tag < (int32_t)links; link.tag++)
        excerpt_note_link(excerpt, &link, true);
}

static void play_cheap(struct player *player, int count)
{
    for (int i = 0; i < count; i++)
        play(player, 300, 200, 1);
}

static const struct call_log *read_log(struct player *player)
{
    const struct excerpt_source source = {
        .head = player->head,
        .blocks = (const struct excerpt_block *const *)player->blocks,
        .block_count = player->block_count,
        .scale = {.origin = player->start, .tick_length = 1},
        .last_call_end = player->now,
        .job_size = JOB_SIZE,
    };
    log_clear(&player->log);
    assert_int_equal(excerpt_read(&source, &player->log), STATUS_OK);
    const char *fault = log_fault(&player->log, UINT32_MAX, JOB_SIZE);
    assert_string_equal(fault ? fault : "", "");
    return &player->log;
}

/* Each call has all of its links, and follows the one before just if it did so in the run. */
static void check_calls(const struct call_log *log, uint32_t links)
{
    assert_true(log->link_count >= log->call_count * links);
    for (uint32_t i = log->call_count * links; i < log->link_count; i++)
        assert_int_equal(log->links[i].call, NONE);
    for (uint32_t i = 0, next = 0; i < log->call_count; i++) {
        const struct logged_link *first = &log->links[(size_t)i * links];
        assert_int_equal(first->call, i);
        assert_int_equal(first[links - 1].call, i);
        assert_int_equal(first[links - 1].number, first->number);
        assert_int_equal(first->posted, log->calls[i].start);
        assert_true(first->number >= next);
        assert_int_equal(log->calls[i].follows, first->number == next);
        next = first->number + 1;
    }
}

static uint64_t stood_for(const struct call_log *log)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < log->window_count; i++)
        sum += log->windows[i].stands_for;
    return sum;
}

static void each_level_has_half_of_the_starts_below(void **state)
{
    (void)state;
    for (unsigned level = LOWEST_LEVEL; level < 44; level++) {
        uint64_t from = FIRST_DATE >> level << level, date = from - 1;
        for (uint64_t cell = 0; cell < 100; cell++) {
            date = schedule_next(level, date);
            assert_int_equal(date >> level, (from >> level) + cell);
            assert_int_equal(schedule_count(level, from - 1, date), cell + 1);
            if (level > LOWEST_LEVEL)
                assert_int_equal(schedule_count(level - 1, date - 1, date), 1);
        }
    }
}

static void starts_keep_step_with_no_loop(void **state)
{
    (void)state;
    enum { LEVEL = 24, PARTS = 8, STARTS = 8000 };
    int in_part[PARTS] = {0};
    for (uint64_t i = 0, date = FIRST_DATE; i < STARTS; i++) {
        date = schedule_next(LEVEL, date);
        in_part[(date >> (LEVEL - 3)) % PARTS]++;
    }
    for (int part = 0; part < PARTS; part++)
        assert_in_range(in_part[part], 880, 1120);
}

static void a_short_run_is_whole_and_takes_little(void **state)
{
    (void)state;
    struct player *player = player_create(77);
    play_cheap(player, 29);
    play(player, MILLION, 50, 1);
    excerpt_finish(&player->excerpt, player->now + 900, 900);
    const struct call_log *log = read_log(player);
    assert_int_equal(player->block_count, 3);
    assert_true(log->is_whole && log->has_all_messages && log->finished);
    assert_int_equal(log->call_count, 30);
    check_calls(log, 1);
    assert_int_equal(log->calls[1].start, FIRST_DATE + 800);
    assert_int_equal(log->calls[1].end, FIRST_DATE + 1000);
    assert_int_equal(log->calls[29].before, MILLION);
    assert_true(log->calls[29].is_long && !log->calls[28].is_long);
    assert_int_equal(log->last_before, 900);
    assert_int_equal(stood_for(log), 29 * 500 + MILLION + 50 + 900);
    player_destroy(player);
}

static void windows_stand_for_a_run_of_any_length(void **state)
{
    (void)state;
    struct player *player = player_create(1);
    for (int calls = 8000; calls < 20 * MILLION; calls += calls / 2) {
        play_cheap(player, calls - (int)player->calls);
        const struct call_log *log = read_log(player);
        uint64_t run = log->run_end - log->run_start;
        assert_false(log->is_whole);
        assert_int_equal(run, (uint64_t)calls * 500);
        check_calls(log, 1);
        assert_in_range(log->call_count, 2500, WINDOW_BLOCKS * BLOCK_ENTRIES / 2);
        assert_in_range(log->window_count, calls > 100000 ? 20 : 1, SCHEDULE_CELLS);
        assert_in_range(stood_for(log), run / 10 * 9, run / 10 * 11);
    }
    assert_true(player->noted < player->calls / 200);
    player_destroy(player);
}

/* Their counters differ, and so does their pace. */
static void ranks_open_their_windows_together(void **state)
{
    (void)state;
    struct player *quick = player_create(5), *slow = player_create(UINT64_C(1) << 50);
    play_cheap(quick, 3 * MILLION);
    for (int i = 0; i < MILLION; i++)
        play(slow, 1400, 100, 2);
    const struct call_log *first = read_log(quick), *second = read_log(slow);
    assert_int_equal(first->window_count, second->window_count);
    assert_true(first->window_count >= SCHEDULE_CELLS / 2);
    for (uint32_t i = 0; i < first->window_count; i++) {
        struct log_window a = first->windows[i], b = second->windows[i];
        assert_in_range(b.start, a.start - 1500, a.start + 500);
        assert_int_equal(a.stands_for, b.stands_for);
    }
    player_destroy(quick);
    player_destroy(slow);
}

static void no_call_is_lost_that_is_as_long_as_one_that_is_kept(void **state)
{
    (void)state;
    enum { STEPS = 100000 };
    static uint64_t spans[STEPS];
    struct player *player = player_create(1);
    for (uint32_t step = 0; step < STEPS; step++) {
        spans[step] = UINT64_C(1000000000) / (1 + step * 7919 % STEPS);
        play(player, step % 2 ? spans[step] - 100 : 100, step % 2 ? 100 : spans[step] - 100, 3);
    }
    const struct call_log *log = read_log(player);
    check_calls(log, 3);
    uint32_t kept = 0, expected = 0;
    uint64_t shortest = UINT64_MAX;
    for (const struct logged_call *call = log->calls; call < log->calls + log->call_count; call++) {
        kept += call->is_long;
        if (call->is_long && call->before + call->inside < shortest)
            shortest = call->before + call->inside;
    }
    for (uint32_t step = 0; step < STEPS; step++)
        expected += spans[step] >= shortest;
    assert_int_equal(kept, expected);
    /* Each takes up to ten entries: its own, its three links, and the six that follow. */
    assert_true(kept > LONG_BLOCKS * BLOCK_ENTRIES / 10 / 3);
    player_destroy(player);
}

static void a_call_is_there_with_all_of_its_links_or_not_at_all(void **state)
{
    (void)state;
    const uint32_t sizes[] = {29, 30, 31, 100, 1000, 20000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct player *player = player_create(1);
        for (int step = 0; step < 5000; step++)
            play(player, 1000, step % 100 ? 1000 : 100000, sizes[i]);
        const struct call_log *log = read_log(player);
        assert_false(log->is_whole);
        check_calls(log, sizes[i]);
        assert_true(sizes[i] < 20000 ? log->window_count >= 4 : log->call_count == 0);
        player_destroy(player);
    }
}

static void the_links_just_after_a_long_call_are_kept_once(void **state)
{
    (void)state;
    struct player *player = player_create(1000);
    for (int step = 0; step < 300; step++) {
        play(player, 1000000, 200, 1);
        play_cheap(player, 999);
    }
    const struct call_log *log = read_log(player);
    int copies[300][8] = {0}, later = 0;
    for (uint32_t i = 0; i < log->link_count; i++) {
        uint32_t step = log->links[i].number / 1000, place = log->links[i].number % 1000;
        if (place < 7)
            copies[step][place]++;
        else
            later += log->links[i].call == NONE;
    }
    for (int step = 0; step < 300; step++)
        for (int place = 0; place < 7; place++)
            assert_int_equal(copies[step][place], 1);
    assert_int_equal(later, 0);
    player_destroy(player);
}

static void a_spin_is_one_entry_and_keeps_the_poll_that_ends_it(void **state)
{
    (void)state;
    struct player *player = player_create(1);
    play_cheap(player, MILLION);
    struct noted_call spin = {player->now + 40, .before = 40, .node = 5, .is_spin = true};
    for (spin.inside = 3000; spin.inside <= 3 * MILLION; spin.inside += 3000) {
        spin.end = spin.start + spin.inside / 3 * 4;
        excerpt_note_call(&player->excerpt, &spin);
    }
    player->now = spin.end;
    play(player, 20, 90, 5);
    play_cheap(player, MILLION);
    const struct call_log *log = read_log(player);
    struct logged_call found[2] = {0};
    uint32_t count = 0, long_count = 0;
    for (uint32_t i = 0; i < log->call_count; i++) {
        long_count += log->calls[i].is_long;
        if (log->calls[i].node == 5)
            found[count++ % 2] = log->calls[i];
    }
    assert_int_equal(count, 2);
    assert_int_equal(long_count, 2);
    assert_int_equal(found[0].end - found[0].start, 4 * MILLION);
    assert_int_equal(found[0].inside, 3 * MILLION);
    assert_true(found[0].is_long && found[1].is_long && found[1].follows);
    player_destroy(player);
}

static void a_send_has_one_link_whichever_of_its_calls_are_kept(void **state)
{
    (void)state;
    struct player *player = player_create(1);
    play_cheap(player, MILLION);
    for (int32_t kept = 1; kept <= 3; kept++) {
        struct logged_link link = {player->now + 9, .tag = kept, .kind = LINK_SEND};
        for (int32_t half = 1; half <= 2; half++) {
            uint32_t noted = player->noted;
            play(player, 9, kept & half ? 20000 : 10, 0);
            if (player->noted > noted)
                excerpt_note_link(&player->excerpt, &link, half == 2);
        }
    }
    const struct call_log *log = read_log(player);
    const struct logged_link *last = &log->links[log->link_count - 3];
    assert_int_equal(last[-1].kind, LINK_RECEIVE);
    const struct logged_link expected[] = {{.tag = 2, .call = log->call_count - 3},
                                           {.tag = 3, .call = log->call_count - 1},
                                           {.tag = 1, .call = NONE}};
    for (int i = 0; i < 3; i++) {
        assert_int_equal(last[i].tag, expected[i].tag);
        assert_int_equal(last[i].call, expected[i].call);
    }
    assert_int_equal(last[0].posted, log->calls[last[0].call].start - 19);
    player_destroy(player);
}

static void a_long_pause_does_not_take_the_windows(void **state)
{
    (void)state;
    struct player *player = player_create(1);
    play_cheap(player, 100000);
    player->now += player->paused = UINT64_C(1000) * MILLION * 1000;
    player->excerpt.due = 0;
    play_cheap(player, MILLION);
    const struct call_log *log = read_log(player);
    assert_in_range(log->window_count, 20, SCHEDULE_CELLS + 1);
    assert_in_range(stood_for(log), 500 * MILLION, 600 * MILLION);
    player_destroy(player);
}

static void it_makes_do_with_the_blocks_that_it_gets(void **state)
{
    (void)state;
    for (uint32_t limit = 0; limit < 200; limit = 3 * limit + 1) {
        struct player *player = player_create(1);
        player->block_limit = limit;
        for (int step = 0; step < 100000; step++)
            play(player, 300, step % 1000 ? 200 : MILLION, 2);
        assert_false(read_log(player)->is_whole);
        check_calls(&player->log, 2);
        player_destroy(player);
    }
}

/* The copy has each block's first half from one moment, and the rest from a later one. */
static void a_copy_of_a_running_excerpt_has_no_false_call(void **state)
{
    (void)state;
    struct player *player = player_create(1), *copy = player_create(1);
    play_cheap(player, 100000);
    copy->head = player->head;
    copy->now = player->now;
    for (uint32_t i = 0; i < player->block_count; i++)
        *add_block(copy) = *player->blocks[i];
    play_cheap(player, 200000);
    for (uint32_t i = 0, half = sizeof(struct excerpt_block) / 2; i < copy->block_count; i++)
        memcpy((char *)copy->blocks[i] + half, (char *)player->blocks[i] + half, half);
    check_calls(read_log(copy), 1);
    assert_true(copy->log.call_count > 500);
    player_destroy(player);
    player_destroy(copy);
}

static void damage_breaks_no_promise(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int round = 0; round < 200; round++) {
        struct player *player = player_create(1);
        for (int step = 0; step < (round % 2 ? 500 : 12000); step++)
            play(player, 300, step % 20 ? 200 : 50000, 1);
        if (round % 3)
            excerpt_finish(&player->excerpt, player->now, 0);
        for (int hit = 0; hit < 1 + round; hit++) {
            random = random * 6364136223846793005 + 1442695040888963407;
            uint8_t *bytes = (uint8_t *)player->blocks[(random >> 44) % player->block_count];
            size_t size = hit % 2 ? offsetof(struct excerpt_block, entries) : 1024;
            if (hit == 50)
                bytes = (uint8_t *)&player->head, size = sizeof player->head;
            bytes[(random >> 32) % size] = (uint8_t)(random >> 24);
        }
        read_log(player);
        player_destroy(player);
    }
}

static void counters_fit_their_room_and_no_two_peers_share_one(void **state)
{
    (void)state;
    for (uint32_t size = 1; size < 100000; size = 2 * size + 1) {
        unsigned shift = counts_shift(size);
        size_t length = counts_length(size, shift), origin = counts_origin(shift);
        assert_true(length * sizeof(struct message_count) <= COUNTS_ROOM || length == size + 3);
        assert_true(size > 250 || length == (size + 3) * 64);
        for (int32_t peer = PEER_UNKNOWN; peer < (int32_t)size; peer += 1 + peer / 8) {
            int64_t index = counts_index(shift, peer, peer * 77, 0xdeadbeef) + (int64_t)origin;
            assert_int_equal(index / (int64_t)(length / (size + 3)), peer + 3);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_level_has_half_of_the_starts_below),
        cmocka_unit_test(starts_keep_step_with_no_loop),
        cmocka_unit_test(a_short_run_is_whole_and_takes_little),
        cmocka_unit_test(windows_stand_for_a_run_of_any_length),
        cmocka_unit_test(ranks_open_their_windows_together),
        cmocka_unit_test(no_call_is_lost_that_is_as_long_as_one_that_is_kept),
        cmocka_unit_test(a_call_is_there_with_all_of_its_links_or_not_at_all),
        cmocka_unit_test(the_links_just_after_a_long_call_are_kept_once),
        cmocka_unit_test(a_spin_is_one_entry_and_keeps_the_poll_that_ends_it),
        cmocka_unit_test(a_send_has_one_link_whichever_of_its_calls_are_kept),
        cmocka_unit_test(a_long_pause_does_not_take_the_windows),
        cmocka_unit_test(it_makes_do_with_the_blocks_that_it_gets),
        cmocka_unit_test(a_copy_of_a_running_excerpt_has_no_false_call),
        cmocka_unit_test(damage_breaks_no_promise),
        cmocka_unit_test(counters_fit_their_room_and_no_two_peers_share_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
