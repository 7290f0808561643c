#include "core/sample/frames.h"

#include "core/live/file_names.h"
#include "core/live/modules.h"
#include "core/live/store.h"
#include "core/live/table.h"
#include "core/record/recorder.h"

#include <string.h>
#include <sys/auxv.h>

#define CUT_STACK "(cut stack)"
#define UNKNOWN_CODE "(unknown code)"
#define OWN_CODE "(pmpiprof)"

/* Keys that are not under a frame or region. The other kind of parent is a module. */
enum { UNDER_ROOT = 1, UNDER_LINES };
enum { AT_ADDRESS, IN_FUNCTION };

/* All of these are guarded by the store's lock. */
static struct slot_table table;
static struct file_names file_names;
static uint64_t frame_count;
static bool ran_out;

/* The site of the instruction itself, or of the start of its function. 0 if there is no room. */
static live_ref site_at(const struct image *image, uintptr_t address)
{
    uint64_t offset = address - image->bias + 1; /* a site is a return address */
    uint64_t key = offset << 1 | AT_ADDRESS;
    live_ref site = table_find(&table, image->module, key);
    if (!site && table_reserve(&table) && (site = modules_record_site(image->module, offset, 0)))
        slot_table_add(&table, image->module, key, site);
    return site;
}

/* Ranks are interrupted at different addresses, so a frame stands for its whole function. */
static live_ref function_site(struct walk *walk, struct frame frame)
{
    uint64_t key = (frame.address - frame.image->bias) << 1 | IN_FUNCTION;
    live_ref site = table_find(&table, frame.image->module, key);
    if (site)
        return site;
    uintptr_t start = unwind_function_start(walk, frame);
    site = site_at(frame.image, start ? start : frame.address);
    if (site && table_reserve(&table))
        slot_table_add(&table, frame.image->module, key, site);
    return site;
}

/* Counts the sample in a frame that has a site or else a name. Returns 0 if there is no room. */
static live_ref count_in(const struct live_frame *model, const char *name, uint64_t nanoseconds)
{
    live_ref under = model->kind == NODE_LINE ? UNDER_LINES : UNDER_ROOT;
    under = model->parent ? model->parent : under;
    uint64_t key = *name ? hash_bytes(name, strlen(name)) | HASHED_KEY : model->site;
    if (key)
        key ^= (uint64_t)(model->cause * FRAME_STATES + model->state) << 32;
    live_ref ref = key ? table_find(&table, under, key) : 0;
    if (key && !ref && frame_count < recorder_settings()->max_nodes && table_reserve(&table) &&
        (ref = store_append(LIVE_FRAME, model, offsetof(struct live_frame, name), name))) {
        slot_table_add(&table, under, key, ref);
        frame_count++;
    }
    ran_out |= !ref;
    if (ref) {
        struct live_frame *frame = store_at(ref);
        frame->samples++;
        frame->nanoseconds += nanoseconds;
    }
    return ref;
}

/* Goes one frame down from `*parent`. */
static bool descend_to(live_ref *parent, struct live_frame *model, const char *name,
                       const struct sample *sample)
{
    model->parent = *parent;
    model->state = (uint8_t)sample->state;
    *parent = count_in(model, name, sample->nanoseconds);
    return *parent != 0;
}

static bool descend(live_ref *parent, live_ref site, const char *name, const struct sample *sample)
{
    return descend_to(parent, &(struct live_frame){.site = site, .kind = NODE_SAMPLE}, name,
                      sample);
}

static void add_system_call(live_ref at, const struct sample *sample)
{
    struct system_call *call = sample->system_call;
    struct live_frame model = {.kind = NODE_SYSTEM_CALL, .cause = (uint8_t)call->cause};
    if (descend_to(&at, &model, call->name, sample) && *call->file)
        descend_to(&at, &(struct live_frame){.kind = NODE_SAMPLED_FILE},
                   file_names_bound(&file_names, call->file), sample);
}

/* Whether the outermost frame is where the kernel or the C library starts a thread. */
static bool is_whole(struct walk *walk)
{
    const struct frame *outermost = &walk->frames[walk->count ? walk->count - 1 : 0];
    if (!walk->ended || walk->count == 0 || !outermost->image)
        return false;
    enum { ENTRY_SIZE = 128 };
    return outermost->image->role == IMAGE_STARTUP ||
           outermost->address - getauxval(AT_ENTRY) < ENTRY_SIZE;
}

/* How many frames there are from main, or from the thread's own function, inwards. */
static unsigned count_inside_startup(const struct walk *walk)
{
    unsigned count = walk->count > 1 ? walk->count - 1 : 1;
    while (count > 1 && walk->frames[count - 1].image->role == IMAGE_STARTUP)
        count--;
    return count;
}

static void count_line(struct frame frame, const struct sample *sample)
{
    struct live_frame model = {.site = site_at(frame.image, frame.address), .kind = NODE_LINE};
    descend_to(&(live_ref){0}, &model, "", sample);
}

static bool serves_profiler(const struct image *image)
{
    return image && (image->role == IMAGE_STARTUP || image->role == IMAGE_HELPER);
}

/* How many of the innermost frames work for the profiler, and only seem to be the program's. */
static unsigned count_inside_profiler(const struct walk *walk)
{
    unsigned count = 0;
    while (count < walk->count && serves_profiler(walk->frames[count].image))
        count++;
    const struct image *caller = count < walk->count ? walk->frames[count].image : NULL;
    return caller && caller->role == IMAGE_PROFILER ? count : 0;
}

/* The profiler's own frames are left out, and MPI's after the first. */
static void add_stack(struct walk *walk, struct sample sample)
{
    live_ref at = sample.region;
    bool whole = is_whole(walk);
    if (!whole && !descend(&at, 0, CUT_STACK, &sample))
        return;
    const char *leaf = NULL;
    struct frame innermost = {0};
    bool in_mpi = sample.call != NULL;
    /* A thread that is blocked there is in a wrapper, such as that of sigwait(). */
    unsigned hidden = sample.state & FRAME_BLOCKED ? 0 : count_inside_profiler(walk);
    for (unsigned i = whole ? count_inside_startup(walk) : walk->count; i-- > hidden;) {
        struct frame frame = walk->frames[i];
        if (!frame.image || frame.image->role == IMAGE_PROFILER) {
            leaf = frame.image ? OWN_CODE : UNKNOWN_CODE;
            continue;
        }
        bool is_mpi = frame.image->role == IMAGE_MPI;
        in_mpi |= is_mpi;
        if (is_mpi && sample.call)
            break;
        if (!descend(&at, function_site(walk, frame), "", &sample))
            return;
        leaf = NULL;
        if (is_mpi)
            break;
        /* The C library's line of a system call would tell nothing. */
        if (!sample.system_call || !innermost.image || frame.image->role != IMAGE_STARTUP)
            innermost = frame;
    }
    if (sample.call || leaf)
        descend(&at, 0, sample.call ? sample.call : leaf, &sample);
    else if (sample.system_call && !in_mpi)
        add_system_call(at, &sample);
    if (innermost.image)
        count_line(innermost, &sample);
}

bool frames_add(struct walk *walk, struct sample sample)
{
    if (!store_try_lock())
        return false;
    add_stack(walk, sample);
    store_unlock();
    return true;
}

bool frames_ran_out(void)
{
    return ran_out;
}
