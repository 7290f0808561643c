/* The records of a .cali file, parsed and checked, but not yet understood. */
#pragma once

#include "core/profile/profile.h"
#include "io/cali/format.h"

#include <glib.h>

/* What a node or its ancestors, or a record, state. Each may be null. */
struct cali_notes {
    const char *of[NOTE_COUNT];
};

/* Attributes of one name are one, as in Caliper. */
struct cali_attribute {
    const char *name;
    uint32_t node;       /* the first that defines it */
    enum cali_note note; /* or NOTE_COUNT */
    unsigned properties;
    bool is_number, is_real;
    size_t value_count; /* in the records */
    long double total;  /* of those values */
    bool has_fractions; /* some value is not whole */
    size_t bad_line;    /* the first with a value that is negative or not finite; or 0 */
    size_t vast_line;   /* the first with one that is too large for any sum; or 0 */
};

struct cali_node {
    uint32_t attribute, parent; /* the parent may be NONE */
    uint32_t defines;           /* an attribute, or NONE */
    uint32_t step;              /* the innermost step of a path, from here up; or NONE */
    size_t line;
    const char *data;
    bool is_global;
    struct cali_notes notes;
};

struct cali_value {
    long double number;
    uint32_t attribute;
};

struct cali_record {
    size_t line;
    int32_t rank;                    /* or -1 */
    uint32_t first_step, step_count; /* in `steps`: the end of each piece of its path */
    uint32_t first_value, value_count;
    uint32_t context;        /* a node with the notes on its rank, or NONE */
    uint32_t ranks_present;  /* or NONE */
    const char *device_work; /* the kernel or activity, or null */
    uint32_t node;           /* for the caller */
};

struct cali_global {
    uint32_t attribute;
    const char *data;
};

struct cali_file {
    const char *path;
    size_t size;
    GArray *attributes, *nodes, *records, *values, *globals; /* of their structs */
    GArray *steps;                                           /* of uint32_t: nodes */
    size_t other_channels; /* records that were left out, since they repeat the profile's time */
    bool is_joined;        /* some id is defined twice, as when files are put end to end */
    bool has_globals;
};

#define CALI_AT(file, array, type, index) (&g_array_index((file)->array, struct type, index))

/* Takes `text` apart in place, and refers to it. It has a null after its `size` bytes. Linear in
 * that size. Clear `file` after a failure too. */
enum status cali_parse(struct cali_file *file, const char *path, char *text, size_t size);
void cali_file_clear(struct cali_file *file);

/* Where the first record of `text` starts. */
const char *cali_skip_preamble(const char *text);

/* Fails with the file's name and the line. */
enum status cali_refuse(const struct cali_file *file, size_t line, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Reads a whole number of at most `most`. `text` may be null, which is no number. */
bool cali_whole_number(const char *text, uint64_t most, uint64_t *number);
