/* Reads how an ELF file of this machine's word size is linked. Trusts nothing in the file. */
#pragma once

#include "core/build_note.h"

#include <limits.h>
#include <stdbool.h>

struct elf_links {
    char interpreter[PATH_MAX];      /* empty: it has none */
    bool has_soname;                 /* it is a shared library, such as the dynamic linker itself */
    char built_for[BUILD_NOTE_SIZE]; /* empty unless it holds the profiler */
};

/* Calls `needs`, if given, for each library that the file names. False if it is not such a file. */
bool elf_read_links(const char *path, struct elf_links *links,
                    void (*needs)(const char *library, void *context), void *context);
