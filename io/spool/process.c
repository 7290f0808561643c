#include "io/spool/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum { FIELD_STATE = 3, FIELD_PARENT = 4, FIELD_START = 22 };

static size_t read_start(const char *path, char *text, size_t size)
{
    size_t length = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        ssize_t count;
        while ((count = read(file, text + length, size - 1 - length)) > 0)
            length += (size_t)count;
        close(file);
    }
    text[length] = '\0';
    return length;
}

size_t process_read(int pid, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return read_start(path, text, size);
}

static const char *stat_field(const char *line, int number)
{
    /* The second field is the name, in brackets. It may hold spaces and brackets itself. */
    const char *at = strrchr(line, ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

bool process_find(int pid, struct process *process)
{
    *process = (struct process){0};
    struct process_mark *mark = &process->mark;
    read_start("/proc/sys/kernel/random/boot_id", mark->boot, sizeof mark->boot);
    mark->boot[strcspn(mark->boot, "\n")] = '\0';
    struct stat space;
    if (stat("/proc/self/ns/pid", &space) == 0)
        mark->space = space.st_ino;

    char line[1024];
    if (!process_read(pid, "stat", line, sizeof line) || *stat_field(line, FIELD_STATE) == 'Z')
        return false;
    process->parent = (int)strtol(stat_field(line, FIELD_PARENT), NULL, 10);
    mark->start = strtoull(stat_field(line, FIELD_START), NULL, 10);
    return true;
}
