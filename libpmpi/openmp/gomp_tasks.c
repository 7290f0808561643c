/* The runtime copies a task's data, and reads and writes parts of it, so nothing can be added
 * there. Instead each body gets a function of its own, from a fixed stock. */
#include "libpmpi/openmp/gomp_tasks.h"

#include "libpmpi/openmp/team.h"

enum { STOCK = 256 };

static _Atomic body_function bodies[STOCK];

static NEVER_INLINE void run(void *data, unsigned index)
{
    body_function body = bodies[index];
    if (!member_waits()) {
        body(data);
        return;
    }
    member_set_in_task(true);
    body(data);
    member_set_in_task(false);
}

/* By hexadecimal digits. */
// clang-format off
#define SIXTEEN(EACH, a) \
    EACH(a##0) EACH(a##1) EACH(a##2) EACH(a##3) EACH(a##4) EACH(a##5) EACH(a##6) EACH(a##7) \
    EACH(a##8) EACH(a##9) EACH(a##A) EACH(a##B) EACH(a##C) EACH(a##D) EACH(a##E) EACH(a##F)
#define ALL(EACH) \
    SIXTEEN(EACH, 0) SIXTEEN(EACH, 1) SIXTEEN(EACH, 2) SIXTEEN(EACH, 3) \
    SIXTEEN(EACH, 4) SIXTEEN(EACH, 5) SIXTEEN(EACH, 6) SIXTEEN(EACH, 7) \
    SIXTEEN(EACH, 8) SIXTEEN(EACH, 9) SIXTEEN(EACH, A) SIXTEEN(EACH, B) \
    SIXTEEN(EACH, C) SIXTEEN(EACH, D) SIXTEEN(EACH, E) SIXTEEN(EACH, F)
#define DEFINE(digits) static void task##digits(void *data) { run(data, 0x##digits); }
#define LIST(digits) task##digits,
// clang-format on

ALL(DEFINE)
static const body_function stock[STOCK] = {ALL(LIST)};

body_function gomp_task_watched(body_function body)
{
    if (!member_has_company())
        return body;
    for (unsigned tried = 0; tried < STOCK; tried++) {
        unsigned index = (unsigned)((uintptr_t)body / 16 + tried) % STOCK;
        body_function owner = bodies[index];
        if (owner == body ||
            (!owner &&
             (atomic_compare_exchange_strong(&bodies[index], &owner, body) || owner == body)))
            return stock[index];
    }
    member_lose_task();
    return body;
}
