/* Decides whether a function of an x86-64 ELF file can be shown safe to patch, and moves the
 * instructions that a patch displaces.
 *
 * All of it is pure: it reads the file's bytes and nothing else, and trusts none of them. So a
 * listing and a run come to the same verdicts. Addresses are the file's own, as in its symbols. */
#pragma once

#include "instrument/verdict.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What is known of a whole file: its segments, its unwind entries, and where its code may jump. */
struct survey;

/* Takes time linear in the size of the loaded segments. `file` is the whole program or library,
 * not a file of debug information, and must outlive the survey. Returns NULL if that is no x86-64
 * program or library, or if memory ran out; `*problem` then says so, to follow "because". */
struct survey *survey_make(const void *file, size_t size, const char **problem);
void survey_free(struct survey *survey);

enum { PLAN_JUMP_SIZE = 5, PLAN_MOST_DISPLACED = 19, PLAN_MOST_MOVED = 64 };

struct plan {
    uint64_t address; /* where the jump goes: the function's start, or just past its endbr64 */
    uint8_t size;     /* of the whole instructions that the jump displaces */
    uint8_t bytes[PLAN_MOST_DISPLACED];
    uint8_t instructions;
};

/* `size` and `name` are the symbol's, the name not demangled. A size of 0 means unknown. Fills
 * `plan` if the verdict is VERDICT_SAFE. */
enum verdict plan_function(const struct survey *survey, uint64_t address, uint64_t size,
                           const char *name, struct plan *plan);

/* Writes code that does at the address `to` what the displaced instructions did at `from`, and then
 * goes on in the function. Returns its size, or 0 if something it refers to is out of reach. */
size_t plan_move(const struct plan *plan, uint64_t from, uint64_t to,
                 uint8_t code[PLAN_MOST_MOVED]);
