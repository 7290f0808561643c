#include "core/record/links.h"

#include "core/record/logbook.h"

uint32_t links_note_message(struct thread *thread, const struct traced_message *message,
                            unsigned form, uint32_t number)
{
    if (trace_is_on(thread))
        trace_message(thread, message);
    if (!(form & MESSAGE_NUMBERED))
        number = counting_add(thread, message->is_receive, message->peer, message->tag,
                              message->communicator, 1);
    if (!(thread->link_wishes & (LINKS_KEPT | LINKS_COUNTED_SLOWLY)))
        return number;
    const struct logged_link link = {.posted = message->posted,
                                     .communicator = message->communicator,
                                     .number = number,
                                     .peer = message->peer,
                                     .tag = message->tag,
                                     .kind = message->is_receive ? LINK_RECEIVE : LINK_SEND};
    logbook_note_link(thread, &link, !(form & MESSAGE_GOES_ON));
    return number;
}

uint32_t links_count_message(struct thread *thread, bool is_receive, int32_t peer, int32_t tag,
                             uint32_t communicator)
{
    logbook_pass_over_link(thread);
    return counting_add(thread, is_receive, peer, tag, communicator, 1);
}

void links_note(struct thread *thread, const struct logged_link *link, bool completes)
{
    if (trace_is_on(thread) && completes)
        trace_link(thread, link);
    logbook_note_link(thread, link, completes);
}
