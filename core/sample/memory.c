#include "core/sample/memory.h"

#include "core/compiler.h"
#include "core/thread_id.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGE = MEMORY_PAGE };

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

struct pages pages_copied_to(struct page_copies *copies)
{
    memset(copies->pages, 0, sizeof copies->pages);
    return (struct pages){.copies = copies};
}

static const char *copy_of(struct page_copies *copies, uintptr_t page)
{
    size_t place = page % COUNT_OF(copies->pages);
    if (copies->pages[place] == page)
        return page ? copies->bytes[place] : NULL;
    struct iovec into = {copies->bytes[place], PAGE};
    struct iovec from = {(void *)(page * PAGE), PAGE}; // NOLINT(performance-no-int-to-ptr)
    long copied = syscall(SYS_process_vm_readv, thread_id(), &into, 1, &from, 1, 0);
    copies->were_refused |= copied < 0 && (errno == EPERM || errno == ENOSYS);
    if (copied != PAGE)
        return NULL;
    copies->pages[place] = page;
    return copies->bytes[place];
}

bool memory_copy(struct pages *pages, uintptr_t address, void *into, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        size_t offset = (address + done) % PAGE;
        part = size - done < PAGE - offset ? size - done : PAGE - offset;
        const char *page = pages->copies ? copy_of(pages->copies, (address + done) / PAGE)
                                         : memory_at(pages, address + done - offset, PAGE);
        if (!page)
            return false;
        memcpy((char *)into + done, page + offset, part);
    }
    return true;
}
