#include "core/sample/memory.h"

#include "core/compiler.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096 }; /* a divisor of any page size */

/* The kernel reads the mask before it refuses the request, so the error tells which was wrong.
 * Unlike a write to a pipe, this needs no descriptor. */
static bool is_readable(uintptr_t page)
{
    enum { NO_REQUEST = -1 };
    syscall(SYS_rt_sigprocmask, NO_REQUEST, page, NULL, _NSIG / 8);
    return errno == EINVAL;
}

const void *memory_at(struct pages *pages, uintptr_t address, size_t size)
{
    if (address < PAGE || address + size < address)
        return NULL;
    for (uintptr_t page = address / PAGE; page <= (address + size - 1) / PAGE; page++) {
        uintptr_t *known = &pages->readable[page % COUNT_OF(pages->readable)];
        if (*known != page && !is_readable(page * PAGE))
            return NULL;
        *known = page;
    }
    return (const void *)address; // NOLINT(performance-no-int-to-ptr)
}
