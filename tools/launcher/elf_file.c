#include "tools/launcher/elf_file.h"

#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef ElfW(Ehdr) file_header;
typedef ElfW(Phdr) segment_header;
typedef ElfW(Dyn) dynamic_entry;

/* These are far above what a linker writes. */
enum { MOST_SEGMENTS = 128, MOST_ENTRIES = 2048, MOST_NOTE_BYTES = 16384 };

struct elf_file {
    int descriptor;
    size_t count;
    segment_header segments[MOST_SEGMENTS];
};

static size_t read_at(const struct elf_file *file, void *bytes, size_t size, uint64_t offset)
{
    ssize_t length = pread(file->descriptor, bytes, size, (off_t)offset);
    return length < 0 ? 0 : (size_t)length;
}

static void read_string(const struct elf_file *file, char *text, size_t size, uint64_t offset)
{
    text[read_at(file, text, size - 1, offset)] = '\0';
}

static bool read_segments(struct elf_file *file)
{
    file_header header;
    if (read_at(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        (header.e_type != ET_EXEC && header.e_type != ET_DYN) ||
        header.e_ident[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32) ||
        header.e_phentsize != sizeof(segment_header) || header.e_phnum > MOST_SEGMENTS)
        return false;
    file->count = header.e_phnum;
    size_t size = file->count * sizeof(segment_header);
    return read_at(file, file->segments, size, header.e_phoff) == size;
}

/* Where a loaded address is in the file; 0 if nowhere. */
static uint64_t offset_of(const struct elf_file *file, uint64_t address)
{
    for (size_t i = 0; i < file->count; i++) {
        const segment_header *segment = &file->segments[i];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return address - segment->p_vaddr + segment->p_offset;
    }
    return 0;
}

static void read_dynamic(const struct elf_file *file, uint64_t offset, struct elf_links *links,
                         void (*needs)(const char *library, void *context), void *context)
{
    dynamic_entry entries[MOST_ENTRIES];
    size_t available = read_at(file, entries, sizeof entries, offset) / sizeof entries[0];
    size_t count = 0;
    uint64_t strings = 0;
    for (; count < available && entries[count].d_tag != DT_NULL; count++) {
        if (entries[count].d_tag == DT_STRTAB)
            strings = offset_of(file, entries[count].d_un.d_ptr);
        if (entries[count].d_tag == DT_SONAME)
            links->has_soname = true;
    }
    for (size_t i = 0; needs && strings && i < count; i++)
        if (entries[i].d_tag == DT_NEEDED) {
            char library[PATH_MAX];
            read_string(file, library, sizeof library, strings + entries[i].d_un.d_val);
            needs(library, context);
        }
}

static void read_notes(const struct elf_file *file, const segment_header *segment,
                       struct elf_links *links)
{
    char notes[MOST_NOTE_BYTES];
    size_t size = segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes;
    const char *text = build_note_find(notes, read_at(file, notes, size, segment->p_offset));
    if (text)
        snprintf(links->built_for, sizeof links->built_for, "%s", text);
}

bool elf_read_links(const char *path, struct elf_links *links,
                    void (*needs)(const char *library, void *context), void *context)
{
    *links = (struct elf_links){0};
    struct elf_file file = {.descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (file.descriptor < 0)
        return false;
    bool valid = read_segments(&file);
    for (size_t i = 0; valid && i < file.count; i++) {
        const segment_header *segment = &file.segments[i];
        if (segment->p_type == PT_INTERP) {
            read_string(&file, links->interpreter, sizeof links->interpreter, segment->p_offset);
            valid = links->interpreter[0];
        } else if (segment->p_type == PT_DYNAMIC) {
            read_dynamic(&file, segment->p_offset, links, needs, context);
        } else if (segment->p_type == PT_NOTE) {
            read_notes(&file, segment, links);
        }
    }
    close(file.descriptor);
    return valid;
}
