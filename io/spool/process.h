/* What /proc says of the processes on this host. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Tells a process from others that had, or elsewhere have, the same number. */
struct process_mark {
    char boot[40];  /* the kernel's id for this boot */
    uint64_t space; /* the namespace that gave the number */
    uint64_t start; /* clock ticks from boot to its start */
};

struct process {
    int parent;
    struct process_mark mark; /* as if it were in the caller's namespace */
};

/* False if there is no such process, or it has ended. The boot and the namespace are always set. */
bool process_find(int pid, struct process *process);

/* Reads the start of /proc/PID/NAME, ends it with a null, and returns its length; 0 on failure. */
size_t process_read(int pid, const char *name, char *text, size_t size);
