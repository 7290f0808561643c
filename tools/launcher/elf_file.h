/* Reads how an ELF file of this machine's word size is linked. Trusts nothing in the file. */
#pragma once

#include <limits.h>
#include <stdbool.h>

struct elf_links {
    char interpreter[PATH_MAX]; /* empty: it has none */
    bool has_soname;            /* it is a shared library, such as the dynamic linker itself */
};

/* Calls `needs` for each library that the file names. False if it is not such a file. */
bool elf_read_links(const char *path, struct elf_links *links,
                    void (*needs)(const char *library, void *context), void *context);
