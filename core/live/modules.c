#include "core/live/modules.h"

#include "core/live/store.h"
#include "core/own_stack.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CONSTANT_RANGES = 512, MOST_MODULES = 4096 };

struct range {
    uintptr_t start, end;
};

struct search {
    uintptr_t address;
    bool found;
    struct dl_phdr_info module;
};

static struct range constants[MOST_CONSTANT_RANGES];
static size_t constant_count;

static live_ref modules[MOST_MODULES];
static size_t module_count;

static struct range range_of(const struct dl_phdr_info *module, const ElfW(Phdr) * segment)
{
    uintptr_t start = module->dlpi_addr + segment->p_vaddr;
    return (struct range){start, start + segment->p_memsz};
}

static const unsigned char *bytes_at(uintptr_t address)
{
    return (const unsigned char *)address; // NOLINT(performance-no-int-to-ptr)
}

static int add_constant_ranges(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < module->dlpi_phnum && constant_count < MOST_CONSTANT_RANGES; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            constants[constant_count++] = range_of(module, segment);
    }
    return 0;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

/* Only what is loaded at the start: a library opened later may be closed, and other text put at
 * the same address. */
__attribute__((constructor)) static void find_constant_ranges(void)
{
    dl_iterate_phdr(add_constant_ranges, NULL);
    qsort(constants, constant_count, sizeof *constants, compare_ranges);
}

bool modules_text_is_constant(const char *text)
{
    struct range key = {(uintptr_t)text, (uintptr_t)text + 1};
    return bsearch(&key, constants, constant_count, sizeof *constants, compare_ranges) != NULL;
}

static int check_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    for (int i = 0; i < module->dlpi_phnum && !search->found; i++) {
        struct range range = range_of(module, &module->dlpi_phdr[i]);
        search->found = module->dlpi_phdr[i].p_type == PT_LOAD && range.start <= search->address &&
                        search->address < range.end;
    }
    if (search->found)
        search->module = *module;
    return search->found;
}

/* The module stays loaded meanwhile, since this thread is to return into it. */
static struct search find_module(uintptr_t return_address)
{
    struct search search = {.address = return_address - 1};
    dl_iterate_phdr(check_module, &search);
    return search;
}

static void find_build_id_in(struct range notes, size_t alignment, char *text, size_t size)
{
    size_t slack = alignment == 8 ? 7 : 3;
    for (uintptr_t at = notes.start; at + sizeof(ElfW(Nhdr)) <= notes.end;) {
        const ElfW(Nhdr) *note = (const void *)bytes_at(at);
        uintptr_t content = (at + sizeof *note + note->n_namesz + slack) & ~slack;
        at = (content + note->n_descsz + slack) & ~slack;
        if (note->n_type != NT_GNU_BUILD_ID || note->n_namesz != sizeof "GNU" || at > notes.end ||
            memcmp(note + 1, "GNU", sizeof "GNU") != 0 || 2 * (size_t)note->n_descsz >= size)
            continue;
        for (size_t i = 0; i < note->n_descsz; i++)
            snprintf(text + 2 * i, 3, "%02x", bytes_at(content)[i]);
    }
}

/* With the lock held. */
static live_ref record_module(const char *path, const struct live_module *model)
{
    for (size_t i = 0; i < module_count; i++) {
        const struct live_module *known = store_at(modules[i]);
        if (strcmp(known->path, path) == 0 && strcmp(known->build_id, model->build_id) == 0)
            return modules[i];
    }
    size_t size = strlen(path) + 1;
    struct live_module *module =
        module_count < MOST_MODULES ? store_new_record(LIVE_MODULE, sizeof *module + size) : NULL;
    if (!module)
        return 0;
    memcpy(module->build_id, model->build_id, sizeof module->build_id);
    memcpy(module->path, path, size);
    return modules[module_count++] = store_publish(module);
}

live_ref modules_record(const char *path, const struct dl_phdr_info *module)
{
    struct live_module model = {0};
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            find_build_id_in(range_of(module, segment), segment->p_align, model.build_id,
                             sizeof model.build_id);
    }
    return record_module(path, &model);
}

/* Sites come in runs from one module, and naming it takes system calls. With the lock held. */
static live_ref module_ref(const struct dl_phdr_info *module)
{
    static struct dl_phdr_info latest;
    static live_ref latest_ref;
    if (latest_ref && latest.dlpi_phdr == module->dlpi_phdr &&
        latest.dlpi_subs == module->dlpi_subs)
        return latest_ref;

    const char *name = *module->dlpi_name ? module->dlpi_name : "/proc/self/exe";
    char *path = realpath(name, NULL);
    latest = *module;
    latest_ref = modules_record(path ? path : module->dlpi_name, module);
    free(path);
    return latest_ref;
}

live_ref modules_record_site(live_ref module, uint64_t offset, live_ref caller)
{
    struct live_site *site = store_new_record(LIVE_SITE, sizeof *site);
    if (!site)
        return 0;
    site->module = module;
    site->caller = caller;
    site->offset = offset;
    return store_publish(site);
}

static live_ref add_site(uintptr_t address, live_ref caller)
{
    struct search search = find_module(address);
    if (!store_lock())
        return 0;
    live_ref module = search.found ? module_ref(&search.module) : 0;
    live_ref ref =
        modules_record_site(module, module ? address - search.module.dlpi_addr : address, caller);
    store_unlock();
    return ref;
}

struct new_site {
    uintptr_t address;
    live_ref caller, ref;
};

static void add_new_site(void *context)
{
    struct new_site *site = context;
    site->ref = add_site(site->address, site->caller);
}

live_ref modules_add_site(uintptr_t address, live_ref caller)
{
    struct new_site site = {address, caller, 0};
    own_stack_run(add_new_site, &site);
    return site.ref;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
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

bool modules_name_is_mpi(const char *name)
{
    static const char *const prefixes[] = {"libmpi.",    "libmpi_",   "libmpich",
                                           "libmpifort", "libmpicxx", "mca_",
                                           "libmca_",    "libopen-",  "libromio"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

bool modules_name_is_profiler(const char *name)
{
    return starts_with(name, "libpmpiprof");
}

bool modules_call_is_internal(uintptr_t address)
{
    struct search search = find_module(address);
    if (!search.found)
        return false;
    const char *name = basename(search.module.dlpi_name);
    return modules_name_is_mpi(name) ? is_call_by_name(address) : modules_name_is_profiler(name);
}
