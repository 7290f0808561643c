/* Events that come after the profile is made, and so cannot be in it. */
#pragma once

#include "core/record/thread.h"

/* It is called for each such event, on any thread, and on the program's stack. */
typedef void late_listener(enum node_kind kind, const char *name);

void late_listen(late_listener *listener);

/* For a slow path that is about to drop the start of something. Does nothing unless the profile is
 * made and the thread is not paused. `thread` may be null. */
void late_note(const struct thread *thread, enum node_kind kind, const char *name);
