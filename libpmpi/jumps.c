/* Wraps longjmp, so that the patched functions which it leaves end there and then. */
#undef _FORTIFY_SOURCE /* which gives all of these one name */

#include "core/event/patched.h"
#include "libpmpi/interpose/table.h"

#include <setjmp.h>

static void note_jump(const struct __jmp_buf_tag *target)
{
#if defined(__x86_64__)
    if (!thunks.start)
        return;
    /* glibc mixes the stack pointer with a secret of the process's, and rotates it. */
    enum { STACK_POINTER = 6, ROTATION = 17 };
    uintptr_t mixed = (uintptr_t)target->__jmpbuf[STACK_POINTER], secret;
    __asm__("mov %%fs:0x30, %0" : "=r"(secret));
    patched_jump((mixed >> ROTATION | mixed << (64 - ROTATION)) ^ secret);
#else
    (void)target;
#endif
}

void __longjmp_chk(jmp_buf target, int value);

#define WRAP(name)                              \
    EXPORT void name(jmp_buf target, int value) \
    {                                           \
        note_jump(target);                      \
        NEXT(name)(target, value);              \
        __builtin_unreachable();                \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved
WRAP(longjmp)
WRAP(_longjmp)
WRAP(siglongjmp)
WRAP(__longjmp_chk)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
