/* Visits that a runtime reports, such as kernels. Their ends come with a token and no name. Nothing
 * here changes errno. */
#pragma once

#include "core/record/thread.h"

/* 0 stands for a visit that is not recorded. */
typedef uint64_t visit_token;

visit_token token_begin_named(const char *name, enum node_kind kind);

/* For a node that is known by its call site too, which is the return address `site`. */
visit_token token_begin_at(uintptr_t site, const char *name, enum node_kind kind);

/* Ends the visit and any inside it, if it is open on the calling thread. */
void token_end(visit_token token);

/* A row beside the tree, for what must leave the thread's path as it is. This opens no visit. */
visit_token token_of_row(uintptr_t site, const char *name, enum node_kind kind);

/* Counts a visit of such a row, unless the thread is paused. */
void token_count(visit_token row, uint64_t ticks);

/* Counts one that ends now, and puts it on the timeline. It began when the thread's clock showed
 * `entered`, and the process's `began`. */
void token_end_row(visit_token row, uint64_t entered, uint64_t began);

/* Adds to a metric at the token's node, as values_add() does, unless the node's clock is paused. */
void token_add(visit_token token, enum metric_role role, uint64_t amount);

/* The rest is for the slow paths of this folder. */

struct thread;
struct live_node;

/* Opens a visit of `node`; or if that is null, a hidden one of this name and kind. */
visit_token token_begin(struct thread *thread, struct live_node *node, const char *name,
                        enum node_kind kind);

/* The node at which the token's visit began. A hidden visit has none: this ends it, and gives null.
 */
const struct live_node *token_node_to_end(struct thread *thread, visit_token token);
