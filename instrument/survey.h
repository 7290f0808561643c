/* The inside of a survey, for the planner. */
#pragma once

#include "core/bytes.h"
#include "instrument/plan.h"

#include <elf.h>

/* What an imported function means for one that calls it or jumps to it. */
enum import_role { IMPORT_PLAIN, IMPORT_USES_RETURN_ADDRESS, IMPORT_TIMES_CALLER };

/* A function whose address the dynamic linker puts at `slot`. */
struct import {
    uint64_t slot;
    uint64_t definition; /* the file's own, or 0 */
    enum import_role role;
};

enum { MOST_SEGMENTS = 32 };

struct survey {
    const uint8_t *file;
    size_t size;
    Elf64_Phdr segments[MOST_SEGMENTS]; /* the loaded ones, which all lie within the file */
    unsigned segment_count;
    uint64_t entry, frame_header, dynamic; /* each may be 0 */
    bool is_fixed;                         /* it is loaded at its own addresses */
    struct import *imports;                /* in the order of their slots */
    size_t import_count, import_capacity;
    uint8_t *targets;         /* a bit for each byte of the file */
    uint8_t *under_allocator; /* likewise, or null: see allocator.h */
};

/* The segment that has the address among its bytes in the file, or null. */
const Elf64_Phdr *survey_segment(const struct survey *survey, uint64_t address);

/* The bytes from an address to the end of its segment; none if it is in no segment. */
struct cursor survey_bytes(const struct survey *survey, uint64_t address);

bool survey_is_code(const struct survey *survey, uint64_t address);

/* True if a branch of 32 bits, a jump table or a pointer leads there, and now and then without. */
bool survey_is_target(const struct survey *survey, uint64_t address);

/* All zeros if there is none. */
struct import survey_import(const struct survey *survey, uint64_t slot);

/* Calls `visit` with each function that the file exports. */
void survey_each_export(const struct survey *survey,
                        void (*visit)(const char *name, uint64_t address, void *context),
                        void *context);

/* For sets of addresses, which have a bit for each byte of the file. */
void survey_mark(const struct survey *survey, uint8_t *bits, uint64_t address);
bool survey_is_marked(const struct survey *survey, const uint8_t *bits, uint64_t address);

/* survey_make() without `under_allocator`. */
struct survey *survey_read(const void *file, size_t size, const char **problem);

/* Reads `size` bytes, or zeros if there are too few. */
bool take_raw(struct cursor *cursor, void *into, size_t size);
