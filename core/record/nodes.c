#include "core/record/nodes.h"

#include "core/live/modules.h"
#include "core/live/permanent.h"
#include "core/live/store.h"
#include "core/record/names.h"
#include "core/record/plugins.h"
#include "core/record/recorder.h"
#include "core/record/runaway.h"
#include "core/thunks.h"

#include <inttypes.h>
#include <string.h>

static _Atomic uint64_t node_count;
static atomic_bool out_of_memory, has_regions;
THREAD_LOCAL bool nodes_are_unasked;

/* `model` has the type, kind, parent and site. */
static struct live_node *new_node(struct thread *thread, struct live_node model, const char *name)
{
    size_t size = live_node_size(model.kind);
    size_t length = strnlen(name, NAME_LIMIT);
    if (!thread_reserve_slot(thread) || !store_lock())
        return NULL;
    struct live_node *node = store_new_record(model.record.type, size + length + 1);
    if (node) {
        char *text = memcpy((char *)node + size, name, length);
        const struct live_node *parent = model.parent ? store_at(model.parent) : NULL;
        model.record = node->record;
        model.depth = (parent ? parent->depth : 0) + live_node_is_level(&model);
        model.thread = thread_ref(thread, thread);
        model.name = thread_ref(thread, text);
        if (kind_is(model.kind, KIND_IN_TREE) && !kind_is(model.kind, KIND_OWN_CLOCK))
            model.address = (uintptr_t)text; /* which no caller has */
        if (size == sizeof(struct live_call))
            model.whole = kind_is(model.kind, KIND_PART) ? model.parent : thread_ref(thread, node);
        model.shortest = UINT64_MAX;
        *node = model;
        store_publish(node);
    }
    store_unlock();
    return node;
}

bool nodes_plant(struct thread *thread, live_ref path)
{
    if (!thread->overflow) {
        struct live_node model = {.record.type = LIVE_NODE, .kind = NODE_OVERFLOW};
        thread->overflow = (struct live_call *)new_node(thread, model, "overflow");
        if (!thread->overflow)
            return false;
    }
    uint64_t key = (uint64_t)path + 1;
    live_ref anchor = thread_find(thread, UNDER_ANCHORS, key);
    if (!anchor) {
        struct live_node model = {.record.type = LIVE_ANCHOR, .parent = path};
        const struct live_node *node = new_node(thread, model, "");
        if (!node)
            return false;
        anchor = thread_ref(thread, node);
        thread_remember(thread, UNDER_ANCHORS, key, anchor);
    }
    thread->live.current = anchor;
    return true;
}

static bool first_time(atomic_bool *seen)
{
    return !*seen && !atomic_exchange(seen, true);
}

static bool is_below_node_limit(void)
{
    static atomic_bool too_many;
    uint64_t most = recorder_settings()->max_nodes;
    if (node_count >= most && first_time(&too_many))
        recorder_warn("the call tree passed %" PRIu64 " nodes; new paths count as 'overflow'. "
                      "Use fewer region names, or raise max_nodes",
                      most);
    return node_count < most && !out_of_memory;
}

static bool is_below_depth_limit(live_ref parent)
{
    static atomic_bool too_deep;
    uint32_t depth = ((const struct live_node *)store_at(parent))->depth;
    if (depth >= DEPTH_LIMIT && first_time(&too_deep))
        recorder_warn("regions nest more than %d deep; deeper visits count as 'overflow'. "
                      "Is a region begun and never ended?",
                      DEPTH_LIMIT);
    return depth < DEPTH_LIMIT;
}

/* Whether the thread's current node may have another child. If not, warns once. */
static bool has_room_for_child(struct thread *thread)
{
    return !thread->live.hidden_count && is_below_depth_limit(thread->live.current) &&
           is_below_node_limit();
}

static struct live_node *add_counted(struct thread *thread, struct slot slot,
                                     struct live_node model, const char *name)
{
    struct live_node *node = new_node(thread, model, name);
    if (!node) {
        if (!store_lock_would_fail() && first_time(&out_of_memory))
            recorder_warn("the call tree has no more memory; new paths count as 'overflow'");
        return NULL;
    }
    runaway_watch(++node_count, thread_ref(thread, node));
    if (!kind_is(model.kind, KIND_UNASKED) && !nodes_are_unasked)
        has_regions = true;
    thread_remember(thread, slot.parent, slot.key, thread_ref(thread, node));
    return node;
}

