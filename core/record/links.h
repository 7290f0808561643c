/* Records what a call had to do with other ranks, for the excerpt and the timeline. Each function
 * is for the recorded call that has just ended, and is needed only if links_are_wanted(). Times are
 * on the process's clock. Nothing here changes errno. */
#pragma once

#include "core/record/counting.h"
#include "core/record/trace.h"

static ALWAYS_INLINE bool links_are_wanted(const struct thread *thread)
{
    return UNLIKELY(thread->link_wishes & ~(uint32_t)LINKS_UNCOUNTED);
}

enum message_form {
    MESSAGE_SENT = 0,
    MESSAGE_RECEIVED = 1 << 0,
    MESSAGE_GOES_ON = 1 << 1,  /* a send that a later call completes */
    MESSAGE_NUMBERED = 1 << 2, /* an earlier step has counted it */
};

/* Counts the message, unless it has its `number` already, and returns its number. */
uint32_t links_note_message(struct thread *thread, const struct traced_message *message,
                            unsigned form, uint32_t number);

/* The same for a message with no number yet, on a thread that only has LINKS_COUNTED_SLOWLY. */
uint32_t links_count_message(struct thread *thread, bool is_receive, int32_t peer, int32_t tag,
                             uint32_t communicator);

/* Any other link: see excerpt_note_link(). The timeline takes those that `complete`. */
void links_note(struct thread *thread, const struct logged_link *link, bool completes);
