#include "core/coverage.h"

#include "core/compiler.h"

#include <stdlib.h>
#include <string.h>

struct coverage_piece {
    struct period period;
    uint64_t holes; /* how much of it is not covered; 0 unless it is blurred */
};

bool coverage_open(struct coverage *coverage, uint32_t room)
{
    *coverage = (struct coverage){
        .pieces = malloc(room * sizeof *coverage->pieces), .room = room, .gap_end = room};
    return coverage->pieces;
}

void coverage_close(struct coverage *coverage)
{
    free(coverage->pieces);
    *coverage = (struct coverage){0};
}

static uint32_t piece_count(const struct coverage *coverage)
{
    return coverage->room - (coverage->gap_end - coverage->gap_start);
}

static const struct coverage_piece *piece_at(const struct coverage *coverage, uint32_t index)
{
    uint32_t gap = index < coverage->gap_start ? 0 : coverage->gap_end - coverage->gap_start;
    return &coverage->pieces[index + gap];
}

static uint32_t first_ending_after(const struct coverage *coverage, uint64_t time)
{
    uint32_t low = 0, high = piece_count(coverage);
    if (high == 0 || piece_at(coverage, high - 1)->period.end <= time)
        return high;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (piece_at(coverage, middle)->period.end > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void move_gap(struct coverage *coverage, uint32_t start)
{
    struct coverage_piece *pieces = coverage->pieces;
    uint32_t old = coverage->gap_start, end = coverage->gap_end - old + start;
    if (start < old)
        memmove(pieces + end, pieces + start, (old - start) * sizeof *pieces);
    else if (start > old)
        memmove(pieces + old, pieces + coverage->gap_end, (start - old) * sizeof *pieces);
    coverage->gap_start = start;
    coverage->gap_end = end;
}

/* The room is full, so there is no gap. */
static void blur_older_half(struct coverage *coverage)
{
    size_t pairs = coverage->room / 4;
    for (size_t i = 0; i < pairs; i++) {
        struct coverage_piece a = coverage->pieces[2 * i], b = coverage->pieces[2 * i + 1];
        coverage->pieces[i] = (struct coverage_piece){
            {a.period.start, b.period.end}, a.holes + (b.period.start - a.period.end) + b.holes};
    }
    coverage->gap_start = (uint32_t)pairs;
    coverage->gap_end = (uint32_t)pairs * 2;
}

/* Those in `length` of the piece, if they were spread evenly. No piece is empty. */
static uint64_t holes_in(const struct coverage_piece *piece, uint64_t length)
{
    return (uint64_t)((uint128)piece->holes * length / (piece->period.end - piece->period.start));
}

/* For a blurred piece that the period covers only in part. Returns the length of that part. */
static uint64_t fill_partly(struct coverage *coverage, struct coverage_piece *piece,
                            struct period period)
{
    uint64_t length = period_length(period_shared(piece->period, period));
    uint64_t gained = holes_in(piece, length);
    piece->holes -= gained;
    coverage->total += gained;
    coverage->error += length;
    return length;
}

static void gain(struct coverage *coverage, struct period gained, coverage_listener *listener,
                 void *context)
{
    coverage->total += period_length(gained);
    if (listener && period_length(gained))
        listener(gained, context);
}

uint64_t coverage_add(struct coverage *coverage, struct period period, coverage_listener *listener,
                      void *context)
{
    if (!period_length(period))
        return 0;
    if (coverage->gap_start == coverage->gap_end)
        blur_older_half(coverage);
    move_gap(coverage, first_ending_after(coverage, period.start));
    struct period joined = period;
    uint64_t reached = period.start, untold = 0;
    while (coverage->gap_end < coverage->room && reached < period.end) {
        struct coverage_piece *piece = &coverage->pieces[coverage->gap_end];
        if (piece->period.start >= period.end)
            break;
        gain(coverage, (struct period){reached, piece->period.start}, listener, context);
        reached = piece->period.end;
        if (piece->holes && piece->period.start < period.start) {
            untold += fill_partly(coverage, piece, period);
            joined.start = piece->period.end;
            move_gap(coverage, coverage->gap_start + 1);
        } else if (piece->holes && piece->period.end > period.end) {
            untold += fill_partly(coverage, piece, period);
            joined.end = piece->period.start;
        } else {
            coverage->total += piece->holes;
            untold += piece->holes;
            joined = period_around(joined, piece->period);
            coverage->gap_end++;
        }
    }
    gain(coverage, (struct period){reached, period.end}, listener, context);
    if (period_length(joined))
        coverage->pieces[coverage->gap_start++] = (struct coverage_piece){joined, 0};
    return untold;
}

uint64_t coverage_within(const struct coverage *coverage, struct period period, uint64_t *error)
{
    uint64_t covered = 0;
    for (uint32_t i = first_ending_after(coverage, period.start); i < piece_count(coverage); i++) {
        const struct coverage_piece *piece = piece_at(coverage, i);
        uint64_t length = period_length(period_shared(piece->period, period));
        if (!length)
            break;
        covered += piece->holes ? length - holes_in(piece, length) : length;
        if (piece->holes && length < period_length(piece->period))
            *error += length;
    }
    return covered;
}
