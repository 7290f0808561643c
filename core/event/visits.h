/* The visits that a thread has open: regions, kernels and functions. These are slow paths. Each
 * takes the calling thread, and keeps errno. */
#pragma once

#include "core/record/thread.h"

/* The child of the current node with this name, found or added. Null past a limit. */
struct live_node *visits_find_named(struct thread *thread, const char *name, enum node_kind kind);

/* Opens a visit of `node`, a child of the current one. If that is null, the visit is hidden: it
 * counts as overflow, and is known by `key`. */
void visits_begin(struct thread *thread, struct live_node *node, uint64_t key);

/* Ends the innermost hidden visit with this key, and those inside it. False if there is none. */
bool visits_end_hidden(struct thread *thread, uint64_t key);

/* Ends the visit of an open node, and those inside it. But functions and regions need not nest, as
 * a guard's constructor shows: one inside the other moves out, and stays open. Returns the
 * innermost other visit that ended, or null. */
const struct live_node *visits_end(struct thread *thread, const struct live_node *node);

void visits_end_all(struct thread *thread);
