/* A patch replaces a function's first instructions by a jump, and gives it another return address.
 * So no code may lead between those instructions, and the function may only return by that
 * address. */
#include "core/prefix.h"
#include "instrument/allocator.h"
#include "instrument/code.h"
#include "instrument/frame_rules.h"

#include <string.h>

enum { MOST_PARTS = 16, SHORT_REACH = 130 };

struct inquiry {
    const struct survey *survey;
    const struct plan *plan;
    uint64_t start, end;
    /* The function, and the code that it jumps to: its cold parts, and those that it tail-calls. */
    uint64_t parts[MOST_PARTS];
    unsigned part_count;
    bool takes_own_label, jumps_indirectly;
};

static bool is_midway(const struct plan *plan, uint64_t address)
{
    return address > plan->address && address < plan->address + plan->size;
}

/* What follows a jump, a return or a call is reached in some other way, perhaps as a landing pad.
 */
static enum verdict choose_displaced(const struct survey *survey, uint64_t end, struct plan *plan)
{
    struct instruction instruction = {.end = plan->address};
    for (; plan->size < PLAN_JUMP_SIZE; plan->size = (uint8_t)(instruction.end - plan->address)) {
        if (plan->instructions++ &&
            (instruction.flow > FLOW_BRANCH || survey_is_target(survey, instruction.end)))
            return VERDICT_ENTERED_MIDWAY;
        if (!code_decode(survey, instruction.end, &instruction) || instruction.end > end)
            return VERDICT_UNDECODABLE;
        if (!instruction.is_movable)
            return VERDICT_UNMOVABLE;
    }
    memcpy(plan->bytes, survey_bytes(survey, plan->address).next, plan->size);
    return VERDICT_SAFE;
}

static void add_part(struct inquiry *inquiry, uint64_t address)
{
    struct frame_rules rules;
    /* The procedure linkage table has one entry for all its jumps. */
    struct instruction first;
    if (inquiry->part_count == MOST_PARTS ||
        !code_decode(inquiry->survey, code_past_branch_mark(inquiry->survey, address), &first) ||
        (first.flow == FLOW_JUMP && first.distance_at) ||
        !frame_rules_find(inquiry->survey, address, &rules))
        return;
    for (unsigned i = 0; i < inquiry->part_count; i++)
        if (inquiry->parts[i] == rules.start)
            return;
    inquiry->parts[inquiry->part_count++] = rules.start;
}

static enum verdict judge_stack_use(const struct instruction *instruction, struct frame_rule rule)
{
    /* A function that aligns its stack copies the address by another register, for debuggers. */
    bool is_at_address = rule.base == DWARF_COMPUTED
                             ? instruction->base == DWARF_RBP && instruction->offset == 8
                             : instruction->base == rule.base &&
                                   (rule.base == DWARF_RSP || rule.base == DWARF_RBP) &&
                                   instruction->offset + 8 == rule.offset;
    if (is_at_address || rule.is_elsewhere || (instruction->pops && frame_rule_is_bare(rule)))
        return VERDICT_USES_RETURN_ADDRESS;
    if ((instruction->loads_stack_pointer && rule.base == DWARF_RSP) ||
        instruction->is_odd_return ||
        (instruction->flow == FLOW_RETURN && !frame_rule_is_bare(rule)))
        return VERDICT_SWITCHES_STACKS;
    return VERDICT_SAFE;
}

static enum verdict judge_flow(struct inquiry *inquiry, const struct instruction *instruction,
                               const struct frame_rules *part)
{
    bool is_own = part->start == inquiry->start;
    uint64_t label = instruction->is_lea         ? instruction->refers_to
                     : inquiry->survey->is_fixed ? instruction->constant
                                                 : 0;
    if (is_midway(inquiry->plan, instruction->target) || is_midway(inquiry->plan, label))
        return VERDICT_ENTERED_MIDWAY;
    inquiry->takes_own_label |= is_own && label > inquiry->start && label < inquiry->end;
    if (instruction->flow == FLOW_CALL)
        return is_own && code_import(inquiry->survey, *instruction).role == IMPORT_TIMES_CALLER
                   ? VERDICT_TIMED_ALREADY
                   : VERDICT_SAFE;
    if (instruction->flow != FLOW_JUMP && instruction->flow != FLOW_BRANCH)
        return VERDICT_SAFE;
    inquiry->jumps_indirectly |= is_own && !instruction->is_direct;
    if (instruction->target >= part->start && instruction->target < part->end)
        return is_own && instruction->target <= inquiry->plan->address ? VERDICT_LOOPS_TO_START
                                                                       : VERDICT_SAFE;
    struct import import = code_import(inquiry->survey, *instruction);
    if (import.role == IMPORT_USES_RETURN_ADDRESS)
        return VERDICT_USES_RETURN_ADDRESS;
    if (import.definition)
        add_part(inquiry, import.definition);
    else if (instruction->is_direct)
        add_part(inquiry, instruction->target);
    return VERDICT_SAFE;
}

