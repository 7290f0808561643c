#include "libpmpi/interpose/sections.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

static bool read_at(int file, uint64_t offset, void *bytes, size_t size)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int file, const ElfW(Ehdr) * header, size_t index, ElfW(Shdr) * section)
{
    return index < header->e_shnum &&
           read_at(file, header->e_shoff + index * sizeof *section, section, sizeof *section);
}

bool sections_find(int file, const char *name, ElfW(Shdr) * section)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) names;
    char found[32];
    size_t size = strlen(name) + 1;
    if (size > sizeof found || !read_at(file, 0, &header, sizeof header) ||
        !read_section(file, &header, header.e_shstrndx, &names))
        return false;
    for (size_t i = 0; read_section(file, &header, i, section); i++)
        if (read_at(file, names.sh_offset + section->sh_name, found, size) &&
            memcmp(found, name, size) == 0)
            return true;
    return false;
}
