#include "libpmpi/interpose/sections.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { NAME_SIZE = 32, CHUNK = 16 << 10 };

bool sections_read(int file, uint64_t offset, void *bytes, size_t size)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int file, const ElfW(Ehdr) * header, size_t index, ElfW(Shdr) * section)
{
    return index < header->e_shnum &&
           sections_read(file, header->e_shoff + index * sizeof *section, section, sizeof *section);
}

bool sections_find(int file, const char *name, ElfW(Shdr) * section)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) names;
    char found[NAME_SIZE];
    size_t size = strlen(name) + 1;
    if (size > sizeof found || !sections_read(file, 0, &header, sizeof header) ||
        !read_section(file, &header, header.e_shstrndx, &names))
        return false;
    for (size_t i = 0; read_section(file, &header, i, section); i++)
        if (sections_read(file, names.sh_offset + section->sh_name, found, size) &&
            memcmp(found, name, size) == 0)
            return true;
    return false;
}

bool sections_find_symbol(int file, const ElfW(Shdr) * table, uint64_t first,
                          bool (*test)(const ElfW(Sym) * symbol, void *context), void *context)
{
    ElfW(Sym) symbols[CHUNK / sizeof(ElfW(Sym))];
    for (uint64_t at = first * sizeof *symbols; at < table->sh_size; at += sizeof symbols) {
        size_t size = table->sh_size - at < sizeof symbols ? table->sh_size - at : sizeof symbols;
        if (!sections_read(file, table->sh_offset + at, symbols, size))
            return false;
        for (size_t i = 0; i < size / sizeof *symbols; i++)
            if (test(&symbols[i], context))
                return true;
    }
    return false;
}

static bool defines_name_at(const ElfW(Sym) * symbol, void *offset)
{
    return symbol->st_name == *(uint64_t *)offset && symbol->st_shndx != SHN_UNDEF;
}

static bool has_symbol_named_at(int file, const ElfW(Shdr) * table, uint64_t offset)
{
    return sections_find_symbol(file, table, table->sh_info, defines_name_at, &offset);
}

/* The name is sought first, since most files lack it. Chunks overlap by its length. */
bool sections_define(int file, const char *name)
{
    ElfW(Shdr) table, names;
    char chunk[CHUNK + NAME_SIZE];
    size_t length = strlen(name) + 1;
    if (!sections_find(file, ".symtab", &table) || !sections_find(file, ".strtab", &names))
        return false;
    for (uint64_t at = 0; at < names.sh_size; at += CHUNK) {
        size_t size = names.sh_size - at < sizeof chunk ? names.sh_size - at : sizeof chunk;
        if (!sections_read(file, names.sh_offset + at, chunk, size))
            return false;
        for (const char *found = chunk;
             (found = memmem(found, size - (size_t)(found - chunk), name, length)); found++)
            if (has_symbol_named_at(file, &table, at + (uint64_t)(found - chunk)))
                return true;
    }
    return false;
}
