/* What the planner needs to know of one x86-64 instruction. */
#pragma once

#include "core/bytes.h"

enum flow { FLOW_ON, FLOW_BRANCH, FLOW_JUMP, FLOW_CALL, FLOW_RETURN, FLOW_TRAP };

enum { NO_REGISTER = 254 };

struct instruction {
    uint64_t address, end;
    enum flow flow;
    bool is_direct;  /* it has a `target` */
    bool is_movable; /* by plan_move() */
    bool is_lea;
    bool pops, loads_stack_pointer;
    bool is_odd_return; /* far, or one that takes arguments off the stack */
    uint8_t condition;  /* of a branch, as in its opcode */
    uint64_t target;

    uint8_t operand_at;  /* the place of its ModRM byte */
    uint8_t distance_at; /* of the distance from `end` to `refers_to`; 0 with none */
    uint64_t refers_to;
    uint64_t constant; /* one of 32 bits or more, which may be an address; or 0 */

    /* The memory that it reads or writes, if that is a register plus an offset. */
    unsigned base; /* as numbered in DWARF, or NO_REGISTER */
    int64_t offset;
};

/* Decodes the first of the bytes, which lie at `address`. False if they are no instruction. */
bool instruction_decode(struct cursor bytes, uint64_t address, struct instruction *instruction);
