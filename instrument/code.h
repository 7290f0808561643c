/* Reads the instructions of a surveyed file. */
#pragma once

#include "instrument/instruction.h"
#include "instrument/survey.h"

/* False if no instruction starts there. */
bool code_decode(const struct survey *survey, uint64_t address, struct instruction *instruction);

/* The address, or the one after the endbr64 that is there. */
uint64_t code_past_branch_mark(const struct survey *survey, uint64_t address);

/* What an instruction calls, jumps to or loads, by its slot or the procedure linkage table. */
struct import code_import(const struct survey *survey, struct instruction instruction);
