#include "core/sample/stubs.h"

#include "core/thunks.h"

#include <string.h>

static bool copy_stub(struct pages *pages, uintptr_t address, struct stub *stub)
{
    return thunks.entry && memory_copy(pages, address - address % STUB_SIZE, stub, sizeof *stub) &&
           stub->entry == thunks.entry;
}

bool stubs_are_interrupted(struct pages *pages, const ucontext_t *context)
{
#if defined(__x86_64__)
    struct stub stub;
    return copy_stub(pages, (uintptr_t)context->uc_mcontext.gregs[REG_RIP], &stub);
#else
    (void)pages, (void)context;
    return false;
#endif
}

bool stubs_copy_unpatched(struct pages *pages, uintptr_t function, uint8_t *code, size_t size)
{
    enum { JUMP = 0xe9, JUMP_SIZE = 5, BRANCH_MARK_SIZE = 4 };
    if (!memory_copy(pages, function, code, size))
        return false;
    size_t at = code[0] == JUMP ? 0 : BRANCH_MARK_SIZE;
    int32_t distance;
    memcpy(&distance, code + at + 1, sizeof distance);
    struct stub stub;
    if (code[at] == JUMP &&
        copy_stub(pages, function + at + JUMP_SIZE + (uintptr_t)distance, &stub) &&
        stub.function == function)
        memcpy(code + at, stub.covered, JUMP_SIZE);
    return true;
}
