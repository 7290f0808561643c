/* The visits that a thread has open: regions, kernels and functions. These are slow paths. Each
 * takes the calling thread, and keeps errno. */
#pragma once

#include "core/record/thread.h"

/* Whose range a region's open visit is, or an interval. A range is what the program marked for
 * another tool, and need not nest with anything else. */
enum range_source { NOT_A_RANGE, RANGE_OF_NVTX, RANGE_OF_ROCTX };

static inline enum range_source visit_source(const struct live_node *node)
{
    return node->kind == NODE_REGION ? (enum range_source)node->source : NOT_A_RANGE;
}

/* After the slow path has found a node by its name: what guess.h goes by. */
static inline void visits_learn_order(struct thread *thread, struct live_node *node)
{
    if (thread->named)
        thread->named->successor = thread_ref(thread, node);
    thread->named = node;
}

/* Opens a visit of `node`, a child of the current one. If that is null, the visit is hidden: it
 * counts as overflow, and is known by `key`. */
void visits_begin(struct thread *thread, struct live_node *node, uint64_t key);

/* Ends the innermost hidden visit with this key, and those inside it. False if there is none. */
bool visits_end_hidden(struct thread *thread, uint64_t key);

/* Ends the visit of an open node, and those inside it. But functions and regions need not nest, as
 * a guard's constructor shows: one inside the other moves out, and stays open. Where either
 * is a range, the inner visit ends, and another like it begins outside. Returns the innermost other
 * visit that ended for good, or null. */
const struct live_node *visits_end(struct thread *thread, const struct live_node *node);

/* When the thread exits. */
void visits_end_all(struct thread *thread);

/* While this is set the quick paths always fail, so that their callers see every event. */
void visits_set_watched(bool watched);

/* Another tool's ear. It hears of the visits that the program named, always properly nested. Its
 * functions run on the thread concerned. */
struct visit_listener {
    bool (*wants_thread)(void); /* asked at the thread's first event, and after any news */
    void (*hear)(const char *name, enum range_source source, bool begins);
    /* The result, unless it is null, is passed to the next function, on any thread. */
    void *(*start_interval)(const char *name, enum range_source source);
    void (*stop_interval)(void *started);
};

/* Marks the one listener of a program. The linker hands it over, since another library's
 * constructor may begin a region before any of ours has run. */
#define VISIT_LISTENER __attribute__((section("visit_listener"), used))

/* Tell the listener of an interval, if it wants the thread. */
void *visits_tell_start(const struct thread *thread, const char *name, enum range_source source);
void visits_tell_stop(void *started);

/* For a thread that takes news. True if either of the above needs its gate shut. */
bool visits_follow_listeners(struct thread *thread);
