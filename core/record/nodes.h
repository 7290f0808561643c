/* Adds nodes to a thread's tree, within the limits. Nothing here changes errno. */
#pragma once

#include "core/record/thread.h"

/* Gives the thread its overflow node, and puts it at an anchor under `path`, which may be 0. */
bool nodes_plant(struct thread *thread, live_ref path);

/* Whether a return address that the thread does not know is worth a site: there is room for its
 * node, or it may have one already, from before a plugin was unloaded. */
bool nodes_may_find(struct thread *thread, uintptr_t site);

/* The child of the current node with this name, found or added. Null past a limit. */
struct live_node *nodes_find_named(struct thread *thread, const char *name, enum node_kind kind);

/* Apart from the keys of names and MPI calls, even where code and text share a segment. */
static ALWAYS_INLINE uint64_t nodes_site_key(uintptr_t site)
{
    return site | UINT64_C(1) << 62;
}

/* The child of the current node for the return address `site`, found or added. Null past a limit.
 */
struct live_node *nodes_find_at(struct thread *thread, uintptr_t site, enum node_kind kind,
                                const char *name);

/* The child of the current node under `key`, which is made from an address of code, and which the
 * node keeps as its `address`; or else the one that this site of a plugin had; or else a new one.
 * Null past a limit. */
struct live_node *nodes_find_by_address(struct thread *thread, uint64_t key, enum node_kind kind,
                                        const char *name, live_ref site);

/* The key of a node that is known by the content of its name. Two names may share one. */
uint64_t nodes_name_key(const char *name, enum node_kind kind);
bool node_has_name(const struct live_node *node, const char *name, enum node_kind kind);

/* This thread's row of a flat table, found or added. It never moves. Null, with a warning, past the
 * limit on nodes. A row with no visit and no value stays out of the profile. */
struct live_node *nodes_find_row(struct thread *thread, enum node_kind kind, const char *name,
                                 uint64_t number);

/* The same for a row that is known by the return address `site`. */
struct live_node *nodes_find_row_at(struct thread *thread, uintptr_t site, enum node_kind kind,
                                    const char *name);

/* The same for this thread's node under `path`, which is a node of any thread, or 0. */
struct live_node *nodes_find_under(struct thread *thread, live_ref path, enum node_kind kind,
                                   const char *name, uint64_t number);

/* The child of the current node that is like `model`, but for its site. Sets `*is_new` if it was
 * added. Null past a limit. */
struct live_node *nodes_find_like(struct thread *thread, const struct live_node *model,
                                  live_ref site, bool *is_new);

/* The call path of the thread's MPI node with this name and site, found or added; or 0 if there is
 * no room. It does not count towards the limit on nodes. Sets `*is_new` if it was added. */
live_ref nodes_find_path(struct thread *thread, live_ref node, const char *name, live_ref site,
                         bool *is_new);

/* While this is set, the calling thread's new nodes count as KIND_UNASKED, whatever their kind. */
extern THREAD_LOCAL bool nodes_are_unasked;

/* Whether any thread has a node that is not KIND_UNASKED. */
bool nodes_include_regions(void);
