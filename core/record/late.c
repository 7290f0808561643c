#include "core/record/late.h"

#include "core/record/state.h"

static late_listener *_Atomic told;

void late_listen(late_listener *listener)
{
    told = listener;
}

void late_note(const struct thread *thread, enum node_kind kind, const char *name)
{
    if (recorder_state == RECORDER_STOPPED && told && !(thread && thread->paused))
        told(kind, name);
}
