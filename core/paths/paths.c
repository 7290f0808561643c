#include "core/paths/paths.h"

#include "core/live/modules.h"
#include "core/live/store.h"
#include "core/own_stack.h"
#include "core/paths/callers.h"
#include "core/prefix.h"
#include "core/python/sites.h"
#include "core/record/nodes.h"
#include "core/record/plugins.h"
#include "core/record/recorder.h"
#include "core/sample/script_frames.h"
#include "core/thread_stack.h"

#include <inttypes.h>

static _Atomic enum { UNTRIED, LOADING, LOADED, MISSING } unwinder;
static _Atomic uint64_t path_count, call_count; /* of MPI, and of other runtimes */

static void load(void *unused)
{
    (void)unused;
    bool loaded = unwind_load() == STATUS_OK;
    if (!loaded)
        recorder_warn("call paths need libunwind, so MPI calls are known by their call site alone. "
                      "Install it, or set call_paths=off: %s",
                      status_message());
    unwinder = loaded ? LOADED : MISSING;
}

/* No thread waits for the one that loads, which may be waiting for its constructors. */
void paths_prepare(void)
{
    __typeof__(+unwinder) untried = UNTRIED;
    if (unwinder == UNTRIED && recorder_settings()->call_paths &&
        atomic_compare_exchange_strong(&unwinder, &untried, LOADING))
        own_stack_run_open(load, NULL);
}

/* A key that plugins.h takes away when anything is unloaded. */
enum { TRAILS_HOLD = 1 };

void paths_take_news(struct thread *thread)
{
    struct trails *trails = &thread->trails;
    if (!recorder_settings()->call_paths || unwinder == MISSING || recorder_state != RECORDER_ON)
        trails_close(trails);
    else if (!trails->words && thread->live.last_call_end != NO_CALL_YET)
        trails_open(trails); /* its nodes are known, and would be found without a path */
    else if (trails->pass_plugins && !thread_find(thread, UNDER_TRAILS, TRAILS_HOLD))
        trails_forget(trails);
}

struct search {
    struct thread *thread;
    live_ref node;
    uintptr_t site, frame;
    const char *const *libraries; /* null for MPI */
    live_ref path;
    bool is_scripted; /* the path has frames of Python's */
};

static live_ref script_site(struct mixed_stack *mixed, unsigned index, live_ref caller)
{
    if (!store_lock())
        return 0;
    live_ref site = python_line_site(&mixed->memory, mixed->scripts.frames[index], caller);
    store_unlock();
    return site;
}

/* The site of the innermost caller, which leads to the others. False if there is no room. */
static bool make_sites(const uintptr_t *frames, struct mixed_stack *mixed, live_ref *site)
{
    *site = 0;
    for (unsigned i = mixed->count; i-- > 0;) {
        struct mixed_frame frame = mixed->frames[i];
        *site = frame.is_python ? script_site(mixed, frame.index, *site)
                                : modules_add_site(frames[frame.index], *site);
        if (!*site)
            return false;
    }
    return true;
}

static bool is_in_one_of(const char *const *libraries, uintptr_t address)
{
    const char *path = libraries ? loaded_at(address - 1).path : NULL;
    return path && has_any_prefix(basename(path), libraries);
}

static live_ref call_at(const struct search *search, live_ref site)
{
    bool is_new = false;
    struct thread *thread = search->thread;
    const struct live_node *call =
        site ? nodes_find_like(thread, thread_at(thread, search->node), site, &is_new) : NULL;
    call_count += is_new;
    return call ? thread_ref(thread, call) : 0;
}

static live_ref path_of(struct search *search, const struct callers *callers)
{
    static const char *const names[] = {[CALLERS_WHOLE] = "",
                                        [CALLERS_UNREADABLE] = PATH_UNREADABLE,
                                        [CALLERS_TOO_DEEP] = PATH_TOO_DEEP};
    _Static_assert((int)MOST_PATH_FRAMES <= MOST_FRAMES, "they fit in a mixed stack");
    struct pages pages = {0};
    struct mixed_stack mixed;
    const uintptr_t *frames = callers->frames;
    unsigned count = callers->frame_count;
    for (; count && is_in_one_of(search->libraries, *frames); count--)
        frames++;
    script_frames_mix(&mixed, &pages, pthread_self(), frames, count);
    search->is_scripted = mixed.scripts.count > 0;
    enum callers_end end =
        search->is_scripted && mixed.scripts.is_cut ? CALLERS_TOO_DEEP : callers->end;
    live_ref site;
    if (!make_sites(frames, &mixed, &site))
        return 0;
    if (search->libraries)
        return call_at(search, site);
    bool is_new = false;
    live_ref path = nodes_find_path(search->thread, search->node, names[end], site, &is_new);
    path_count += is_new;
    if (is_new && end == CALLERS_UNREADABLE)
        recorder_warn("the stack of some MPI calls could not be read to its end, so their call "
                      "paths lack the outer callers. Code on that stack has no unwind tables");
    return path;
}

static bool watch_plugins(struct thread *thread)
{
    thread->trails.pass_plugins = thread_find(thread, UNDER_TRAILS, TRAILS_HOLD) ||
                                  plugins_remember(thread, UNDER_TRAILS, TRAILS_HOLD, 1);
    return thread->trails.pass_plugins;
}

