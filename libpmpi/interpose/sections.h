/* Reads the sections of an ELF file, which no loaded module shows. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* False unless all `size` bytes are there. May change errno. */
bool sections_read(int file, uint64_t offset, void *bytes, size_t size);

/* The first section of this name, which has at most 31 letters. May change errno. */
bool sections_find(int file, const char *name, ElfW(Shdr) * section);

/* Gives `test` each symbol of a table from the number `first` on, until it returns true. Returns
 * whether it did. May change errno. */
bool sections_find_symbol(int file, const ElfW(Shdr) * table, uint64_t first,
                          bool (*test)(const ElfW(Sym) * symbol, void *context), void *context);

/* Whether the file's full table of symbols defines this name, of at most 31 letters. Local symbols
 * do not count. May change errno. */
bool sections_define(int file, const char *name);
