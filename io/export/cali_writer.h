/* The records of a .cali file. Caliper's Python reader takes only UTF-8, so text is made safe. */
#pragma once

#include "io/cali/format.h"

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

/* In place of a parent. No node hangs from the built-in one with this id. */
enum { CALI_ROOT = 0 };

struct cali_writer {
    FILE *out;
    uint64_t next_id;
    uint64_t notes[NOTE_COUNT];          /* the attributes, once they are defined */
    GHashTable *names;                   /* of the attributes so far */
    GString *references, *keys, *values; /* of the record at hand */
};

void cali_writer_open(struct cali_writer *writer, FILE *out);
void cali_writer_close(struct cali_writer *writer);

/* Each of these writes a node, and returns its id. An attribute's `parent` leads to its type,
 * and its name gains a number if another has it. */
uint64_t cali_put_node(struct cali_writer *writer, uint64_t parent, uint64_t attribute,
                       const char *data);
uint64_t cali_put_attribute(struct cali_writer *writer, uint64_t parent, const char *name,
                            unsigned properties);
uint64_t cali_put_note(struct cali_writer *writer, uint64_t parent, enum cali_note note,
                       const char *data);
uint64_t cali_put_number(struct cali_writer *writer, uint64_t parent, enum cali_note note,
                         uint64_t number);

/* These make up a record. A value is a number. */
void cali_add_reference(struct cali_writer *writer, uint64_t node);
void cali_add_value(struct cali_writer *writer, uint64_t attribute, const char *value);
void cali_end_record(struct cali_writer *writer, const char *kind);

/* `text` as safe text, with " (2)" or a higher number if `seen` has it already. `seen` keeps and
 * owns the result; it is a table of strings that frees its keys. */
const char *cali_unique(GHashTable *seen, const char *text);
