/* Reads a file's unwind entries, as far as they say where a function's return address is. */
#pragma once

#include "instrument/survey.h"

enum { DWARF_RBP = 6, DWARF_RSP = 7, DWARF_COMPUTED = 255, MOST_REMEMBERED = 8 };

/* The return address is 8 bytes below the register plus the offset. */
struct frame_rule {
    uint64_t base; /* a register's number in DWARF */
    int64_t offset;
    bool is_elsewhere; /* the return address is not there, or there is none */
};

/* One entry, and how far it has been read. */
struct frame_rules {
    uint64_t start, end;    /* of its code */
    struct frame_rule rule; /* holds up to `next_change` */
    uint64_t next_change;
    bool is_signal_frame;
    struct cursor program; /* fails at anything that is not understood */
    uint64_t code_factor;
    int64_t data_factor;
    struct frame_rule remembered[MOST_REMEMBERED];
    unsigned remembered_count;
};

/* Finds the entry whose code has the address, and reads it up to its first instruction. */
bool frame_rules_find(const struct survey *survey, uint64_t address, struct frame_rules *rules);

/* The rule for the instruction at `address`, which is not before the one asked for last. */
struct frame_rule frame_rules_at(struct frame_rules *rules, uint64_t address);

/* Whether the stack is as a call leaves it. */
static inline bool frame_rule_is_bare(struct frame_rule rule)
{
    return rule.base == DWARF_RSP && rule.offset == 8 && !rule.is_elsewhere;
}
