/* The functions that a program or library names. */
#pragma once

#include "instrument/choose/binary.h"

struct symbol {
    const char *name; /* not demangled */
    uint64_t address, size;
    bool is_local;
    bool is_indirect; /* its code only returns the address of the function to call */
};

struct symbol_table {
    const char *path;
    bool is_program;
    bool is_stripped; /* it names only what it exports */
    struct binary file, debug_file;
    struct symbol *symbols; /* in the file's order */
    size_t count;
};

/* Reads .symtab, or that of a separate debug file, or else .dynsym. `path` must outlive the table.
 * Returns null, or why the file cannot be read; the table is then empty. */
const char *symbol_table_read(struct symbol_table *table, const char *path, bool is_program);
void symbol_table_free(struct symbol_table *table);

/* Whether the debug information holds this word. False if it is compressed. */
bool symbol_table_debug_mentions(const struct symbol_table *table, const char *word);
