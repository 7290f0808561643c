#include "instrument/choose/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char not_elf[] = "it is no program or library for x86-64";

static const Elf64_Ehdr *header_of(struct binary binary)
{
    static const Elf64_Ehdr none;
    return binary.bytes ? (const void *)binary.bytes : &none;
}

static const char *map_file(int descriptor, struct binary *binary)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return strerror(errno);
    if (!S_ISREG(facts.st_mode) || (size_t)facts.st_size < sizeof(Elf64_Ehdr))
        return not_elf;
    void *bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return strerror(errno);
    *binary = (struct binary){bytes, (size_t)facts.st_size};
    return NULL;
}

const char *binary_open(const char *path, struct binary *binary)
{
    *binary = (struct binary){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return strerror(errno);
    const char *problem = map_file(descriptor, binary);
    close(descriptor);
    const Elf64_Ehdr *header = header_of(*binary);
    if (problem ||
        (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64 &&
         header->e_machine == EM_X86_64 && (header->e_type == ET_EXEC || header->e_type == ET_DYN)))
        return problem;
    binary_close(binary);
    return not_elf;
}

void binary_close(struct binary *binary)
{
    if (binary->bytes)
        munmap((void *)binary->bytes, binary->size);
    *binary = (struct binary){0};
}

struct phrase binary_range(struct binary binary, uint64_t offset, uint64_t size)
{
    if (!size || offset > binary.size || size > binary.size - offset)
        return (struct phrase){0};
    return (struct phrase){binary.bytes + offset, size};
}

static const void *table_at(struct binary binary, uint64_t offset, uint64_t size)
{
    return offset % sizeof(uint64_t) ? NULL : binary_range(binary, offset, size).start;
}

const Elf64_Phdr *binary_segments(struct binary binary, size_t *count)
{
    const Elf64_Ehdr *header = header_of(binary);
    const Elf64_Phdr *segments =
        table_at(binary, header->e_phoff, header->e_phnum * sizeof *segments);
    *count = segments ? header->e_phnum : 0;
    return segments;
}

static const Elf64_Shdr *section_at(struct binary binary, size_t index)
{
    const Elf64_Ehdr *header = header_of(binary);
    const Elf64_Shdr *sections =
        table_at(binary, header->e_shoff, header->e_shnum * sizeof *sections);
    return sections && index < header->e_shnum ? &sections[index] : NULL;
}

struct phrase binary_contents(struct binary binary, const Elf64_Shdr *section)
{
    if (!section || section->sh_type == SHT_NOBITS || section->sh_flags & SHF_COMPRESSED)
        return (struct phrase){0};
    return binary_range(binary, section->sh_offset, section->sh_size);
}

struct phrase binary_strings(struct binary binary, size_t index)
{
    struct phrase strings = binary_contents(binary, section_at(binary, index));
    return strings.length && !strings.start[strings.length - 1] ? strings : (struct phrase){0};
}

const Elf64_Shdr *binary_section_named(struct binary binary, const char *name)
{
    struct phrase names = binary_strings(binary, header_of(binary)->e_shstrndx);
    const Elf64_Shdr *section;
    for (size_t i = 0; (section = section_at(binary, i)); i++)
        if (section->sh_name < names.length && strcmp(names.start + section->sh_name, name) == 0)
            break;
    return section;
}
