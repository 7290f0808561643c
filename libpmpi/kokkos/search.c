/* A Kokkos inside the executable exports no symbol, but holds the names of its variables. They are
 * sought in the file, since pages that are read in place would count as the program's memory. */
#include "libpmpi/kokkos/search.h"

#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/lookup.h"
#include "libpmpi/interpose/sections.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define OLD_INITIALIZE "_ZN6Kokkos10initializeENS_13InitArgumentsE"
#define NEW_INITIALIZE "_ZN6Kokkos10initializeERKNS_22InitializationSettingsE"

enum { CHUNK = 16 << 10, MOST_FROM_EACH_END = 16 << 20 };

struct search {
    const ElfW(Phdr) * segment; /* the one with the constants */
    const char *in_memory;      /* its first byte */
    int file;                   /* -1 if the executable cannot be read */
    bool has_old, has_new, left_some_out;
};

/* Offsets are the file's. Chunks overlap by the longer name. */
static void search_range(struct search *search, uint64_t start, uint64_t end)
{
    char chunk[CHUNK + sizeof OLD_VARIABLE];
    for (uint64_t at = start; at < end && !search->has_new; at += CHUNK) {
        size_t size = end - at < sizeof chunk ? end - at : sizeof chunk;
        const char *bytes = chunk;
        if (search->file < 0 || !sections_read(search->file, at, chunk, size))
            bytes = search->in_memory + (at - search->segment->p_offset);
        search->has_old |= memmem(bytes, size, OLD_VARIABLE, strlen(OLD_VARIABLE)) != NULL;
        search->has_new |= memmem(bytes, size, NEW_VARIABLE, strlen(NEW_VARIABLE)) != NULL;
    }
}

/* A linker keeps the strings together, so they lie before or after a huge table. */
static void search_ends(struct search *search, uint64_t start, uint64_t size)
{
    if (size <= 2 * (uint64_t)MOST_FROM_EACH_END) {
        search_range(search, start, start + size);
        return;
    }
    search_range(search, start + size - MOST_FROM_EACH_END, start + size);
    search_range(search, start, start + MOST_FROM_EACH_END);
    search->left_some_out = true;
}

/* The segment also holds code for devices, unwind tables and more. False if the file does not tell
 * them apart. */
static bool search_rodata(struct search *search)
{
    ElfW(Shdr) section;
    if (!sections_find(search->file, ".rodata", &section))
        return false;
    uint64_t place = section.sh_offset - search->segment->p_offset;
    if (place >= search->segment->p_filesz || section.sh_size > search->segment->p_filesz - place)
        return false;
    search_ends(search, section.sh_offset, section.sh_size);
    return true;
}

/* /proc/self/exe is another file if the program was started through the dynamic linker. */
static int open_executable(struct loaded program, const ElfW(Phdr) * segment)
{
    int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    size_t index = (size_t)(segment - program.segments);
    ElfW(Ehdr) header;
    ElfW(Phdr) same;
    if (file < 0 ||
        (sections_read(file, 0, &header, sizeof header) &&
         sections_read(file, header.e_phoff + index * sizeof same, &same, sizeof same) &&
         memcmp(&same, segment, sizeof same) == 0))
        return file;
    close(file);
    return -1;
}

/* Linkers put the unwind tables beside the constants. */
static const ElfW(Phdr) * segment_of_constants(struct loaded program)
{
    const ElfW(Phdr) *tables = loaded_segment(program, PT_GNU_EH_FRAME);
    return tables ? loaded_segment_at(program, program.base + tables->p_vaddr) : NULL;
}

static void search_executable(struct search *search)
{
    struct loaded program = loaded_executable();
    search->segment = segment_of_constants(program);
    /* A program that cannot open a library has no Kokkos that could open a tool. */
    if (!search->segment || !imports_include(program, "dlopen"))
        return;
    search->in_memory = loaded_address(program, search->segment->p_vaddr);
    search->file = open_executable(program, search->segment);
    if (search->file < 0 || !search_rodata(search))
        search_ends(search, search->segment->p_offset, search->segment->p_filesz);
    if (search->file >= 0)
        close(search->file);
}

enum kokkos_release kokkos_search(void)
{
    if (lookup_first(NEW_INITIALIZE))
        return NEW_KOKKOS;
    if (lookup_first(OLD_INITIALIZE))
        return OLD_KOKKOS;
    struct search search = {0};
    search_executable(&search);
    if (search.has_old && !search.has_new)
        return OLD_KOKKOS;
    return search.has_new || search.left_some_out ? NEW_KOKKOS : NO_KOKKOS;
}
