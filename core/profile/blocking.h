/* What a system call waits for. It is the `number` of a node of kind NODE_SYSTEM_CALL, and of
 * the line that made it. */
#pragma once

#include <stdint.h>

/* Files store the numbers: add at the end. */
enum block_cause {
    BLOCK_OTHER,
    BLOCK_FILE,
    BLOCK_PIPE,
    BLOCK_SOCKET,
    BLOCK_TERMINAL,
    BLOCK_DEVICE,
    BLOCK_SLEEP,
    BLOCK_LOCK, /* or another thread */
    BLOCK_FILE_LOCK,
    BLOCK_CHILD,
    BLOCK_POLL, /* any of several descriptors, or a timeout */
    BLOCK_PAGE, /* a page fault, which is no call: of a mapped file, or of swap */
    BLOCK_CAUSES,
};

static inline enum block_cause block_cause_of(uint64_t number)
{
    return number < BLOCK_CAUSES ? (enum block_cause)number : BLOCK_OTHER;
}

static inline const char *block_cause_word(uint64_t number)
{
    static const char *const words[BLOCK_CAUSES] = {"other",     "file",   "pipe",  "socket",
                                                    "terminal",  "device", "sleep", "lock",
                                                    "file_lock", "child",  "poll",  "page"};
    return words[block_cause_of(number)];
}
