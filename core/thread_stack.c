#include "core/thread_stack.h"

#include "core/compiler.h"
#include "core/signal_mask.h"
#include "core/thread_id.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>

/* Linux maps nothing within 128 MiB of the first stack's top. A higher limit proves no more room,
 * since the program may have raised it. */
enum { AMPLE_ROOM = 256 << 10, SURELY_FREE = 120 << 20 };

struct range {
    uintptr_t start, end; /* the end is 0 until it is learnt */
};

static THREAD_LOCAL struct range bounds, signal_stack;
static THREAD_LOCAL uintptr_t lowest_coroutine = UINTPTR_MAX;

#define HERE ((uintptr_t)__builtin_frame_address(0))

static bool is_first_thread(void)
{
    return thread_id() == getpid();
}

/* The program's name lies at the top. pthread_getattr_np would read /proc through stdio. */
static struct range first_threads_bounds(void)
{
    uintptr_t top = getauxval(AT_EXECFN);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    uintptr_t size = limit.rlim_cur < SURELY_FREE ? limit.rlim_cur : SURELY_FREE;
    return top ? (struct range){top - size, top} : (struct range){1, 1};
}

static struct range later_threads_bounds(void)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return (struct range){1, 1};
    void *start;
    size_t size;
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
    return (struct range){(uintptr_t)start, (uintptr_t)start + size};
}

void thread_stack_learn(void)
{
    if (!bounds.end)
        bounds = is_first_thread() ? first_threads_bounds() : later_threads_bounds();
}

/* pthread_getattr_np allocates, so it must not run in a handler. There some signal is blocked. */
bool thread_stack_may_learn(void)
{
    return !bounds.end && (is_first_thread() || !signal_mask_change(SIG_BLOCK, 0));
}

bool thread_stack_has_room(void)
{
    return HERE > bounds.start + AMPLE_ROOM && HERE < bounds.end && HERE < lowest_coroutine &&
           !thread_stack_is_signal_stack();
}

bool thread_stack_spans(uintptr_t start, uintptr_t end)
{
    return start >= bounds.start && start < end && end <= bounds.end;
}

/* The first stack may grow beyond its bounds. Without a limit, Linux maps all else far below. */
bool thread_stack_excludes(uintptr_t address)
{
    if (bounds.start == bounds.end || thread_stack_spans(address, address + 1))
        return false;
    if (address >= bounds.end || !is_first_thread())
        return true;
    const uint64_t most = UINT64_C(1) << 36;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    return bounds.end - address > (limit.rlim_cur < most ? limit.rlim_cur : most);
}

void thread_stack_note_coroutine(const void *start)
{
    if ((uintptr_t)start > HERE && (uintptr_t)start < lowest_coroutine)
        lowest_coroutine = (uintptr_t)start;
}

bool thread_stack_is_signal_stack(void)
{
    if (!signal_stack.end) {
        stack_t stack = {0};
        syscall(SYS_sigaltstack, NULL, &stack);
        signal_stack.start = (uintptr_t)stack.ss_sp;
        signal_stack.end = signal_stack.start + stack.ss_size + 1;
    }
    return HERE >= signal_stack.start && HERE < signal_stack.end;
}

void thread_stack_forget_signal_stack(void)
{
    signal_stack.end = 0;
}
