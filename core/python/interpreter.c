#include "core/python/interpreter.h"

#include <string.h>

const struct interpreter *_Atomic python;

const void *python_read(struct python_memory *memory, uintptr_t address, size_t size, void *spare)
{
    if (!memory->failed && !memory->copy)
        return (const void *)address; // NOLINT(performance-no-int-to-ptr)
    if (!memory->failed && memory->copy(memory->context, spare, address, size))
        return spare;
    memory->failed = true;
    return memset(spare, 0, size);
}

uintptr_t python_object(struct python_memory *memory, uintptr_t address, uintptr_t type)
{
    enum { TAGS = 7 }; /* from 3.14, a frame keeps flags in the low bits of its references */
    uintptr_t object = python_word(memory, address) & ~(uintptr_t)TAGS;
    memory->failed |= !object;
    memory->failed |= python_word(memory, object + PYTHON_TYPE) != type;
    return object;
}
