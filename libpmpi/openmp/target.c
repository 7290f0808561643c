/* The numbers and signatures here are those of OpenMP 5.1, chapter 4. */
#include "libpmpi/openmp/target.h"

#include "core/event/threads.h"
#include "core/loaded.h"
#include "core/record/recorder.h"
#include "core/thread_exit.h"
#include "libpmpi/openmp/target_devices.h"
#include "libpmpi/openmp/team.h"

#include <errno.h>
#include <stdlib.h>

enum { TASK_CREATE = 5, DEVICE_INITIALIZE = 12, TARGET = 33, DATA_OPERATION = 34, SUBMIT = 35 };
enum { TARGET_TASK = 8 };
enum { TARGET_REGION = 1, ENTER_DATA, EXIT_DATA, UPDATE, NOWAIT_KINDS = 8 };
enum { ALLOCATE = 1, COPY_IN, COPY_OUT, DELETE, ASYNC_OPERATIONS = 16 };

/* A target construct, or a routine such as omp_target_memcpy(). */
struct construct {
    struct heritage launch;
    struct device_visit queued; /* work that ends with it; its start is 0 if there is none */
};

/* A thread is in one construct at a time. */
struct offloader {
    struct construct own, *open; /* that of a task with `nowait`, or `own`; or null */
    struct device_call call;
    struct target_device device;
    struct heritage home; /* what it had inherited before the task */
    uint64_t began;       /* its present piece of work */
    uint32_t stream;      /* from 1 */
    struct heritage task; /* the launch of the target task that it runs, if `in_task` */
    bool is_routine, in_kernel, in_task;
};

/* Static thread-local memory is scarce for a library that may be opened with dlopen. */
static THREAD_LOCAL struct offloader *here;

static ompt_set_callback *set_callback;
static _Atomic uintptr_t runtime_start, runtime_size; /* its code, once it has a device */

static void free_state(void *state)
{
    here = NULL;
    free(state);
}

/* False if memory is short. */
static bool have_state(void)
{
    static struct thread_exit hook = {.call = free_state};
    if (here)
        return true;
    int saved_errno = errno;
    here = calloc(1, sizeof *here);
    thread_exit_arrange(&hook, here);
    errno = saved_errno;
    return here;
}

static uint64_t now(void)
{
    return clock_nanoseconds(CLOCK_REALTIME);
}

/* OpenMP has no streams, but the work of one thread does not overlap. */
static uint64_t own_stream(void)
{
    static _Atomic uint32_t count;
    if (!here->stream)
        here->stream = ++count;
    return here->stream - 1;
}

static void end_queued(struct construct *construct)
{
    if (!construct->queued.start)
        return;
    construct->queued.length = ticks_between(construct->queued.start, now());
    device_record(&construct->queued);
    construct->queued.start = 0;
}

/* The wait for a kernel may fall into a later copy, which must not get the blame. So a kernel lasts
 * to the construct's end, as the last copy does if there is none. */
static void queue(struct construct *construct, struct device_visit visit)
{
    static atomic_bool is_told;
    if (!is_told && !atomic_exchange(&is_told, true))
        recorder_warn("OpenMP gives no times from its GPUs, so these are estimates: a kernel lasts "
                      "until its target region ends, and includes the copies after it");
    struct device_visit *queued = &construct->queued;
    if (queued->start && queued->kind == NODE_DEVICE && visit.kind != NODE_DEVICE) {
        visit.length = 0;
        device_record(&visit);
        return;
    }
    if (queued->start) {
        queued->length = ticks_between(queued->start, visit.start);
        device_record(queued);
    }
    *queued = visit;
}

/* For the piece of work whose callback has just ended. */
static void report(struct target_device device, struct device_visit visit)
{
    if (!here->open || device.timing == TARGET_ELSEWHERE)
        return;
    visit.launch = here->open->launch;
    visit.device = device.id;
    visit.stream = own_stream();
    visit.start = here->began;
    visit.length = ticks_between(here->began, now());
    if (device.timing == TARGET_EXACT)
        device_record(&visit);
    else
        queue(here->open, visit);
}

static void begin_call(const char *name, unsigned classes, const void *caller)
{
    here->call = device_call_begin(&openmp_runtime, name, classes, (uintptr_t)caller);
    here->own = (struct construct){.launch = device_launch()};
    here->open = &here->own;
}

static void end_call(void)
{
    end_queued(&here->own);
    device_call_end(here->call);
    here->open = NULL;
}

static struct construct *construct_of(const union ompt_data *task)
{
    return task && task->value > LAST_MARK ? task->pointer : NULL;
}

/* Another thread will run the task, so its path is taken here. */
static void on_task_create(union ompt_data *parent, const void *frame, union ompt_data *task,
                           int flags, int has_dependences, const void *caller)
{
    (void)parent, (void)frame, (void)has_dependences;
    if (!(flags & TARGET_TASK))
        return;
    int saved_errno = errno;
    struct construct *construct = task->pointer = calloc(1, sizeof *construct);
    errno = saved_errno;
    if (!construct)
        return;
    struct device_call call = device_call_begin(&openmp_runtime, "omp target nowait",
                                                CALL_LAUNCH | CALL_NONBLOCKING, (uintptr_t)caller);
    construct->launch = device_launch();
    device_call_end(call);
}

void target_end_task(union ompt_data *task)
{
    struct construct *construct = construct_of(task);
    if (!construct)
        return;
    end_queued(construct);
    task->pointer = NULL;
    int saved_errno = errno;
    free(construct);
    errno = saved_errno;
}

