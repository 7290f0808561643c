/* A short name for what a process runs, which tells the programs of one job apart. */
#pragma once

#include <stddef.h>

/* Writes the name of `program`, and for an interpreter that of its script too, such as "python3
 * solve.py". `words` is the command line: `length` bytes, with a null after each word. */
void executable_name(const char *program, const char *words, size_t length, char *name,
                     size_t size);
