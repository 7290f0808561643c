#include "core/live/modules.h"

#include "core/live/permanent.h"
#include "core/live/store.h"
#include "core/live/table.h"
#include "core/mappings.h"
#include "core/mpi_library.h"
#include "core/own_stack.h"
#include "core/prefix.h"
#include "core/static_code.h"
#include "core/thunks.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

enum { MOST_MODULES = 4096 };

/* With the store's lock. */
static struct known_module {
    live_ref ref;
    uint64_t stamp; /* of its file, if it has no build ID; or 0 */
} modules[MOST_MODULES];
static size_t module_count;
static struct slot_table sites;

static _Atomic bool runs_scripts;

void modules_note_interpreter(void)
{
    runs_scripts = true;
}

static const unsigned char *bytes_at(uintptr_t address)
{
    return (const unsigned char *)address; // NOLINT(performance-no-int-to-ptr)
}

static void find_build_id_in(struct loaded module, const ElfW(Phdr) * notes, char *text,
                             size_t size)
{
    size_t slack = notes->p_align == 8 ? 7 : 3;
    uintptr_t start = module.base + notes->p_vaddr, end = start + notes->p_memsz;
    for (uintptr_t at = start; at + sizeof(ElfW(Nhdr)) <= end;) {
        const ElfW(Nhdr) *note = (const void *)bytes_at(at);
        uintptr_t content = (at + sizeof *note + note->n_namesz + slack) & ~slack;
        at = (content + note->n_descsz + slack) & ~slack;
        if (note->n_type != NT_GNU_BUILD_ID || note->n_namesz != sizeof "GNU" || at > end ||
            memcmp(note + 1, "GNU", sizeof "GNU") != 0 || 2 * (size_t)note->n_descsz >= size)
            continue;
        for (size_t i = 0; i < 2 * (size_t)note->n_descsz; i++)
            text[i] = "0123456789abcdef"[bytes_at(content)[i / 2] >> (i % 2 ? 0 : 4) & 15];
        text[2 * (size_t)note->n_descsz] = 0;
    }
}

static struct live_module model_of(struct loaded module)
{
    bool is_executable = !runs_scripts && (uintptr_t)module.segments == getauxval(AT_PHDR);
    struct live_module model = {.kind = is_executable ? MODULE_EXECUTABLE : MODULE_LIBRARY};
    for (unsigned i = 0; i < module.segment_count; i++)
        if (module.segments[i].p_type == PT_NOTE)
            find_build_id_in(module, &module.segments[i], model.build_id, sizeof model.build_id);
    return model;
}

/* Without a build ID, only this tells a file from its successor. 0 if there is none. */
static uint64_t stamp_of(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return 0;
    uint64_t changed = hash_add((uint64_t)file.st_mtim.tv_sec, (uint64_t)file.st_mtim.tv_nsec);
    return hash_add(hash_add(changed, file.st_ino), (uint64_t)file.st_size) | 1;
}

static void mark_if_replaced(struct known_module *known, uint64_t stamp)
{
    if (!known->stamp || !stamp || known->stamp == stamp)
        return;
    char *path = ((struct live_module *)store_at(known->ref))->path;
    memcpy(path + strlen(path), MODULE_GONE, sizeof MODULE_GONE);
    known->stamp = 0;
}

/* With the lock held, as for the next three. `path` counts only without a build ID. */
static live_ref find_record(const char *build_id, const char *path, uint64_t stamp)
{
    for (struct known_module *known = modules; known < modules + module_count; known++) {
        const struct live_module *module = store_at(known->ref);
        if (!*build_id && strcmp(module->path, path) == 0)
            mark_if_replaced(known, stamp);
        if (strcmp(module->build_id, build_id) == 0 &&
            (*build_id || strcmp(module->path, path) == 0))
            return known->ref;
    }
    return 0;
}

live_ref modules_record(const char *path, struct loaded module)
{
    const struct live_module model = model_of(module);
    uint64_t stamp = *model.build_id ? 0 : stamp_of(path);
    live_ref known = find_record(model.build_id, path, stamp);
    if (known || module_count == MOST_MODULES)
        return known;
    struct live_module *record =
        store_new_record(LIVE_MODULE, sizeof *record + strlen(path) + sizeof MODULE_GONE);
    if (!record)
        return 0;
    memcpy(record->build_id, model.build_id, sizeof record->build_id);
    record->kind = model.kind;
    memcpy(record->path, path, strlen(path) + 1);
    modules[module_count] = (struct known_module){store_publish(record), stamp};
    return modules[module_count++].ref;
}

/* A relative name meant another folder, if the program has changed its own since. The kernel knows
 * the file, and also whether it is still there. */
