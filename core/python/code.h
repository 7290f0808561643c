/* What a code object of Python's says about its source. */
#pragma once

#include "core/python/interpreter.h"

/* A hash of the code's file, name and lines. Its address would not do: once it is freed, other code
 * may take that. */
uint64_t python_code_hash(struct python_memory *memory, uintptr_t code);

/* The line of the instruction at this many bytes into the code. Before the first, it is the line
 * that defines the code. */
uint32_t python_code_line(struct python_memory *memory, uintptr_t code, int32_t offset);

/* Each writes UTF-8, which is cut short to fit. */
void python_code_file(struct python_memory *memory, uintptr_t code, char *text, size_t size);
void python_code_name(struct python_memory *memory, uintptr_t code, char *text, size_t size);
