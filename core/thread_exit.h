/* Has a function called when a thread exits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* It is static, and starts with `call` alone. */
struct thread_exit {
    void (*call)(void *value);
    _Atomic uint64_t key; /* plus one; 0 until the first use */
};

/* `call` gets the calling thread's latest `value` as that thread exits, unless it is null. False if
 * the process has no key or no memory for that. Keeps errno. */
bool thread_exit_arrange(struct thread_exit *hook, void *value);
