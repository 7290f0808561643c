/* Adds nodes to a thread's tree, within the limits. */
#pragma once

#include "core/live/thread.h"

/* Gives the thread its overflow node, and puts it at an anchor under `path`, which may be 0. */
bool nodes_plant(struct thread *thread, live_ref path);

/* Whether the thread's current node may have another child. If not, warns once. */
bool nodes_have_room(struct thread *thread);

/* A new child of the current node, remembered under `key`. Null, with a warning, if memory is
 * short. Past NAME_LIMIT the name is cut. */
struct live_node *nodes_add(struct thread *thread, uint64_t key, enum node_kind kind,
                            const char *name, live_ref site);

/* Whether any thread has a node that is not an MPI call. */
bool nodes_include_regions(void);