void target_run_task(const union ompt_data *task)
{
    const struct construct *construct = construct_of(task);
    if (construct && have_state())
        here->task = construct->launch;
    if (here)
        here->in_task = construct;
}

static void begin_construct(int kind, struct construct *deferred, const void *caller)
{
    static const char *const names[] = {[ENTER_DATA] = "omp target enter data",
                                        [EXIT_DATA] = "omp target exit data",
                                        [UPDATE] = "omp target update"};
    kind &= ~NOWAIT_KINDS;
    here->open = deferred;
    here->home = thread_inherited;
    if (deferred && here->device.timing == TARGET_ELSEWHERE)
        thread_adopt(deferred->launch); /* for the calls that the other adapter sees */
    else if (!deferred && kind >= ENTER_DATA && kind <= UPDATE)
        begin_call(names[kind], CALL_COPY, caller);
    else if (!deferred)
        begin_call("omp target", CALL_LAUNCH | CALL_COPY, caller);
}

static void on_target(int kind, int scope, int device, union ompt_data *task,
                      union ompt_data *target_task, union ompt_data *target, const void *caller)
{
    (void)target;
    if (!have_state())
        return;
    if (scope & SCOPE_BEGIN) {
        here->device = target_devices_use(device);
        /* LLVM gives a target task as the one that encounters the construct. */
        struct construct *deferred = construct_of(target_task);
        begin_construct(kind, deferred ? deferred : construct_of(task), caller);
    }
    if (!(scope & SCOPE_END) || !here->open)
        return;
    if (here->open == &here->own)
        end_call();
    else if (here->device.timing == TARGET_ELSEWHERE)
        thread_adopt(here->home);
    here->open = NULL;
}

static void report_copy(int from, int to, uint64_t bytes)
{
    struct target_device source = target_devices_use(from), target = target_devices_use(to);
    enum copy_direction direction = !source.timing   ? COPY_TO_DEVICE
                                    : !target.timing ? COPY_TO_HOST
                                    : from == to     ? COPY_WITHIN_DEVICE
                                                     : COPY_BETWEEN_DEVICES;
    report(source.timing ? source : target,
           (struct device_visit){.kind = NODE_DEVICE_COPY, .direction = direction, .bytes = bytes});
}

/* In a target task it serves omp_target_memcpy_async(), whose call is over. */
static void begin_routine(int operation, const void *caller)
{
    if (here->in_task) {
        here->call = (struct device_call){0};
        here->own = (struct construct){.launch = here->task};
        here->open = &here->own;
    } else if (operation == ALLOCATE || operation == DELETE) {
        begin_call(operation == ALLOCATE ? "omp_target_alloc" : "omp_target_free", CALL_ALLOCATE,
                   caller);
    } else {
        begin_call("omp_target_memcpy", CALL_COPY, caller);
    }
}

static void on_data(int scope, union ompt_data *target_task, union ompt_data *target,
                    const uint64_t *id, int operation, const void *source, int from,
                    const void *destination, int to, size_t bytes, const void *caller)
{
    (void)target_task, (void)target, (void)id, (void)source, (void)destination;
    operation &= ~ASYNC_OPERATIONS;
    if (operation < ALLOCATE || operation > DELETE || !have_state())
        return;
    bool copies = operation == COPY_IN || operation == COPY_OUT;
    if (scope & SCOPE_BEGIN) {
        here->is_routine = !here->open;
        if (here->is_routine)
            begin_routine(operation, caller);
        here->began = now();
    }
    if (scope & SCOPE_END && copies)
        report_copy(from, to, bytes);
    if (scope & SCOPE_END && here->is_routine)
        end_call();
}

static void on_submit(int scope, union ompt_data *target, const uint64_t *id, unsigned teams)
{
    (void)target, (void)id, (void)teams;
    if (!here)
        return;
    here->in_kernel = !(scope & SCOPE_END);
    if (scope & SCOPE_BEGIN)
        here->began = now();
    if (scope & SCOPE_END)
        report(here->device, (struct device_visit){.kind = NODE_DEVICE});
}

/* Only a program with devices pays for hearing of its tasks. */
static void on_device(int number, const char *type, const void *device, ompt_function look_up,
                      const char *documentation)
{
    (void)device, (void)look_up, (void)documentation;
    target_devices_note(number, type);
    if (runtime_size)
        return;
    struct loaded runtime = loaded_at((uintptr_t)set_callback);
    const ElfW(Phdr) *code = loaded_segment_at(runtime, (uintptr_t)set_callback);
    if (code && *runtime.path) {
        runtime_start = runtime.base + code->p_vaddr;
        runtime_size = code->p_memsz;
    }
    set_callback(TASK_CREATE, (ompt_function)on_task_create);
}

bool target_hides_region(const union ompt_data *task, uintptr_t site)
{
    if ((here && here->in_kernel) || (task && task->value == IS_HIDDEN))
        return true;
    /* One that ends another's body is started by a jump, and seems to come from the runtime too. */
    bool is_outermost = task && !task->value && !member_has_company();
    return site - runtime_start < runtime_size && is_outermost;
}

void target_attach(ompt_set_callback *setter)
{
    set_callback = setter;
    set_callback(DEVICE_INITIALIZE, (ompt_function)on_device);
    set_callback(TARGET, (ompt_function)on_target);
    set_callback(DATA_OPERATION, (ompt_function)on_data);
    set_callback(SUBMIT, (ompt_function)on_submit);
}
