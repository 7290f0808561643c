/* The inside of a survey, for the planner. */
#pragma once

#include "core/bytes.h"
#include "instrument/plan.h"

#include <elf.h>

/* What an imported function means for one that calls it or jumps to it. */
enum import_role { IMPORT_PLAIN, IMPORT_USES_RETURN_ADDRESS, IMPORT_TIMES_CALLER };

enum { MOST_SEGMENTS = 32, MOST_NOTED_IMPORTS = 64 };

struct survey {
    const uint8_t *file;
    size_t size;
    Elf64_Phdr segments[MOST_SEGMENTS]; /* the loaded ones, which all lie within the file */
    unsigned segment_count;
    uint64_t entry, frame_header, dynamic; /* each may be 0 */
    bool is_fixed;                         /* it is loaded at its own addresses */
    struct noted_import {
        uint64_t slot;
        enum import_role role;
    } imports[MOST_NOTED_IMPORTS];
    unsigned import_count;
    uint8_t *targets; /* a bit for each byte of the file */
};

/* The segment that has the address among its bytes in the file, or null. */
const Elf64_Phdr *survey_segment(const struct survey *survey, uint64_t address);

/* The bytes from an address to the end of its segment; none if it is in no segment. */
struct cursor survey_bytes(const struct survey *survey, uint64_t address);

bool survey_is_code(const struct survey *survey, uint64_t address);

/* True if a branch of 32 bits, a jump table or a pointer leads there, and now and then without. */
bool survey_is_target(const struct survey *survey, uint64_t address);

/* Of the function whose address the dynamic linker puts at `slot`. */
enum import_role survey_import(const struct survey *survey, uint64_t slot);

/* Reads `size` bytes, or zeros if there are too few. */
bool take_raw(struct cursor *cursor, void *into, size_t size);
