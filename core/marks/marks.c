#include "core/marks/marks.h"

#include "core/event/threads.h"
#include "core/record/late.h"
#include "core/record/recorder.h"
#include "core/record/state.h"

enum region_result mark_start(const char *what, const char *name, struct thread **thread)
{
    *thread = NULL;
    if (!name || !*name) {
        recorder_warn("%s was given %s name; the call was ignored", what,
                      name ? "an empty" : "a null");
        return REGION_BAD_NAME;
    }
    struct thread *own = thread_get();
    if (recorder_state == RECORDER_ON)
        *thread = own;
    return recorder_state == RECORDER_STOPPED ? REGION_TOO_LATE : REGION_OK;
}

enum region_result mark_begin(const char *what, enum node_kind kind, const char *name,
                              struct thread **thread)
{
    enum region_result result = mark_start(what, name, thread);
    if (result == REGION_TOO_LATE)
        late_note(thread_get(), kind, name);
    return result;
}