/* A trail to a junction shows that Python's frames could be read, so this reads them unchecked. */
static uint64_t script_hash(void)
{
    return python_stack_hash(&(struct python_memory){0}, python_this_thread());
}

static live_ref follow_script(const struct search *search)
{
    const struct trails *trails = &search->thread->trails;
    live_ref junction = trails_follow(trails, search->node, trails_script_frame(search->frame));
    return junction ? trails_follow_script(trails, junction, script_hash()) : 0;
}

static void add_trail(const struct search *search, const struct callers *callers)
{
    struct trails *trails = &search->thread->trails;
    live_ref ending = search->path ? search->path : search->node;
    uintptr_t frame = search->is_scripted ? trails_script_frame(search->frame) : search->frame;
    trails_add(trails, search->node, frame, callers->words, callers->word_count,
               search->is_scripted ? trails_new_junction(trails) : ending);
    live_ref junction = search->is_scripted ? trails_follow(trails, search->node, frame) : 0;
    if (junction)
        trails_add_script(trails, junction, script_hash(), ending);
}

static void learn(void *context)
{
    struct search *search = context;
    struct trails *trails = &search->thread->trails;
    struct callers callers;
    callers_unwind(&callers, search->site, search->frame);
    search->path = path_of(search, &callers);
    if (!trails_have_room(trails, callers.word_count))
        trails_forget(trails);
    if (callers.has_trail && (search->path || !store_lock_would_fail()) &&
        (!callers.passes_plugins || watch_plugins(search->thread)))
        add_trail(search, &callers);
}

static void note_limit(void)
{
    if (store_lock()) {
        store_append(LIVE_PATH_LIMIT, &(struct live_record){0}, sizeof(struct live_record), "");
        store_unlock();
    }
    recorder_warn("MPI was called by more than %" PRIu64 " call paths; calls by further ones "
                  "count as '" PATH_TOO_MANY "'. Look for recursion, or raise max_paths",
                  recorder_settings()->max_paths);
}

/* These paths are nodes of the tree, and recursion must leave room for the others. */
static uint64_t most_calls(void)
{
    const struct settings *settings = recorder_settings();
    uint64_t share = settings->max_nodes / 4;
    return share < settings->max_paths ? share : settings->max_paths;
}

static bool may_add_path(const struct search *search)
{
    return search->libraries ? call_count < most_calls()
                             : path_count < recorder_settings()->max_paths;
}

static void give_up(void *context)
{
    static atomic_bool is_noted;
    const struct search *search = context;
    if (search->libraries)
        recorder_warn("a device's runtime was called by more than %" PRIu64 " call paths; further "
                      "ones have no callers. Look for recursion, or raise max_nodes and max_paths",
                      most_calls());
    else if (!atomic_exchange(&is_noted, true))
        note_limit();
    /* The hot path would take a dead end before the trails of scripts are tried. */
    if (!python)
        trails_add_dead_end(&search->thread->trails, search->node, search->frame, search->node);
}

static void check(void *context)
{
    struct search *search = context;
    struct callers callers;
    callers_unwind(&callers, search->site, search->frame);
    if (path_of(search, &callers) != search->path)
        recorder_warn("check_paths found a call of %s whose path differs from a full unwind. "
                      "Please report this, and set call_paths=off",
                      (const char *)store_at(((struct live_node *)store_at(search->node))->name));
}

static void run_timed(own_stack_work *work, struct search *search)
{
    uint64_t start = clock_ticks();
    if (thread_stack_may_learn()) /* which cannot be told once signals wait */
        own_stack_learn_thread();
    own_stack_try(work, search);
    search->thread->live.extra_ticks += ticks_between(start, clock_ticks());
}

static bool is_ready(struct thread *thread)
{
    if (!thread->trails.words && unwinder != MISSING && recorder_settings()->call_paths)
        trails_open(&thread->trails);
    return thread->trails.words && unwinder == LOADED;
}

static ALWAYS_INLINE void *find(struct search search)
{
    struct thread *thread = search.thread;
    search.path = trails_follow(&thread->trails, search.node, search.frame);
    if (!search.path && python)
        search.path = follow_script(&search);
    if (!search.path && may_add_path(&search))
        run_timed(learn, &search);
    else if (!search.path && trails_have_room(&thread->trails, 0))
        run_timed(give_up, &search);
    else if (search.path && search.path != search.node && recorder_settings()->check_paths)
        run_timed(check, &search);
    return thread_at(thread, search.path ? search.path : search.node);
}

struct live_call *paths_find(struct thread *thread, struct live_call *node, uintptr_t site,
                             uintptr_t frame)
{
    if (!is_ready(thread) || node == thread->overflow)
        return node;
    return find((struct search){thread, thread_ref(thread, node), site, frame, .libraries = NULL});
}

struct live_node *paths_find_call(struct thread *thread, struct live_node *node,
                                  const char *const *libraries, uintptr_t site, uintptr_t frame)
{
    static const char *const none[] = {NULL};
    paths_prepare();
    if (!is_ready(thread))
        return node;
    return find((struct search){thread, thread_ref(thread, node), site, frame,
                                .libraries = libraries ? libraries : none});
}
