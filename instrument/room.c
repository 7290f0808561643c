#include "instrument/room.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STEP = 1 << 18, LOWEST = 1 << 16 };

static const uintptr_t reach = (uintptr_t)1 << 31;

/* UCX hooks the C library's mmap and munmap, with code that takes a lock. */
void room_unmap(void *room, size_t size)
{
    syscall(SYS_munmap, room, size);
}

/* The kernel takes the hint if that place is free. Its own choice may do too. */
static void *try_place(uintptr_t hint, uintptr_t start, uintptr_t end, size_t size)
{
    long address =
        syscall(SYS_mmap, hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    if (address == -1)
        return NULL;
    uintptr_t room = (uintptr_t)address;
    if (room < start ? end - room < reach : room + size - start < reach)
        return (void *)room;
    room_unmap((void *)room, size);
    return NULL;
}

/* Below first, and then from as far above as can be, since a program's heap grows up from its end.
 */
void *room_map_near(uintptr_t start, uintptr_t end, size_t size)
{
    void *room = NULL;
    for (uintptr_t gap = size; !room && gap + LOWEST <= start && end - start + gap < reach;
         gap += STEP)
        room = try_place(start - gap, start, end, size);
    for (uintptr_t hint = start + reach - size - STEP; !room && hint >= end; hint -= STEP)
        room = try_place(hint, start, end, size);
    return room;
}
