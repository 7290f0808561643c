#include "libpmpi/instrument/vfork.h"

#include "core/event/patched.h"
#include "core/shadow_stack.h"
#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/symbols.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/types.h>

#if defined(__x86_64__)
pid_t vfork_start(void) __attribute__((visibility("hidden")));
pid_t vfork_finish(long result, uintptr_t stack_pointer);

_Static_assert(SYS_vfork == 58, "the number below");

/* The child overwrites the stack, so only a register can keep the return address, and only across
 * the bare system call. */
__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".globl vfork_start\n"
        ".hidden vfork_start\n"
        ".type vfork_start, @function\n"
        "vfork_start:\n"
        ".cfi_startproc\n"
        "endbr64\n"
        "pop %rdi\n"
        ".cfi_def_cfa_offset 0\n"
        ".cfi_register %rip, %rdi\n"
        "mov $58, %eax\n"
        "syscall\n"
        "mov %rsp, %rsi\n"
        "push %rdi\n"
        ".cfi_def_cfa_offset 8\n"
        ".cfi_offset %rip, -8\n"
        "mov %rax, %rdi\n"
        "jmp vfork_finish\n"
        ".cfi_endproc\n"
        ".size vfork_start, . - vfork_start\n"
        ".popsection\n");

__attribute__((used)) pid_t vfork_finish(long result, uintptr_t stack_pointer)
{
    if (result > 0)
        patched_jump(stack_pointer);
    if (result >= 0)
        return (pid_t)result;
    errno = (int)-result;
    return -1;
}

/* The C library's own would also repair a shadow stack. */
static bool redirect_if_vfork(struct imported import, void *module)
{
    if (strcmp(import.name, "vfork") == 0 && !shadow_stack_is_on() &&
        symbols_first_definer("vfork").base == symbols_first_definer("gnu_get_libc_version").base)
        imports_redirect(*(struct loaded *)module, import, (uintptr_t)vfork_start);
    return false;
}

void vfork_redirect(struct loaded module)
{
    if (module.path && imports_may_start_with(module, "vfork"))
        imports_find(module, redirect_if_vfork, &module);
}
#else
void vfork_redirect(struct loaded module)
{
    (void)module;
}
#endif
