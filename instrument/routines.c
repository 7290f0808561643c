/* A stub jumps to routines_enter. That takes the return address off the stack and goes to its
 * thunk, which calls the moved instructions. So arguments stay in place, and calls and returns in
 * pairs. Afterwards the thunk puts the address back, and routines_leave returns by it.
 *
 * Every register is kept, since a compiler may know which ones a function leaves alone. Words that
 * pass from one step to the next lie in the red zone, which signals spare. */
#include "instrument/routines.h"

#include <cpuid.h>
#include <stddef.h>
#include <unwind.h>

#define FOR_ASSEMBLY __attribute__((used))

FOR_ASSEMBLY struct patched_host routines_host;
FOR_ASSEMBLY uintptr_t routines_returns[THUNK_COUNT];

/* The parts of the processor's state that the slow paths may change, and the room that they take:
 * x87, SSE, AVX and AVX-512. The parts are 0 without XSAVE. */
FOR_ASSEMBLY uint64_t routines_state_parts, routines_state_size;

extern const char routines_thunks[];

_Static_assert(offsetof(struct patched_host, enter_quickly) == 0 &&
                   offsetof(struct patched_host, enter_slowly) == 8 &&
                   offsetof(struct patched_host, leave_quickly) == 16 &&
                   offsetof(struct patched_host, leave_slowly) == 24 &&
                   offsetof(struct stub, moved) - offsetof(struct stub, function) == 16 &&
                   PATCHED_JUMP == 0 && PATCHED_ASK_SLOWLY == 1 && THUNK_COUNT == 65536 &&
                   THUNK_SIZE == 16 && THUNK_RETURN == 4,
               "the assembly has these numbers");

/* The unwinder calls this for a thunk's second frame, as it would a language's routine. */
FOR_ASSEMBLY _Unwind_Reason_Code routines_personality(int version, _Unwind_Action actions)
{
    (void)version;
    if (actions & _UA_CLEANUP_PHASE)
        routines_host.unwind();
    return _URC_CONTINUE_UNWIND;
}

// clang-format off
#define BEGIN(name)                                                          \
    ".p2align 6\n.globl " #name "\n.hidden " #name "\n.type " #name ", @function\n" \
    #name ":\n.cfi_startproc\n"
#define END(name) ".cfi_endproc\n.size " #name ", . - " #name "\n"

#define PUSH(name) "push %" #name "\n.cfi_adjust_cfa_offset 8\n"
#define POP(name) "pop %" #name "\n.cfi_adjust_cfa_offset -8\n"
#define SAVE_72_BYTES \
    PUSH(rax) PUSH(rcx) PUSH(rdx) PUSH(rsi) PUSH(rdi) PUSH(r8) PUSH(r9) PUSH(r10) PUSH(r11)
#define RESTORE_72_BYTES \
    POP(r11) POP(r10) POP(r9) POP(r8) POP(rdi) POP(rsi) POP(rdx) POP(rcx) POP(rax)

/* The host's arguments: the function, and the place of its return address. */
#define DESCRIBE_ENTRY      \
    "mov 72(%rsp), %rdi\n"  \
    "mov -16(%rdi), %rdi\n" \
    "lea 80(%rsp), %rsi\n"

__asm__(".pushsection .text\n"
        BEGIN(routines_enter)
        ".cfi_def_cfa_offset 16\n"
        SAVE_72_BYTES
        DESCRIBE_ENTRY
        "call *routines_host(%rip)\n"
        "cmp $1, %rax\n"
        "jbe 2f\n"
        "1: mov %rax, -8(%rsp)\n"
        ".cfi_remember_state\n"
        RESTORE_72_BYTES
        "add $16, %rsp\n"
        ".cfi_def_cfa_offset 0\n"
        "jmp *-96(%rsp)\n"
        ".cfi_restore_state\n"
        "2: jb 3f\n"
        DESCRIBE_ENTRY
        "mov routines_host+8(%rip), %r11\n"
        "call routines_call_slowly\n"
        "test %rax, %rax\n"
        "jnz 1b\n"
        "3:\n"
        RESTORE_72_BYTES
        "add $8, %rsp\n"
        ".cfi_def_cfa_offset 8\n"
        "jmp *-8(%rsp)\n"
        END(routines_enter)
        ".popsection\n");

/* Calls r11 on an aligned stack, with the x87's registers empty and no trap of floating point, and
 * puts all that back. XRSTOR refuses a header with anything but zeros past what XSAVE writes. */
__asm__(".pushsection .text\n"
        BEGIN(routines_call_slowly)
        PUSH(rbp)
        ".cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "pushq $0x1f80\n"
        "sub routines_state_size(%rip), %rsp\n"
        "and $-64, %rsp\n"
        "xor %edx, %edx\n"
        ".irp at, 512, 520, 528, 536, 544, 552, 560, 568\n"
        "mov %rdx, \\at(%rsp)\n"
        ".endr\n"
        "mov routines_state_parts(%rip), %eax\n"
        "test %eax, %eax\n"
        "jz 1f\n"
        "xsave64 (%rsp)\n"
        "jmp 2f\n"
        "1: fxsave64 (%rsp)\n"
        "2: fnclex\n"
        "emms\n"
        "ldmxcsr -8(%rbp)\n"
        "call *%r11\n"
        "mov %rax, %r11\n"
        "xor %edx, %edx\n"
        "mov routines_state_parts(%rip), %eax\n"
        "test %eax, %eax\n"
        "jz 3f\n"
        "xrstor64 (%rsp)\n"
        "jmp 4f\n"
        "3: fxrstor64 (%rsp)\n"
        "4: mov %r11, %rax\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
        "ret\n"
        END(routines_call_slowly)
        ".popsection\n");

