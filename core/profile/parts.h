/* Reads an encoded profile one part at a time, so that it can be decoded or merged as it arrives.
 * Trusts nothing: every index and rank in a part is in range. */
#pragma once

#include "core/bytes.h"
#include "core/profile/profile.h"

/* In the order in which they come. A metric is followed by a spread for every node, or for none. */
enum profile_part_kind {
    PROFILE_TOTALS,
    PROFILE_MODULE,
    PROFILE_SITE,
    PROFILE_NODE,
    PROFILE_METRIC,
    PROFILE_FACT,
    PROFILE_WARNING,
    PROFILE_END,
    PROFILE_SPREAD,
};

/* Its text points into the bytes. */
struct profile_part {
    enum profile_part_kind kind;
    uint32_t index; /* among those of its kind; for a spread, its node */
    union {
        struct module module;
        struct site site;
        struct {
            struct node node; /* its `sizes` are null, or those below */
            struct visits visits;
            uint64_t sizes[SIZE_CLASSES];
        };
        struct spread spread;
        struct fact fact;
        struct warning warning;
    };
};

/* Starts zeroed, and owns nothing. */
struct parser {
    struct profile head;  /* from PROFILE_TOTALS on: the counts of ranks and the totals alone */
    struct metric metric; /* from PROFILE_METRIC on: that metric, without its spreads */
    uint32_t metric_index;
    uint32_t spreads_left; /* of that metric */

    enum profile_part_kind stage;
    bool has_count; /* of this stage */
    uint32_t counts[PROFILE_END], taken;
};

/* Takes the next part. False at the end of the cursor's bytes, and on damage, which fails it. */
bool parser_take(struct parser *parser, struct cursor *cursor, struct profile_part *part);

static inline bool parser_is_done(const struct parser *parser)
{
    return parser->stage == PROFILE_END;
}

/* Sets the message, and returns STATUS_BAD_DATA. */
enum status parser_fail(void);

/* An index, or NONE. */
static inline void put_index(struct bytes *bytes, uint32_t index)
{
    put_number(bytes, (uint32_t)(index + 1));
}

/* Fails unless it is NONE or below `count`. */
static inline uint32_t take_index(struct cursor *cursor, uint32_t count)
{
    return take_at_most(cursor, count) - 1;
}