/* A new child of the current node, remembered under `key`. Null, with a warning, if memory is
 * short. Past NAME_LIMIT the name is cut. */
static struct live_node *add_child(struct thread *thread, uint64_t key, enum node_kind kind,
                                   const char *name, live_ref site)
{
    struct live_node model = {
        .record.type = LIVE_NODE, .kind = kind, .parent = thread->live.current, .site = site};
    return add_counted(thread, (struct slot){.key = key, .parent = model.parent}, model, name);
}

struct live_node *nodes_find_named(struct thread *thread, const char *name, enum node_kind kind)
{
    if (thread->live.hidden_count)
        return NULL;
    live_ref parent = thread->live.current;
    uint64_t key = nodes_name_key(name, kind);
    for (live_ref ref; (ref = thread_find(thread, parent, key)); key = (key + 1) | HASHED_KEY)
        if (node_has_name(thread_at(thread, ref), name, kind))
            return thread_at(thread, ref);
    if (!has_room_for_child(thread))
        return NULL;
    names_check(name);
    return add_child(thread, key, kind, name, 0);
}

/* The node outlasts the address, so it is also known by its site. Two copies of one plugin that are
 * loaded at once have a node each, since a node has one address. */
static struct live_node *find_in_plugin(struct thread *thread, uint64_t key, enum node_kind kind,
                                        const char *name, live_ref site)
{
    live_ref parent = thread->live.current, ref;
    uint64_t lasting = hash_add(nodes_name_key(name, kind), site) | HASHED_KEY;
    struct live_node *node = NULL;
    for (; !node && (ref = thread_find(thread, parent, lasting));
         lasting = (lasting + 1) | HASHED_KEY) {
        node = thread_at(thread, ref);
        if (node->site != site || !node_has_name(node, name, kind) ||
            thread_find(thread, parent, node->address) == ref)
            node = NULL;
    }
    if (!node && has_room_for_child(thread))
        node = add_child(thread, lasting, kind, name, site);
    return node && plugins_remember(thread, parent, key, thread_ref(thread, node)) ? node : NULL;
}

bool nodes_may_find(struct thread *thread, uintptr_t site)
{
    bool may_be_in_plugin =
        recorder_settings()->callers > 1 || !permanent_contains(thunks_resolve(site));
    return (thread->forgot_keys && may_be_in_plugin) || has_room_for_child(thread);
}

struct live_node *nodes_find_by_address(struct thread *thread, uint64_t key, enum node_kind kind,
                                        const char *name, live_ref site)
{
    live_ref known = thread_find(thread, thread->live.current, key);
    if (known)
        return thread_at(thread, known);
    struct live_node *node = NULL;
    if (modules_site_is_in_plugin(site))
        node = find_in_plugin(thread, key, kind, name, site);
    else if (has_room_for_child(thread))
        node = add_child(thread, key, kind, name, site);
    if (node)
        node->address = key;
    return node;
}

struct live_node *nodes_find_at(struct thread *thread, uintptr_t site, enum node_kind kind,
                                const char *name)
{
    if (thread->live.hidden_count)
        return NULL;
    /* One site may call several functions, through a pointer. */
    uint64_t key = kind_is(kind, KIND_CALL)
                       ? hash_add(nodes_name_key(name, kind), site) | HASHED_KEY
                       : nodes_site_key(site);
    live_ref known = thread_find(thread, thread->live.current, key);
    if (known)
        return thread_at(thread, known);
    live_ref record = nodes_may_find(thread, site) ? modules_add_site(site, 0) : 0;
    return record ? nodes_find_by_address(thread, key, kind, name, record) : NULL;
}

uint64_t nodes_name_key(const char *name, enum node_kind kind)
{
    return hash_add(hash_bytes(name, strnlen(name, NAME_LIMIT)), kind) | HASHED_KEY;
}

bool node_has_name(const struct live_node *node, const char *name, enum node_kind kind)
{
    return node->kind == kind && strncmp(store_at(node->name), name, NAME_LIMIT) == 0;
}

