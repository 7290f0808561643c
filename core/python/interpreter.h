/* The Python in this process, and how its memory is read. Nothing here takes the GIL, which can
 * take many milliseconds to get, and all but python_attach() is safe in a signal handler. */
#pragma once

#include "core/python/layouts.h"

#include <stdbool.h>
#include <stddef.h>

struct code_range {
    uintptr_t start, end;
};

struct interpreter {
    const struct python_layout *layout;
    struct code_range module;    /* the executable or library that holds it */
    struct code_range evaluator; /* its function that runs bytecode */
    uintptr_t code_type, text_type, bytes_type;

    /* Functions of Python's that only load a word. */
    void *(*this_thread)(void);
    void *(*main_interpreter)(void);
    void *(*first_thread)(void *interpreter);
    int (*is_finalizing)(void);
};

/* Null unless the process has a Python whose frames can be read. */
extern const struct interpreter *_Atomic python;

/* The interpreter must stay loaded, and `found` valid. */
static inline void python_attach(const struct interpreter *found)
{
    python = found;
}

static inline bool code_range_holds(struct code_range range, uintptr_t address)
{
    return address - range.start < range.end - range.start;
}

/* A thread's own frames stand still while it is in an MPI call. At any other moment they may be
 * half made, so a pointer in them can lead anywhere. */
struct python_memory {
    /* Copies the bytes, or returns false. Null if they can be read where they are. */
    bool (*copy)(void *context, void *to, uintptr_t from, size_t size);
    void *context;
    bool failed; /* something could not be read, or was not what it should be */
};

/* The bytes at `address`, or a copy of them in `spare`. After a failure they are zeros. */
const void *python_read(struct python_memory *memory, uintptr_t address, size_t size, void *spare);

static inline uintptr_t python_word(struct python_memory *memory, uintptr_t address)
{
    uintptr_t spare;
    return *(const uintptr_t *)python_read(memory, address, sizeof spare, &spare);
}

static inline int32_t python_int(struct python_memory *memory, uintptr_t address)
{
    int32_t spare;
    return *(const int32_t *)python_read(memory, address, sizeof spare, &spare);
}

static inline uint8_t python_byte(struct python_memory *memory, uintptr_t address)
{
    uint8_t spare;
    return *(const uint8_t *)python_read(memory, address, sizeof spare, &spare);
}

/* The object that the word at `address` points to. It is a failure if that has another type. */
uintptr_t python_object(struct python_memory *memory, uintptr_t address, uintptr_t type);