static enum verdict judge_part(struct inquiry *inquiry, uint64_t start)
{
    struct frame_rules rules;
    if (!frame_rules_find(inquiry->survey, start, &rules))
        return VERDICT_NO_UNWIND_ENTRY;
    enum verdict verdict = VERDICT_SAFE;
    for (struct instruction instruction = {.end = start};
         verdict == VERDICT_SAFE && instruction.end < rules.end;) {
        if (!code_decode(inquiry->survey, instruction.end, &instruction) ||
            instruction.end > rules.end)
            return VERDICT_UNDECODABLE;
        verdict = judge_stack_use(&instruction, frame_rules_at(&rules, instruction.address));
        if (verdict == VERDICT_SAFE)
            verdict = judge_flow(inquiry, &instruction, &rules);
    }
    return rules.program.failed ? VERDICT_NO_UNWIND_ENTRY : verdict;
}

/* The instruction that has the byte at `address`, if one starts at `from`. */
static bool decode_up_to(const struct survey *survey, uint64_t from, uint64_t address,
                         struct instruction *instruction)
{
    *instruction = (struct instruction){.end = from};
    while (instruction->end <= address)
        if (!code_decode(survey, instruction->end, instruction))
            return false;
    return true;
}

/* True in doubt. A program's start-up code has no unwind entry to say where its instructions start,
 * but one does among any 15 bytes. */
static bool branches_midway(const struct inquiry *inquiry, uint64_t opcode_at)
{
    enum { RUN_UP = 48, LONGEST_INSTRUCTION = 15 };
    struct frame_rules rules;
    bool is_known = frame_rules_find(inquiry->survey, opcode_at, &rules), is_decoded = false;
    uint64_t first = is_known ? rules.start : opcode_at - RUN_UP;
    for (uint64_t step = 0; step < (is_known ? 1 : LONGEST_INSTRUCTION); step++) {
        struct instruction instruction;
        if (!decode_up_to(inquiry->survey, first + step, opcode_at, &instruction))
            continue;
        if (is_midway(inquiry->plan, instruction.target))
            return true;
        is_decoded = true;
    }
    return !is_decoded;
}

/* The survey leaves out branches of 8 bits, since most bytes that look like one are none. */
static bool is_entered_from_nearby(const struct inquiry *inquiry)
{
    for (uint64_t step = 0; step < 2 * SHORT_REACH + PLAN_MOST_DISPLACED; step++) {
        uint64_t at = inquiry->plan->address - SHORT_REACH + step;
        struct cursor cursor = survey_bytes(inquiry->survey, at);
        uint8_t code[2];
        if ((at >= inquiry->start && at < inquiry->end) || !take_raw(&cursor, code, sizeof code))
            continue;
        bool is_branch = code[0] == 0xeb || (code[0] & 0xf0) == 0x70 || (code[0] & 0xfc) == 0xe0;
        if (is_branch && is_midway(inquiry->plan, at + 2 + (uint64_t)(int8_t)code[1]) &&
            branches_midway(inquiry, at))
            return true;
    }
    return false;
}

static enum verdict judge_code(struct inquiry *inquiry)
{
    for (unsigned i = 0; i < inquiry->part_count; i++) {
        enum verdict verdict = judge_part(inquiry, inquiry->parts[i]);
        if (verdict != VERDICT_SAFE)
            return verdict;
    }
    /* Such a jump may add any offset to the label. */
    bool computes_jumps = inquiry->takes_own_label && inquiry->jumps_indirectly;
    return (computes_jumps && inquiry->plan->instructions > 1) || is_entered_from_nearby(inquiry)
               ? VERDICT_ENTERED_MIDWAY
               : VERDICT_SAFE;
}

/* The part of a function that has no frame looks like a function, but may have live data below the
 * stack pointer. */
static bool is_named_as_part(const char *name)
{
    return strstr(name, ".cold") || strstr(name, ".__part.");
}

struct survey *survey_make(const void *file, size_t size, const char **problem)
{
    struct survey *survey = survey_read(file, size, problem);
    if (!survey || allocator_trace(survey))
        return survey;
    *problem = "memory ran short";
    survey_free(survey);
    return NULL;
}

enum verdict plan_function(const struct survey *survey, uint64_t address, uint64_t size,
                           const char *name, struct plan *plan)
{
    /* A program may have its own copy of the unwinder, which ends the visits that it leaves. */
    if (has_prefix(name, "_Unwind_"))
        return VERDICT_OWN_CODE;
    if (!survey_is_code(survey, address))
        return VERDICT_NOT_CODE;
    if (is_named_as_part(name) || address == survey->entry)
        return VERDICT_NOT_CALLED;
    if (allocator_reaches(survey, address))
        return VERDICT_UNDER_ALLOCATOR;
    struct frame_rules rules;
    if (!frame_rules_find(survey, address, &rules))
        return VERDICT_NO_UNWIND_ENTRY;
    if (rules.start != address || rules.is_signal_frame || !frame_rule_is_bare(rules.rule))
        return VERDICT_NOT_CALLED;
    *plan = (struct plan){.address = code_past_branch_mark(survey, address)};
    uint64_t end = size && size < rules.end - address ? address + size : rules.end;
    if (end < plan->address + PLAN_JUMP_SIZE)
        return VERDICT_TOO_SHORT;
    enum verdict verdict = choose_displaced(survey, end, plan);
    struct inquiry inquiry = {.survey = survey,
                              .plan = plan,
                              .start = address,
                              .end = rules.end,
                              .parts = {address},
                              .part_count = 1};
    return verdict == VERDICT_SAFE ? judge_code(&inquiry) : verdict;
}
