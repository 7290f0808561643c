/* A 64-bit ELF file, mapped for reading. Nothing in it is trusted. */
#pragma once

#include "core/phrase.h"

#include <elf.h>

/* All zero stands for none, and may be passed to anything. */
struct binary {
    const char *bytes;
    size_t size;
};

/* Returns null, or why the file cannot be read. */
const char *binary_open(const char *path, struct binary *binary);
void binary_close(struct binary *binary);

/* These give null, or an empty phrase, for what is not in the file. */
const Elf64_Phdr *binary_segments(struct binary binary, size_t *count);
const Elf64_Shdr *binary_section_named(struct binary binary, const char *name);
struct phrase binary_range(struct binary binary, uint64_t offset, uint64_t size);
struct phrase binary_contents(struct binary binary, const Elf64_Shdr *section);

/* The contents of a table of strings, which then end with a null. */
struct phrase binary_strings(struct binary binary, size_t index);
