#include "core/sample/frames.h"

#include "core/live/file_names.h"
#include "core/live/modules.h"
#include "core/live/store.h"
#include "core/live/table.h"
#include "core/python/sites.h"
#include "core/record/recorder.h"
#include "core/sample/script_frames.h"
#include "core/static_code.h"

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
static struct mixed_stack mixed;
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
    uint64_t key = *name ? hash_text(name) | HASHED_KEY : model->site;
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

static bool serves_profiler(const struct image *image)
{
    return image && (image->role == IMAGE_STARTUP || image->role == IMAGE_HELPER);
}

static bool is_profilers(struct frame frame)
{
    return frame.image && (frame.image->role == IMAGE_PROFILER || static_code_holds(frame.address));
}

/* How many of the innermost frames work for the profiler, and only seem to be the program's. */
static unsigned count_inside_profiler(const struct walk *walk)
{
    unsigned count = 0;
    while (count < walk->count && serves_profiler(walk->frames[count].image))
        count++;
    return count < walk->count && is_profilers(walk->frames[count]) ? count : 0;
}

/* A sample on its way down the tree of frames. */
struct descent {
    const struct sample *sample;
    struct walk *walk;
    const struct frame *natives; /* those in `mixed` */
    live_ref at;
    const char *leaf;                    /* stands for the latest frames, which have no site */
    const struct mixed_frame *innermost; /* whose line counts */
    bool in_mpi;
};

enum step { STEP_ON, STEP_LAST, STEP_NO_ROOM };

/* The profiler's own frames are left out, and MPI's after the first. */
static enum step pass_native(struct descent *descent, const struct mixed_frame *place)
{
    const struct sample *sample = descent->sample;
    struct frame frame = descent->natives[place->index];
    if (!frame.image || is_profilers(frame)) {
        descent->leaf = frame.image ? OWN_CODE : UNKNOWN_CODE;
        /* Nothing else tells the frames of a static MPI from the program's. */
        return static_code_is_wrapper(frame.address) ? STEP_LAST : STEP_ON;
    }
    bool is_mpi = frame.image->role == IMAGE_MPI;
    descent->in_mpi |= is_mpi;
    if (is_mpi && sample->call)
        return STEP_LAST;
    descent->leaf = NULL;
    if (!descend(&descent->at, function_site(descent->walk, frame), "", sample))
        return STEP_NO_ROOM;
    if (is_mpi)
        return STEP_LAST;
    /* A line of a language's library would tell nothing about a system call, or about a script. */
    bool is_plumbing =
        descent->innermost && ((descent->innermost->is_python && serves_profiler(frame.image)) ||
                               (sample->system_call && frame.image->is_runtime));
    if (!is_plumbing)
        descent->innermost = place;
    return STEP_ON;
}

static enum step pass_script(struct descent *descent, const struct mixed_frame *place)
{
    live_ref site = python_function_site(&mixed.memory, mixed.scripts.frames[place->index]);
    /* A sample can meet a frame that is half made, or whose code is being freed. */
    if (!site && mixed.memory.failed) {
        descent->leaf = UNKNOWN_CODE;
        return STEP_ON;
    }
    descent->leaf = NULL;
    descent->innermost = place;
    return descend(&descent->at, site, "", descent->sample) ? STEP_ON : STEP_NO_ROOM;
}

static void count_line(const struct descent *descent)
{
    unsigned index = descent->innermost->index;
    struct live_frame model = {.kind = NODE_LINE};
    model.site = descent->innermost->is_python
                     ? python_line_site(&mixed.memory, mixed.scripts.frames[index], 0)
                     : site_at(descent->natives[index].image, descent->natives[index].address);
    if (!model.site && descent->innermost->is_python && mixed.memory.failed)
        return;
    if (descent->sample->system_call && !descent->in_mpi)
        model.cause = (uint8_t)descent->sample->system_call->cause;
    descend_to(&(live_ref){0}, &model, "", descent->sample);
}

/* Fills in `mixed`, and returns the innermost of its native frames. */
static const struct frame *mix_stack(struct walk *walk, const struct sample *sample, bool is_whole)
{
    /* A thread that is blocked there is in a wrapper, such as that of sigwait(). */
    unsigned hidden = sample->state & FRAME_BLOCKED ? 0 : count_inside_profiler(walk), count = 0;
    uintptr_t addresses[MOST_FRAMES];
    for (unsigned i = hidden, end = is_whole ? count_inside_startup(walk) : walk->count; i < end;
         i++)
        addresses[count++] = walk->frames[i].address;
    script_frames_mix(&mixed, &walk->pages, sample->thread, addresses, count);
    return walk->frames + hidden;
}

static void add_stack(struct walk *walk, const struct sample *sample)
{
    bool whole = is_whole(walk);
    struct descent descent = {.sample = sample,
                              .walk = walk,
                              .natives = mix_stack(walk, sample, whole),
                              .at = sample->region,
                              .in_mpi = sample->call != NULL};
    bool is_cut = mixed.scripts.count ? mixed.scripts.is_cut : !whole;
    if (is_cut && !descend(&descent.at, 0, CUT_STACK, sample))
        return;
    enum step step = STEP_ON;
    for (unsigned i = mixed.count; step == STEP_ON && i-- > 0;)
        step = (mixed.frames[i].is_python ? pass_script : pass_native)(&descent, &mixed.frames[i]);
    if (step == STEP_NO_ROOM)
        return;
    if (sample->call || descent.leaf)
        descend(&descent.at, 0, sample->call ? sample->call : descent.leaf, sample);
    else if (sample->system_call && !descent.in_mpi)
        add_system_call(descent.at, sample);
    if (descent.innermost)
        count_line(&descent);
}

bool frames_add(struct walk *walk, struct sample sample)
{
    if (!store_try_lock())
        return false;
    add_stack(walk, &sample);
    store_unlock();
    return true;
}

bool frames_ran_out(void)
{
    return ran_out;
}
