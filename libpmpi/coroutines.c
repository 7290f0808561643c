/* Wraps makecontext, to tell a coroutine on a local array from the thread's stack around it. */
#include "core/thread_stack.h"
#include "libpmpi/interpose/table.h"

#include <ucontext.h>

any_function *coroutines_note(const ucontext_t *context);

__attribute__((used)) any_function *coroutines_note(const ucontext_t *context)
{
    thread_stack_note_coroutine(context->uc_stack.ss_sp);
    return (any_function *)NEXT(makecontext);
}

/* C cannot pass on any number of arguments. */
#if defined(__x86_64__)
#define SAVE(name) "push %" #name "\n.cfi_adjust_cfa_offset 8\n"
#define RESTORE(name) "pop %" #name "\n.cfi_adjust_cfa_offset -8\n"
// clang-format off
#define NOTE_AND_JUMP                                                                        \
    "endbr64\n"                                                                              \
    SAVE(rdi) SAVE(rsi) SAVE(rdx) SAVE(rcx) SAVE(r8) SAVE(r9) SAVE(rax)                      \
    "call coroutines_note\n"                                                                 \
    "mov %rax, %r11\n"                                                                       \
    RESTORE(rax) RESTORE(r9) RESTORE(r8) RESTORE(rcx) RESTORE(rdx) RESTORE(rsi) RESTORE(rdi) \
    "jmp *%r11\n"
// clang-format on
#elif defined(__aarch64__)
#define NOTE_AND_JUMP            \
    "hint 34\n" /* bti c */      \
    "stp x29, x30, [sp, -80]!\n" \
    ".cfi_def_cfa_offset 80\n"   \
    ".cfi_offset x30, -72\n"     \
    "stp x0, x1, [sp, 16]\n"     \
    "stp x2, x3, [sp, 32]\n"     \
    "stp x4, x5, [sp, 48]\n"     \
    "stp x6, x7, [sp, 64]\n"     \
    "bl coroutines_note\n"       \
    "mov x16, x0\n"              \
    "ldp x0, x1, [sp, 16]\n"     \
    "ldp x2, x3, [sp, 32]\n"     \
    "ldp x4, x5, [sp, 48]\n"     \
    "ldp x6, x7, [sp, 64]\n"     \
    "ldp x29, x30, [sp], 80\n"   \
    ".cfi_def_cfa_offset 0\n"    \
    ".cfi_restore x30\n"         \
    "br x16\n"
#endif

#ifdef NOTE_AND_JUMP
__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".globl makecontext\n"
        ".type makecontext, %function\n"
        "makecontext:\n"
        ".cfi_startproc\n" NOTE_AND_JUMP ".cfi_endproc\n"
        ".size makecontext, . - makecontext\n"
        ".popsection\n");
#endif
