#include "core/own_stack.h"

#include "core/compiler.h"
#include "core/signal_mask.h"
#include "core/thread_stack.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { MOST_SPARES = 256, LEAST_ROOM = OWN_STACK_SIZE / 2 };

/* The kernel kills a process that has a fault while it blocks that signal. */
static const uint64_t all_but_faults =
    ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGILL) |
      SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS));

/* One to a cache line, and a thread returns to the same one, so threads do not slow each other. */
static struct {
    _Alignas(64) char *_Atomic stack;
} spares[MOST_SPARES];

static THREAD_LOCAL unsigned usual_place;
static THREAD_LOCAL char *in_use;
static THREAD_LOCAL bool holds_signals;

/* What the thread had before it switched. */
static THREAD_LOCAL const struct origin {
    const struct origin *outer;
    char *in_use, *free_top;
    bool holds_signals;
    uint64_t blocked;
} * origin;

#if defined(__x86_64__)
#define SWITCH_AND_CALL            \
    "push %rbp\n"                  \
    ".cfi_def_cfa_offset 16\n"     \
    ".cfi_offset %rbp, -16\n"      \
    "mov %rsp, %rbp\n"             \
    ".cfi_def_cfa_register %rbp\n" \
    "mov %rdx, %rsp\n"             \
    "call *%rsi\n"                 \
    "leave\n"                      \
    ".cfi_def_cfa %rsp, 8\n"       \
    "ret\n"
#elif defined(__aarch64__)
#define SWITCH_AND_CALL           \
    "stp x29, x30, [sp, -16]!\n"  \
    ".cfi_def_cfa_offset 16\n"    \
    ".cfi_offset x29, -16\n"      \
    ".cfi_offset x30, -8\n"       \
    "mov x29, sp\n"               \
    ".cfi_def_cfa_register x29\n" \
    "mov sp, x2\n"                \
    "blr x1\n"                    \
    "mov sp, x29\n"               \
    "ldp x29, x30, [sp], 16\n"    \
    ".cfi_def_cfa sp, 0\n"        \
    ".cfi_restore x29\n"          \
    ".cfi_restore x30\n"          \
    "ret\n"
#endif

/* With makecontext an unwinder would stop at the switch. */
#ifdef SWITCH_AND_CALL
void own_stack_call(void *context, own_stack_work *work, char *top);
__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".globl own_stack_call\n"
        ".hidden own_stack_call\n"
        ".type own_stack_call, %function\n"
        "own_stack_call:\n"
        ".cfi_startproc\n" SWITCH_AND_CALL ".cfi_endproc\n"
        ".size own_stack_call, . - own_stack_call\n"
        ".popsection\n");
#else
#define own_stack_call(context, work, top) (work)(context)
#endif

/* UCX hooks the C library's mmap and munmap, with code that takes a lock and much stack. */
static char *map_stack(void)
{
    long address = syscall(SYS_mmap, NULL, (size_t)OWN_STACK_SIZE, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0L);
    if (address == -1)
        return NULL;
    char *stack = (char *)address; // NOLINT(performance-no-int-to-ptr)
    mprotect(stack, 1, PROT_NONE);
    return stack;
}

char *own_stack_take(void)
{
    for (unsigned i = 0; i < MOST_SPARES; i++) {
        unsigned place = (usual_place + i) % MOST_SPARES;
        char *stack = spares[place].stack ? atomic_exchange(&spares[place].stack, NULL) : NULL;
        if (stack) {
            usual_place = place;
            return stack;
        }
    }
    return map_stack();
}

void own_stack_give_back(char *stack)
{
    for (unsigned i = 0; i < MOST_SPARES; i++) {
        unsigned place = (usual_place + i) % MOST_SPARES;
        char *none = NULL;
        if (atomic_compare_exchange_strong(&spares[place].stack, &none, stack)) {
            usual_place = place;
            return;
        }
    }
    syscall(SYS_munmap, stack, (size_t)OWN_STACK_SIZE);
}

static bool has_room_here(void)
{
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)in_use;
    return in_use && room > LEAST_ROOM && room < OWN_STACK_SIZE;
}

bool own_stack_holds_signals(void)
{
    return holds_signals && has_room_here();
}

/* Leaves room for what own_stack_call() saves. */
static NEVER_INLINE char *top_of_free_stack(void)
{
    enum { MARGIN = 64, ALIGNMENT = 16 };
    char *frame = __builtin_frame_address(0);
    return frame - MARGIN - (uintptr_t)frame % ALIGNMENT;
}

static void return_to(const struct origin *place)
{
    holds_signals = place->holds_signals;
    in_use = place->in_use;
    origin = place->outer;
}

static bool switch_stack(own_stack_work *work, void *context, bool signals_wait)
{
    __builtin_unwind_init(); /* saves the program's registers where a collector looks */
    char *stack = own_stack_take();
    if (!stack)
        return false;
    struct origin here = {origin, in_use, top_of_free_stack(), holds_signals,
                          signals_wait ? signal_mask_change(SIG_BLOCK, all_but_faults) : 0};
    origin = &here;
    in_use = stack;
    holds_signals = signals_wait;
    own_stack_call(context, work, stack + OWN_STACK_SIZE);
    return_to(&here);
    own_stack_give_back(stack);
    if (signals_wait)
        signal_mask_change(SIG_SETMASK, here.blocked);
    return true;
}

static void open_for_a_moment(void *unused)
{
    (void)unused;
    const struct origin *place = origin;
    char *stack = in_use;
    return_to(place);
    signal_mask_change(SIG_SETMASK, signal_mask_change(SIG_SETMASK, place->blocked));
    origin = place;
    in_use = stack;
    holds_signals = true;
}

void own_stack_let_signals_in(void)
{
    if (own_stack_holds_signals())
        own_stack_call(NULL, open_for_a_moment, origin->free_top);
}

bool own_stack_try(own_stack_work *work, void *context)
{
    int saved_errno = errno;
    bool done = has_room_here() ? (work(context), true) : switch_stack(work, context, true);
    errno = saved_errno;
    return done;
}

void own_stack_run(own_stack_work *work, void *context)
{
    int saved_errno = errno;
    if (has_room_here() || !switch_stack(work, context, true))
        work(context);
    errno = saved_errno;
}

static void learn(void *unused)
{
    (void)unused;
    thread_stack_learn();
}

void own_stack_learn_thread(void)
{
    own_stack_run(learn, NULL);
}

static bool can_stay(void)
{
    if (has_room_here() || thread_stack_has_room())
        return true;
    if (!thread_stack_may_learn())
        return false;
    own_stack_learn_thread();
    return thread_stack_has_room();
}

void own_stack_run_open(own_stack_work *work, void *context)
{
    int saved_errno = errno;
    if (can_stay() || !switch_stack(work, context, true))
        work(context);
    errno = saved_errno;
}

/* Once the thread has left a signal stack, the kernel would put the next signal at its top, over
 * the frames that are there. */
void own_stack_run_waiting(own_stack_work *work, void *context)
{
    int saved_errno = errno;
    if (can_stay() || !switch_stack(work, context, thread_stack_is_signal_stack()))
        work(context);
    errno = saved_errno;
}
