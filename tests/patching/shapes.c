/* Functions with each kind of start. All that are called here give their argument plus one. */
#include "tests/patching/patched.h"

// clang-format off
#define BARE(name, code) \
    ".text\n.p2align 4\n.globl " #name "\n.type " #name ", @function\n" #name ":\n" code \
    ".size " #name ", . - " #name "\n"
#define FUNCTION(name, code) BARE(name, ".cfi_startproc\n" code "\n.cfi_endproc\n")
#define GROW(code) code "\n.cfi_adjust_cfa_offset 8\n"
#define SHRINK(code) code "\n.cfi_adjust_cfa_offset -8\n"
#define ANSWER "lea 1(%rdi), %eax\nnop\nnop\nret\n"

__asm__(".data\n.p2align 3\none: .long 1, 0\npointer: .quad helper\n"
        FUNCTION(helper, ANSWER)
        FUNCTION(reader, "mov (%rsp), %rcx\n" ANSWER)

        FUNCTION(f_marked, "endbr64\n" ANSWER)
        FUNCTION(f_loads, "mov one(%rip), %eax\nadd %edi, %eax\nret")
        FUNCTION(f_compares, "cmpl $1, one(%rip)\njne 1f\n" ANSWER "1: ud2")
        FUNCTION(f_loads_vector, "movd one(%rip), %xmm0\nmovd %xmm0, %eax\nadd %edi, %eax\nret")
        FUNCTION(f_branches, "test %edi, %edi\njz 1f\n" ANSWER "1: mov $1, %eax\nret")
        FUNCTION(f_calls, GROW("push %rbx") "call helper\n" SHRINK("pop %rbx") "ret")
        FUNCTION(f_calls_pointer, GROW("push %rbx") "call *pointer(%rip)\n" SHRINK("pop %rbx") "ret")
        FUNCTION(f_calls_register, GROW("push %rbx") "nop\nnop\ncall *%rsi\n" SHRINK("pop %rbx") "ret")
        FUNCTION(f_jumps, "{disp32} jmp helper")
        FUNCTION(f_jumps_by_pointer, "jmp *pointer(%rip)")
        FUNCTION(f_just_fits, "lea 1(%rdi), %eax\nnop\nret")
        ".skip 64, 0x90\n" BARE(lookalike, "mov $0x0feb, %eax\nret\n") FUNCTION(f_after_lookalike, ANSWER)
        FUNCTION(f_loops_later, "mov $0, %eax\n1: inc %eax\ndec %edi\njns 1b\nret"));

__asm__(FUNCTION(f_short, "lea 1(%rdi), %eax\nret")
        FUNCTION(f_loops_midway, "xor %eax, %eax\n1: inc %eax\ndec %edi\njns 1b\nret")
        FUNCTION(f_loops_to_start, "1: xor %eax, %eax\ninc %eax\njz 1b\n" ANSWER)
        FUNCTION(f_has_neighbour, "nop\n1:" ANSWER) FUNCTION(neighbour, "jmp 1b")
        FUNCTION(f_has_bare_neighbour, "nop\n1:" ANSWER) BARE(bare_neighbour, "jmp 1b\n")
        FUNCTION(f_has_cold_part, "nop\n1:" ANSWER) ".skip 256, 0xcc\n"
        FUNCTION(f_has_cold_part.cold, "nop\njmp 1b")
        FUNCTION(f_has_table, "nop\n1: lea 2f(%rip), %rax\n" ANSWER)
        ".section .rodata\n.p2align 2\n2: .long helper - 2b, 1b - 2b\n"
        FUNCTION(f_has_pointer, "nop\n1:" ANSWER) ".data\n.p2align 3\n.quad 1b\n"
        FUNCTION(f_computes_jump, "nop\nlea 1f(%rip), %rax\njmp *%rax\n1:" ANSWER)
        FUNCTION(f_calls_early, GROW("push %rbx") "call *%rsi\n" SHRINK("pop %rbx") "nop\nret"));

__asm__(FUNCTION(f_counts_down, "jrcxz 1f\n1:" ANSWER)
        FUNCTION(f_calls_by_stack, "call *8(%rsp)\n" ANSWER)
        FUNCTION(f_reads_return, GROW("push %rbx") "mov 8(%rsp), %rcx\n" SHRINK("pop %rbx") ANSWER)
        FUNCTION(f_pops_return, "pop %rcx\npush %rcx\n" ANSWER)
        FUNCTION(f_jumps_to_reader, "{disp32} jmp reader")
        FUNCTION(f_jumps_to_dlsym, "jmp dlsym@PLT")
        FUNCTION(f_switches, "mov (%rdi), %rsp\n" ANSWER)
        FUNCTION(f_holds_data, ANSWER ".byte 0x06")
        FUNCTION(f_has_frame, ".cfi_def_cfa_offset 32\n" ANSWER)
        FUNCTION(f_compiled_in, "call __cyg_profile_func_enter@PLT\nret")
        BARE(f_unknown_frame, ANSWER));

#define CALLED(X) \
    X(f_marked) X(f_loads) X(f_compares) X(f_loads_vector) X(f_branches) X(f_calls) \
    X(f_calls_pointer) X(f_calls_register) X(f_jumps) X(f_jumps_by_pointer) X(f_just_fits) \
    X(f_loops_later) X(f_short) X(f_loops_midway) X(f_loops_to_start) X(f_has_neighbour) \
    X(f_calls_early) X(f_counts_down) X(f_reads_return) X(f_pops_return) X(f_unknown_frame) \
    X(f_after_lookalike)
// clang-format on

int helper(int number);

#define DECLARE(name) int name(int number, int (*function)(int));
CALLED(DECLARE)

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 3; i++) {
#define CHECK(name) REQUIRE(name(i, helper) == i + 1);
        CALLED(CHECK)
    }
    return MPI_Finalize();
}
