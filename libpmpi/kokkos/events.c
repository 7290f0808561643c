/* Kokkos's kernels, fences, regions and copies. Its own start and end are of no use here: some
 * releases report an end in mid-run. */
#include "core/event/device.h"
#include "core/event/threads.h"
#include "core/event/tokens.h"
#include "core/record/names.h"
#include "core/record/recorder.h"
#include "core/thread_exit.h"
#include "libpmpi/kokkos/interface.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Declares further names for a function of this file. */
#define NAMES_FOR(function) __typeof__(function) __attribute__((alias(#function)))

/* The regions and copies that a thread has open, whose ends come with no id. */
struct kokkos_stack {
    uint64_t depth;
    visit_token tokens[2 * DEPTH_LIMIT];
};

static THREAD_LOCAL struct kokkos_stack *stack;
static bool fences_are_off;

EXPORT void kokkosp_request_tool_settings(uint32_t count, struct kokkos_settings *settings)
{
    if (count == 0)
        return;
    settings->requires_global_fencing = recorder_settings()->kokkos_fence;
    fences_are_off = !settings->requires_global_fencing;
}

/* Whether the kernel runs after its launch has returned, and no adapter times it then. */
static bool runs_unseen(uint32_t device)
{
    enum { TYPE_SHIFT = 24, CUDA = 2, HIP = 3, OPENMP_TARGET = 4, HPX = 5, SYCL = 7, OPENACC = 8 };
    uint32_t type = device >> TYPE_SHIFT;
    if (type == CUDA || type == OPENMP_TARGET)
        return !device_has_runtime(type == CUDA ? "CUDA" : "OpenMP");
    return type == HIP || type == HPX || type == SYCL || type == OPENACC;
}

static void begin_kernel(const char *name, uint32_t device, uint64_t *id)
{
    static atomic_bool warned;
    if (UNLIKELY(runs_unseen(device)) && fences_are_off && !warned) {
        warned = true;
        recorder_warn("a device kernel's time is its launch time, and the wait for it shows in the "
                      "next fence or copy. To time each kernel, use --kokkos-fence");
    }
    *id = token_begin_named(name_or_unnamed(name), NODE_KERNEL);
}

EXPORT NAMES_FOR(begin_kernel) kokkosp_begin_parallel_for, kokkosp_begin_parallel_reduce,
    kokkosp_begin_parallel_scan;

/* A fence that Kokkos makes for the tool's sake is part of the kernel's time. */
EXPORT void kokkosp_begin_fence(const char *name, uint32_t device, uint64_t *id)
{
    (void)device;
    name = name_or_unnamed(name);
    *id = strstr(name, "Kokkos Profile Tool Fence") ? 0 : token_begin_named(name, NODE_FENCE);
}

static void end_by_id(uint64_t id)
{
    token_end(id);
}

EXPORT NAMES_FOR(end_by_id) kokkosp_end_parallel_for, kokkosp_end_parallel_reduce,
    kokkosp_end_parallel_scan, kokkosp_end_fence;

static void free_stack(void *own)
{
    stack = NULL;
    free(own);
}

static void make_stack(void)
{
    static struct thread_exit hook = {.call = free_stack};
    int saved_errno = errno;
    stack = calloc(1, sizeof *stack);
    thread_exit_arrange(&hook, stack);
    errno = saved_errno;
}

static visit_token push(const char *name, enum node_kind kind)
{
    if (!stack && thread_get())
        make_stack();
    if (!stack || stack->depth++ >= COUNT_OF(stack->tokens))
        return 0;
    return stack->tokens[stack->depth - 1] = token_begin_named(name, kind);
}

static void pop(void)
{
    if (!stack || stack->depth == 0)
        recorder_warn("Kokkos popped a region that was not pushed on that thread; it was ignored");
    else if (--stack->depth < COUNT_OF(stack->tokens))
        token_end(stack->tokens[stack->depth]);
}

EXPORT NAMES_FOR(pop) kokkosp_pop_profile_region, kokkosp_end_deep_copy;

EXPORT void kokkosp_push_profile_region(const char *name)
{
    push(name_or_unnamed(name), NODE_REGION);
}

enum { SHOWN_LABEL = 200 };

/* Writes "label (space)". printf would take too much of a small stack. */
static char *describe(char *text, const char *label, const struct kokkos_space *space)
{
    label = name_or_unnamed(label);
    text = stpcpy(mempcpy(text, label, strnlen(label, SHOWN_LABEL)), " (");
    return stpcpy(mempcpy(text, space->name, strnlen(space->name, sizeof space->name)), ")");
}

EXPORT void kokkosp_begin_deep_copy(struct kokkos_space to, const char *to_label,
                                    const void *to_data, struct kokkos_space from,
                                    const char *from_label, const void *from_data, uint64_t bytes)
{
    (void)to_data, (void)from_data;
    char name[2 * (SHOWN_LABEL + sizeof to.name + sizeof " () -> ")];
    describe(stpcpy(describe(name, from_label, &from), " -> "), to_label, &to);
    token_add(push(name, NODE_COPY), ROLE_BYTES_COPIED, bytes);
}

EXPORT void kokkosp_declare_metadata(const char *key, const char *value)
{
    if (key && *key && value)
        recorder_set_fact(&(struct fact){.scope = FACT_PROGRAM, .key = key, .text = value});
}
