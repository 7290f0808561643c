/* The threads of the process: how each gets a tree, hears of pauses, and hands its tree on. */
#pragma once

#include "core/record/state.h"
#include "core/record/thread.h"

/* The calling thread, up to date with pauses; null if it has no tree and cannot get one. Every slow
 * path starts here. Keeps errno. */
struct thread *thread_get(void);

/* The same, but null unless the recorder is on. */
struct thread *thread_get_recording(void);

/* Hears of each event that comes after the profile is made, and so cannot be in it, unless its
 * thread is paused. It is called on any thread, and on the program's stack. */
typedef void late_listener(enum node_kind kind, const char *name);

void late_listen(late_listener *listener);

/* For the function below. `thread` may be null. */
void late_note(const struct thread *thread, enum node_kind kind, const char *name);

/* As thread_get_recording(), for the start of something, which may be late. */
static inline struct thread *thread_get_beginning(enum node_kind kind, const char *name)
{
    struct thread *thread = thread_get();
    if (recorder_state == RECORDER_ON)
        return thread;
    late_note(thread, kind, name);
    return NULL;
}

/* Call it on the new thread, before its first event. */
void thread_inherit(struct heritage heritage);

/* For a worker that is handed new work: it continues the giver's path, unless it has regions open.
 * Keeps errno. */
void thread_adopt(struct heritage heritage);

/* Pauses or resumes the calling thread alone. */
void thread_set_paused(bool paused);

/* Once the recording is over for good: empties the tables that no other thread can be using. */
void threads_empty_tables(void);
