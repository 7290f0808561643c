/* Reads the sections of an ELF file, which no loaded module shows. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* The first section of this name, which has at most 31 letters. May change errno. */
bool sections_find(int file, const char *name, ElfW(Shdr) * section);

/* Whether the file's full table of symbols defines this name, of at most 31 letters. Local symbols
 * do not count. May change errno. */
bool sections_define(int file, const char *name);