#define THUNK_START "0x80, 0, 0x09, -16, 0x1a" /* rip & ~15 */

/* A thunk and its caller have one stack pointer, S. Unwinders find the frame that catches again by
 * its address, and each has its own demands:
 *
 *   libgcc     The caller's callee must not have the frame address S, which the thunk's has.
 *   LLVM       A frame with a personality routine must not have the stack pointer S.
 *   libunwind  The caller's callee must have the frame address S, as rules for rsp are ignored.
 *              No frame may be marked as a signal's, or it resumes by sigreturn. It writes the
 *              handler's address to where rip is saved, which must be the thread's own memory.
 *   Valgrind   It aborts on a rule with DW_OP_dup, DW_OP_not or DW_OP_deref_size.
 *
 * So a thunk unwinds to a second frame, which never runs, and points r11 at the return address.
 * There rsp is S + 2 by its rule, and S + 1 to an unwinder that ignores the rule. */
__asm__(".pushsection .text\n"
        BEGIN(routines_thunks)
        /* The frame's address, S + 1: rsp + ((rip & 15) >= 10) * 8 + 1 */
        ".cfi_escape 0x0f, 11, 0x77, 1, 0x80, 0, 0x3f, 0x1a, 0x3a, 0x2a, 0x33, 0x24, 0x22\n"
        /* rsp: that address + 1 */
        ".cfi_escape 0x16, 7, 2, 0x23, 1\n"
        /* r11, where the push reads: with t = rip & ~15, (*(uint64_t *)(t + 2) >> 32) + t + 10 */
        ".cfi_escape 0x16, 11, 19, " THUNK_START ", 0x23, 2, 0x06, 0x09, 32, 0x25, " THUNK_START ", 0x22, 0x23, 10\n"
        /* rip, 4 bytes before the jump's target: (*(uint64_t *)(t + 7) >> 32) + t + 11 */
        ".cfi_escape 0x16, 16, 19, " THUNK_START ", 0x23, 7, 0x06, 0x09, 32, 0x25, " THUNK_START ", 0x22, 0x23, 11\n"
        ".set .Lthunk_offset, 0\n"
        ".rept 65536\n"
        "call *-16(%rsp)\n"
        "push routines_returns+.Lthunk_offset(%rip)\n"
        ".byte 0xe9\n" /* a jump that is never shortened */
        ".long routines_leave - . - 4\n"
        "int3\n"
        ".set .Lthunk_offset, .Lthunk_offset + 8\n"
        ".endr\n"
        END(routines_thunks)

        BEGIN(routines_second_frame)
        ".cfi_personality 0x1b, routines_personality\n"
        ".cfi_escape 0x0f, 5, 0x77, 0, 0x09, -2, 0x1a\n"    /* the frame's address: rsp & ~1 */
        ".cfi_escape 0x16, 7, 5, 0x77, 0, 0x09, -4, 0x1a\n" /* rsp: rsp & ~3 */
        ".cfi_return_column 11\n"
        ".cfi_escape 0x16, 11, 3, 0x7b, 0, 0x06\n"            /* the return address: *r11 */
        /* Where rip is: r11 for a debugger, and S - 8 for libunwind. (rsp - 9 - r11) * (rsp & 1) + r11 */
        ".cfi_escape 0x10, 16, 13, 0x77, 0x77, 0x7b, 0, 0x1c, 0x77, 0, 0x31, 0x1a, 0x1e, 0x7b, 0, 0x22\n"
        ".skip 64, 0xcc\n"
        END(routines_second_frame)

        BEGIN(routines_leave)
        SAVE_72_BYTES
        "lea 72(%rsp), %rdi\n"
        "call *routines_host+16(%rip)\n"
        "test %al, %al\n"
        "jz 2f\n"
        "1: .cfi_remember_state\n"
        RESTORE_72_BYTES
        "ret\n"
        ".cfi_restore_state\n"
        "2: lea 72(%rsp), %rdi\n"
        "mov routines_host+24(%rip), %r11\n"
        "call routines_call_slowly\n"
        "jmp 1b\n"
        END(routines_leave)
        ".popsection\n");
// clang-format on

static void measure_state(void)
{
    enum { WANTED = 0xe7, LEAST_SIZE = 576, STATE_LEAF = 0xd, FIRST_EXTENSION = 2 };
    unsigned size = 0, offset = 0, features = 0, unused, enabled = 0;
    routines_state_size = LEAST_SIZE;
    __get_cpuid(1, &unused, &unused, &features, &unused);
    if (features & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(enabled), "=d"(unused) : "c"(0));
    routines_state_parts = enabled & WANTED;
    for (unsigned part = FIRST_EXTENSION; routines_state_parts >> part; part++)
        if (routines_state_parts >> part & 1 &&
            __get_cpuid_count(STATE_LEAF, part, &size, &offset, &unused, &unused) &&
            offset + size > routines_state_size)
            routines_state_size = offset + size;
}

void routines_start(const struct patched_host *host)
{
    measure_state();
    routines_host = *host;
    host->thunks->returns = routines_returns;
    host->thunks->entry = (uintptr_t)routines_enter;
    __atomic_store_n(&host->thunks->start, (uintptr_t)routines_thunks, __ATOMIC_RELEASE);
}
