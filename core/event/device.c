/* The reporting thread keeps the node of a visit. The reader joins those of one path. */
#include "core/event/device.h"

#include "core/event/threads.h"
#include "core/event/visits.h"
#include "core/paths/paths.h"
#include "core/record/devices.h"
#include "core/record/nodes.h"
#include "core/record/recorder.h"
#include "core/record/trace.h"

#include <errno.h>

/* `to` is zeroed. */
static void copy_text(char *to, size_t room, const char *text)
{
    if (text)
        memcpy(to, text, strnlen(text, room - 1));
}

device_id device_declare(const struct device_runtime *runtime, int32_t index, const char *name,
                         const char *identity)
{
    struct device model = {.index = index};
    copy_text(model.runtime, sizeof model.runtime, runtime->name);
    copy_text(model.name, sizeof model.name, name);
    copy_text(model.identity, sizeof model.identity, identity);
    int saved_errno = errno;
    device_id id = recorder_ensure_on() ? devices_add(&model) : 0;
    errno = saved_errno;
    return id;
}

/* It stands where a wrapper does for an MPI call: the trails of paths start at its caller. */
NEVER_INLINE struct device_call device_call_begin(const struct device_runtime *runtime,
                                                  const char *name, unsigned classes,
                                                  uintptr_t site)
{
    __builtin_unwind_init();
    bool is_for_mpi = this_thread->live.call || thread_mutes;
    struct thread *thread = is_for_mpi ? NULL : thread_get_beginning(NODE_CALL, name);
    if (!thread)
        return (struct device_call){0};
    struct live_node *node = site ? nodes_find_at(thread, site, NODE_CALL, name)
                                  : nodes_find_named(thread, name, NODE_CALL);
    if (node) {
        node->classes = classes;
        node = paths_find_call(thread, node, runtime->libraries,
                               (uintptr_t)__builtin_return_address(0),
                               (uintptr_t)__builtin_dwarf_cfa());
    }
    visit_token token = token_begin(thread, node, name, NODE_CALL);
    bool is_timed = node && !thread->paused;
    return (struct device_call){token, is_timed ? clock_nanoseconds(CLOCK_REALTIME) : 0};
}

/* The node's visit is over, so its start is free to show how long a rank that dies had run. */
static void show_life(const struct thread *thread, struct live_node *node)
{
    node->entered = thread_time(thread);
}

void device_call_end(struct device_call call)
{
    uint64_t end = call.start ? clock_nanoseconds(CLOCK_REALTIME) : 0;
    token_end(call.token);
    struct thread *thread = call.start ? thread_get_recording() : NULL;
    if (!thread || thread->paused)
        return;
    if (!(call.token & HASHED_KEY))
        show_life(thread, thread_at(thread, (live_ref)call.token));
    int saved_errno = errno;
    devices_add_call(thread, (live_ref)call.token, (struct period){call.start, end});
    errno = saved_errno;
}

struct heritage device_launch(void)
{
    const struct thread *thread = thread_get();
    return (struct heritage){thread_heritage().path, !thread || thread->paused};
}

static enum copy_direction direction_of(const struct device_visit *visit)
{
    bool has_one = visit->kind == NODE_DEVICE_COPY && visit->direction < COPY_DIRECTIONS;
    return has_one ? visit->direction : COPY_UNKNOWN;
}

static const char *name_of(const struct device_visit *visit)
{
    if (visit->name && *visit->name)
        return visit->name;
    if (visit->kind == NODE_DEVICE_COPY)
        return copy_direction_words[direction_of(visit)];
    return visit->kind == NODE_DEVICE_FILL    ? "fill"
           : visit->kind == NODE_DEVICE_GRAPH ? "graph"
                                              : ""; /* see io/runtime_frames.h */
}

visit_token device_record(const struct device_visit *visit)
{
    struct thread *thread = visit->launch.paused ? NULL : thread_get_recording();
    if (!thread)
        return 0;
    struct device_work work = {visit->kind,
                               visit->device,
                               visit->stream,
                               visit->bytes,
                               {visit->start, visit->start + visit->length}};
    int saved_errno = errno;
    uint16_t track = devices_add_work(thread, &work);
    errno = saved_errno;
    struct live_node *node = nodes_find_under(thread, visit->launch.path, visit->kind,
                                              name_of(visit), direction_of(visit));
    if (!node) {
        node_count_visit(&thread->overflow->node, 0);
        return 0;
    }
    show_life(thread, node);
    node_count_visit(node, visit->length);
    if (track != NO_TRACK && trace_is_on(thread))
        trace_device_visit(thread, node, track, visit->start, visit->length, visit->bytes);
    visit_token token = thread_ref(thread, node);
    if (visit->bytes)
        token_add(token, visit->kind == NODE_DEVICE_FILL ? ROLE_BYTES_FILLED : ROLE_BYTES_COPIED,
                  visit->bytes);
    return token;
}

void device_note_dropped(uint64_t count)
{
    if (!count || recorder_state != RECORDER_ON)
        return;
    int saved_errno = errno;
    devices_add_dropped(count);
    recorder_warn("a device's runtime lost records of its work, so the counts and times of "
                  "devices are too low. The table device_losses says how many");
    errno = saved_errno;
}

void device_note_silence(uint64_t since)
{
    if (recorder_state != RECORDER_ON)
        return;
    device_note_dropped(1);
    int saved_errno = errno;
    devices_add_silence(since);
    errno = saved_errno;
}
