/* Gives every register a value, and looks at them all inside a patched function and after it. */
#include "tests/patching/patched.h"

#include <cpuid.h>
#include <errno.h>
#include <stdint.h>

enum { WHOLE_NUMBERS = 15, STATE_SIZE = 4096, X87_AT = 32, XMM_AT = 160, HEADER_AT = 512 };

struct registers {
    _Alignas(64) unsigned char state[STATE_SIZE]; /* as XSAVE lays it out */
    uint64_t general[WHOLE_NUMBERS];
};

struct registers given, inside, after, original;
uint32_t parts;

void call_with_registers(void);

// clang-format off
#define EACH_GENERAL(statement) \
    ".set at, 4096\n.irp name, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15\n" \
    statement "\n.set at, at + 8\n.endr\n"
#define STATE(verb, place) "mov parts(%rip), %eax\nxor %edx, %edx\n" verb " " place "(%rip)\n"
#define LOAD_GENERAL(place) EACH_GENERAL("mov " place "+at(%rip), %\\name")
#define STORE(place) EACH_GENERAL("mov %\\name, " place "+at(%rip)") STATE("xsave64", place)

__asm__(".text\n"
        ".type f_look, @function\n"
        "f_look: .cfi_startproc\n"
        STORE("inside") LOAD_GENERAL("inside")
        "ret\n"
        ".cfi_endproc\n"
        ".size f_look, . - f_look\n"

        "call_with_registers:\n"
        STORE("original") STATE("xrstor64", "given") LOAD_GENERAL("given")
        "call f_look\n"
        STORE("after") STATE("xrstor64", "original") LOAD_GENERAL("original")
        "ret\n");
// clang-format on

static void fill(void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)bytes)[i] = (unsigned char)(rand() | 1);
}

static void require_kept(size_t at, size_t size)
{
    REQUIRE(memcmp(given.state + at, inside.state + at, size) == 0);
    REQUIRE(memcmp(given.state + at, after.state + at, size) == 0);
}

static void prepare(size_t at, size_t size)
{
    fill(given.state + at, size);
}

static void each_part(void (*visit)(size_t at, size_t size))
{
    for (size_t i = 0; i < 8; i++)
        visit(X87_AT + 16 * i, 10);
    visit(XMM_AT, 16 * 16);
    for (unsigned part = 2, size = 0, at = 0, unused; part < 8; part++)
        if (parts >> part & 1 && __get_cpuid_count(0xd, part, &size, &at, &unused, &unused))
            visit(at, size);
}

PATCHED long double f_many(long a, long b, long c, long d, long e, long f, long g, long double h)
{
    return a + b + c + d + e + f + 10 * g + h;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    __asm__("xgetbv" : "=a"(parts) : "c"(0) : "rdx");
    parts &= 0xe7;
    /* The x87's stack is full, and both units round upwards. */
    const uint16_t control = 0x0b7f;
    const uint32_t vector_control = 0x5f80;
    memcpy(given.state, &control, sizeof control);
    given.state[4] = 0xff;
    memcpy(given.state + 24, &vector_control, sizeof vector_control);
    given.state[HEADER_AT] = (unsigned char)parts;
    each_part(prepare);
    fill(given.general, sizeof given.general);
    /* The first call takes the slow paths, and so does one in each 1,024. */
    for (int i = 0; i < 1100; i++) {
        errno = i;
        call_with_registers();
        REQUIRE(errno == i);
        REQUIRE(memcmp(given.general, inside.general, sizeof given.general) == 0);
        REQUIRE(memcmp(given.general, after.general, sizeof given.general) == 0);
        require_kept(0, 5);
        require_kept(25, 1);
        if (i < 3 || i > 1020)
            each_part(require_kept);
        REQUIRE(f_many(1, 2, 3, 4, 5, 6, i, 0.5L) == 21.5L + 10 * i);
    }
    return MPI_Finalize();
}
