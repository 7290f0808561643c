#include "core/record/logbook.h"

#include "core/live/store.h"
#include "core/record/history.h"
#include "core/record/state.h"

static struct thread *keeper;

void logbook_open(struct thread *thread)
{
    logbook_close();
    if (!recorder_settings()->waits)
        return;
    keeper = thread;
    thread->due = history_note(thread, store_header->run_start);
}

void logbook_close(void)
{
    if (keeper)
        keeper->due = keeper->long_span = UINT64_MAX;
    keeper = NULL;
}

void logbook_note_call(struct thread *thread, const struct live_call *node, uint64_t previous_end)
{
    (void)node, (void)previous_end;
    if (thread == keeper)
        thread->due = history_note(thread, thread->live.last_call_end);
}
