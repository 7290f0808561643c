#include "core/record/counting.h"

static struct message_count *_Atomic origin; /* null until the rest is set */
static uint32_t peers, shift;
static const struct thread *main_thread;
static _Atomic bool fits_world, is_shared;

void counting_start(struct thread *thread, struct message_count *table, uint32_t job_size)
{
    origin = NULL;
    main_thread = thread;
    peers = job_size;
    shift = counts_shift(job_size);
    origin = table + counts_origin(shift);
    threads_alert();
}

void counting_know_world(uint32_t size)
{
    fits_world = origin && size <= peers;
    thread_alert();
}

void counting_take_news(struct thread *thread)
{
    bool is_direct = fits_world && !is_shared && thread == main_thread;
    thread->counts = is_direct ? origin : &thread->spare_counts[1];
    thread->counts_shift = is_direct ? shift : 63;
    thread_wish_links(thread, LINKS_COUNTED_SLOWLY, origin && !is_direct);
    thread_wish_links(thread, LINKS_UNCOUNTED, !origin);
}

uint32_t counting_add(struct thread *thread, bool is_receive, int32_t peer, int32_t tag,
                      uint32_t communicator, uint32_t step)
{
    if (!(thread->link_wishes & LINKS_COUNTED_SLOWLY)) {
        uint32_t *counter = counting_counter(thread, is_receive, peer, tag, communicator);
        return (*counter += step) - step;
    }
    struct message_count *counts = origin;
    if (!counts || peer < 0 || (uint32_t)peer >= peers)
        return 0;
    if (thread != main_thread && !is_shared && !atomic_exchange(&is_shared, true))
        threads_alert();
    return __atomic_fetch_add(&counts[counts_index(shift, peer, tag, communicator)].of[is_receive],
                              step, __ATOMIC_RELAXED);
}
