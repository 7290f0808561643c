/* The executable and the libraries that were loaded with it, which can never be unloaded. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether `address` is in their code or read-only data, as a string literal is. Safe in a signal
 * handler. */
bool permanent_contains(uintptr_t address);
