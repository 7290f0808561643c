#include "core/record/cost.h"

#include "core/record/thread.h"

enum { ROUNDS = 6, VISITS = 32 };

double cost_of_visit(void)
{
    static struct thread thread;
    static struct live_call node;
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = clock_ticks();
        for (int visit = 0; visit < VISITS; visit++) {
            thread_enter_call(&thread, 1, 0);
            atomic_signal_fence(memory_order_seq_cst); /* so that the compiler keeps every store */
            thread_leave_call(&thread, &node, thread_now(&thread));
        }
        uint64_t ticks = ticks_between(start, clock_ticks());
        least = ticks < least ? ticks : least;
    }
    return (double)least / VISITS;
}