/* For a node that is not found from the current one. */
static ALWAYS_INLINE struct live_node *find_apart(struct thread *thread, live_ref parent,
                                                  enum node_kind kind, const char *name,
                                                  uint64_t number)
{
    struct slot slot = {.key = hash_add(nodes_name_key(name, kind), number),
                        .parent = parent ? parent : UNDER_ROWS};
    for (live_ref ref; (ref = thread_find(thread, slot.parent, slot.key |= HASHED_KEY));
         slot.key++) {
        struct live_node *node = thread_at(thread, ref);
        if (node->number == number && node_has_name(node, name, kind))
            return node;
    }
    names_check(name);
    struct live_node model = {
        .record.type = LIVE_NODE, .kind = kind, .parent = parent, .number = number};
    bool has_room = (!parent || is_below_depth_limit(parent)) && is_below_node_limit();
    return has_room ? add_counted(thread, slot, model, name) : NULL;
}

struct live_node *nodes_find_row(struct thread *thread, enum node_kind kind, const char *name,
                                 uint64_t number)
{
    return find_apart(thread, 0, kind, name, number);
}

static NEVER_INLINE struct live_node *add_row_at(struct thread *thread, uintptr_t address,
                                                 enum node_kind kind, const char *name)
{
    live_ref site = thread->forgot_keys || is_below_node_limit() ? modules_add_site(address, 0) : 0;
    if (!site)
        return NULL;
    /* The row outlasts the address of a plugin, so it is also known by its site. */
    struct slot lasting = {.key = site, .parent = UNDER_ROWS};
    live_ref known = thread_find(thread, lasting.parent, lasting.key);
    struct live_node model = {.record.type = LIVE_NODE, .kind = kind, .site = site};
    struct live_node *row = known                   ? thread_at(thread, known)
                            : is_below_node_limit() ? add_counted(thread, lasting, model, name)
                                                    : NULL;
    if (row && modules_site_is_in_plugin(site))
        plugins_remember(thread, UNDER_ROWS, nodes_site_key(address), thread_ref(thread, row));
    else if (row && thread_reserve_slot(thread))
        thread_remember(thread, UNDER_ROWS, nodes_site_key(address), thread_ref(thread, row));
    return row;
}

struct live_node *nodes_find_row_at(struct thread *thread, uintptr_t site, enum node_kind kind,
                                    const char *name)
{
    live_ref known = thread_find(thread, UNDER_ROWS, nodes_site_key(site));
    return known ? thread_at(thread, known) : add_row_at(thread, site, kind, name);
}

struct live_node *nodes_find_under(struct thread *thread, live_ref path, enum node_kind kind,
                                   const char *name, uint64_t number)
{
    return find_apart(thread, path, kind, name, number);
}

struct live_node *nodes_find_like(struct thread *thread, const struct live_node *model,
                                  live_ref site, bool *is_new)
{
    const char *name = thread_at(thread, model->name);
    uint64_t key = hash_add(hash_add(nodes_name_key(name, model->kind), site), 1) | HASHED_KEY;
    for (live_ref ref; (ref = thread_find(thread, thread->live.current, key));
         key = (key + 1) | HASHED_KEY) {
        struct live_node *node = thread_at(thread, ref);
        if (node->site == site && node_has_name(node, name, model->kind))
            return node;
    }
    struct live_node *node =
        has_room_for_child(thread) ? add_child(thread, key, model->kind, name, site) : NULL;
    if (node)
        node->classes = model->classes;
    *is_new = node != NULL;
    return node;
}

live_ref nodes_find_path(struct thread *thread, live_ref node, const char *name, live_ref site,
                         bool *is_new)
{
    uint64_t key = hash_add(nodes_name_key(name, NODE_CALL_PATH), site) | HASHED_KEY;
    for (live_ref ref; (ref = thread_find(thread, node, key)); key = (key + 1) | HASHED_KEY) {
        const struct live_node *path = thread_at(thread, ref);
        if (path->site == site && node_has_name(path, name, NODE_CALL_PATH))
            return ref;
    }
    struct live_node model = {.record.type = LIVE_NODE,
                              .kind = NODE_CALL_PATH,
                              .parent = node,
                              .site = site,
                              .classes = ((struct live_node *)thread_at(thread, node))->classes};
    const struct live_node *path = new_node(thread, model, name);
    if (!path)
        return 0;
    thread_remember(thread, node, key, thread_ref(thread, path));
    *is_new = true;
    return thread_ref(thread, path);
}

bool nodes_include_regions(void)
{
    return has_regions;
}