static live_ref record_by_address(struct loaded module, uintptr_t code)
{
    static struct mapping mapping;
    static char path[PATH_MAX + sizeof MODULE_GONE];
    const struct live_module model = model_of(module);
    bool has_id = *model.build_id;
    live_ref known = has_id ? find_record(model.build_id, "", 0) : 0;
    if (known)
        return known;
    const char *name = *module.path ? module.path : "/proc/self/exe";
    if ((*name != '/' || (!has_id && !permanent_contains(code))) && mappings_find(code, &mapping))
        stpcpy(stpcpy(path, mapping.path), mapping.deleted && !has_id ? MODULE_GONE : "");
    else if (!realpath(name, path))
        return modules_record(module.path, module);
    return modules_record(path, module);
}

/* Sites come in runs from one module, and naming it takes system calls. */
static live_ref module_ref(struct loaded module, uint64_t generation, uintptr_t code)
{
    static struct loaded latest;
    static uint64_t latest_generation;
    static live_ref latest_ref;
    if (!latest_ref || latest.segments != module.segments || latest_generation != generation) {
        latest = module;
        latest_generation = generation;
        latest_ref = record_by_address(module, code);
    }
    return latest_ref;
}

void modules_check_files(void)
{
    if (!store_lock())
        return;
    int saved_errno = errno;
    for (struct known_module *known = modules; known < modules + module_count; known++)
        if (known->stamp)
            mark_if_replaced(known, stamp_of(((struct live_module *)store_at(known->ref))->path));
    errno = saved_errno;
    store_unlock();
}

live_ref modules_record_site(live_ref module, uint64_t offset, live_ref caller)
{
    struct live_site site = {.module = module, .caller = caller, .offset = offset};
    return store_append(LIVE_SITE, &site, sizeof site, "");
}

/* With the lock held. */
static live_ref find_site(live_ref module, uint64_t offset, live_ref caller)
{
    uint64_t key = hash_add(hash_add(0, offset), caller) | HASHED_KEY;
    for (live_ref ref; (ref = table_find(&sites, module, key)); key = (key + 1) | HASHED_KEY) {
        const struct live_site *site = store_at(ref);
        if (site->offset == offset && site->caller == caller)
            return ref;
    }
    live_ref ref = table_reserve(&sites) ? modules_record_site(module, offset, caller) : 0;
    if (ref)
        slot_table_add(&sites, module, key, ref);
    return ref;
}

bool modules_site_is_in_plugin(live_ref site)
{
    return site && ((const struct live_site *)store_at(site))->in_plugin;
}

struct new_site {
    uintptr_t address;
    live_ref caller, ref;
};

/* The module stays loaded meanwhile, since this thread is to return into it. */
static void add_site(void *context)
{
    struct new_site *site = context;
    uintptr_t code = site->address - 1;
    struct loaded holder = loaded_at(code);
    uint64_t generation = loaded_generation();
    if (!store_lock())
        return;
    live_ref module = holder.path ? module_ref(holder, generation, code) : 0;
    site->ref = find_site(module, site->address - (module ? holder.base : 0), site->caller);
    if (site->ref && !modules_site_is_in_plugin(site->ref) &&
        (!permanent_contains(code) || modules_site_is_in_plugin(site->caller)))
        ((struct live_site *)store_at(site->ref))->in_plugin = true;
    store_unlock();
}

live_ref modules_add_site(uintptr_t address, live_ref caller)
{
    struct new_site site = {thunks_resolve(address), caller, 0};
    own_stack_run(add_site, &site);
    return site.ref;
}

/* A callback that ends in an MPI call jumps to it, and so seems to be called from inside MPI. But
 * MPI reached the callback through a pointer, whereas it calls its own functions by name. */
static bool is_call_by_name(uintptr_t return_address)
{
    const unsigned char *after = bytes_at(return_address);
#if defined(__x86_64__)
    enum { CALL_RELATIVE = 0xe8, CALL_INDIRECT = 0xff, THROUGH_GOT = 0x15 };
    return after[-5] == CALL_RELATIVE || (after[-6] == CALL_INDIRECT && after[-5] == THROUGH_GOT);
#elif defined(__aarch64__)
    enum { BRANCH_AND_LINK = 0x25 };
    return after[-1] >> 2 == BRANCH_AND_LINK;
#else
    return after != NULL;
#endif
}

bool modules_name_is_profiler(const char *name)
{
    return has_prefix(name, "libpmpiprof");
}

bool modules_call_is_internal(uintptr_t address)
{
    address = thunks_resolve(address);
    struct loaded module = loaded_at(address - 1);
    if (!module.path)
        return false;
    const char *name = basename(module.path);
    bool may_be_mpi = library_is_mpi(name) || (static_code_is_linked() && !*name);
    return may_be_mpi ? is_call_by_name(address) : modules_name_is_profiler(name);
}
