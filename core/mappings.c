#include "core/mappings.h"

#include "core/kernel_counts.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct lines {
    int descriptor;
    size_t next, end;
    char text[2 * PATH_MAX];
};

/* stdio would allocate. */
static char *next_line(struct lines *lines)
{
    for (;;) {
        char *line = lines->text + lines->next;
        char *end = memchr(line, '\n', lines->end - lines->next);
        if (end) {
            *end = '\0';
            lines->next = (size_t)(end + 1 - lines->text);
            return line;
        }
        lines->end -= lines->next;
        lines->next = 0;
        memmove(lines->text, line, lines->end);
        ssize_t count =
            read(lines->descriptor, lines->text + lines->end, sizeof lines->text - lines->end);
        if (count <= 0)
            return NULL;
        kernel_note_own_read((uint64_t)count);
        lines->end += (size_t)count;
    }
}

/* A line reads "start-end rwxp offset device inode path". Returns whether it is code. */
static bool read_line(char *line, struct mapping *mapping)
{
    static const char deleted[] = " (deleted)";
    enum { EXECUTE = 3, OFFSET = 5 };
    mapping->start = strtoul(line, &line, 16);
    mapping->end = strtoul(line + 1, &line, 16);
    bool is_code = line[EXECUTE] == 'x';
    bool is_first_page = strtoul(line + OFFSET, &line, 16) == 0;
    char *path = line + strcspn(line, "/[");
    size_t length = strnlen(path, PATH_MAX - 1);
    mapping->deleted =
        length > strlen(deleted) && strcmp(path + length - strlen(deleted), deleted) == 0;
    if (mapping->deleted)
        length -= strlen(deleted);
    path[length] = '\0';
    if (length == 0)
        return false;
    /* Several segments of a small library can share its first page. */
    if (strcmp(path, mapping->path) != 0) {
        mapping->file_start = is_first_page ? mapping->start : 0;
        memcpy(mapping->path, path, length + 1);
    }
    return is_code;
}

bool mappings_find(uintptr_t address, struct mapping *mapping)
{
    static struct lines lines;
    lines.descriptor = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    lines.next = lines.end = 0;
    mapping->end = 0;
    *mapping->path = '\0';
    bool is_code = false;
    for (char *line; mapping->end <= address && (line = next_line(&lines));)
        is_code = read_line(line, mapping);
    if (lines.descriptor >= 0)
        close(lines.descriptor);
    if (mapping->start <= address && address < mapping->end)
        return is_code;
    mapping->start = mapping->end = 0;
    return false;
}
