/* libdwfl finds the debug files. Its own look-up of an address scans every symbol, and finds no
 * line in a binary from Clang, which has no .debug_aranges. So a module's sites are sorted, and
 * its symbols and compilation units are each walked once. Only a unit that holds a site is searched
 * for inlined functions. */
#include "io/symbols.h"

#include "io/runtime_frames.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From the C++ runtime, whose header is not C. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* One inlined copy of a function. The text belongs to libdw. */
struct copy {
    const char *symbol, *call_file;
    Dwarf_Word call_line;
    const struct copy *outer; /* null in the function as compiled */
};

/* A site, and what is known of it so far. The text belongs to libdw. */
struct call {
    struct site *site;
    uint64_t address; /* inside the call: the return address may be on the next line */
    const char *symbol, *file;
    int binding, line;
    bool is_entry;           /* it stands for its function, and is no call */
    const struct copy *copy; /* the innermost around it, or null */
};

/* The calls in one module, ascending by address. */
struct calls {
    struct call *first, *end;
};

static int compare_calls(const void *left, const void *right)
{
    const struct call *a = left, *b = right;
    if (a->site->module != b->site->module)
        return COMPARE(a->site->module, b->site->module);
    return COMPARE(a->address, b->address);
}

static struct call *first_call_from(struct calls calls, uint64_t address)
{
    while (calls.first < calls.end) {
        struct call *middle = calls.first + (calls.end - calls.first) / 2;
        if (middle->address < address)
            calls.first = middle + 1;
        else
            calls.end = middle;
    }
    return calls.first;
}

/* Of two names for the same code, the exported one is what its author wrote. */
static bool is_better_symbol(const struct call *call, int binding)
{
    return !call->symbol || (call->binding == STB_LOCAL && binding != STB_LOCAL);
}

static void find_symbols(Dwfl_Module *module, struct calls calls)
{
    int count = dwfl_module_getsymtab(module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
        if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
            continue;
        for (struct call *call = first_call_from(calls, start);
             call < calls.end && call->address - start < symbol.st_size; call++) {
            if (is_better_symbol(call, GELF_ST_BIND(symbol.st_info))) {
                call->symbol = name;
                call->is_entry = call->address == start;
                call->binding = GELF_ST_BIND(symbol.st_info);
            }
        }
    }
}

/* Takes the calls in one range after another of a unit or an inlined function. */
struct ranges {
    Dwarf_Die *die;
    Dwarf_Addr bias, base;
    ptrdiff_t next;
};

static bool next_range(struct ranges *ranges, struct calls all, struct calls *inside)
{
    Dwarf_Addr start, end;
    while ((ranges->next = dwarf_ranges(ranges->die, ranges->next, &ranges->base, &start, &end)) >
           0) {
        *inside = (struct calls){first_call_from(all, start + ranges->bias),
                                 first_call_from(all, end + ranges->bias)};
        /* The linker moves the code that it discards to address 0. */
        if (start != 0 && inside->first < inside->end)
            return true;
    }
    return false;
}

/* The debug information of one module, as it is searched. */
struct search {
    struct calls calls;
    Dwarf_Addr bias;
    Dwarf_Files *files; /* of the unit at hand, or null */
    GPtrArray *copies;  /* it owns them */
};

/* Returns whether the unit holds any call. */
static bool find_lines(const struct search *search, Dwarf_Die *unit)
{
    bool any = false;
    struct ranges ranges = {.die = unit, .bias = search->bias};
    for (struct calls calls; next_range(&ranges, search->calls, &calls); any = true) {
        for (struct call *call = calls.first; call < calls.end; call++) {
            Dwarf_Line *line =
                call->line > 0 ? NULL : dwarf_getsrc_die(unit, call->address - search->bias);
            if (line && dwarf_lineno(line, &call->line) == 0)
                call->file = dwarf_linesrc(line, NULL, NULL);
        }
    }
    return any;
}

static struct copy *add_copy(const struct search *search, Dwarf_Die *die, const struct copy *outer)
{
    struct copy *copy = g_new0(struct copy, 1);
    g_ptr_array_add(search->copies, copy);
    Dwarf_Attribute value;
    Dwarf_Word file;
    copy->outer = outer;
    copy->symbol = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &value));
    if (!copy->symbol)
        copy->symbol = dwarf_diename(die);
    if (dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &value), &file) == 0 &&
        dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &value), &copy->call_line) == 0)
        copy->call_file = dwarf_filesrc(search->files, file, NULL, NULL);
    return copy;
}

/* Null if the inlined function holds no call. */
static const struct copy *enter_copy(const struct search *search, Dwarf_Die *die,
                                     const struct copy *outer)
{
    const struct copy *copy = NULL;
    struct ranges ranges = {.die = die, .bias = search->bias};
    for (struct calls calls; next_range(&ranges, search->calls, &calls);) {
        copy = copy ? copy : add_copy(search, die, outer);
        for (struct call *call = calls.first; call < calls.end; call++)
            call->copy = copy;
    }
    return copy;
}

/* A class defines its functions outside itself, unless it is local, as a lambda's is. */
static bool may_hold_code(Dwarf_Die *die, bool in_function)
{
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_subprogram)
        return !dwarf_hasattr(die, DW_AT_declaration);
    if (tag == DW_TAG_class_type || tag == DW_TAG_structure_type)
        return in_function;
    return tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_LEVELS
static void find_copies(const struct search *search, Dwarf_Die *parent, const struct copy *outer,
                        bool in_function, unsigned level)
{
    enum { MOST_LEVELS = 512 };
    Dwarf_Die die;
    if (level == MOST_LEVELS || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        const struct copy *copy =
            tag == DW_TAG_inlined_subroutine ? enter_copy(search, &die, outer) : NULL;
        if (copy)
            find_copies(search, &die, copy, true, level + 1);
        else if (may_hold_code(&die, in_function))
            find_copies(search, &die, tag == DW_TAG_subprogram ? NULL : outer,
                        in_function || tag == DW_TAG_subprogram, level + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void find_sources(Dwfl_Module *module, struct search *search)
{
    Dwarf *dwarf = dwfl_module_getdwarf(module, &search->bias);
    Dwarf_CU *unit = NULL;
    Dwarf_Die die, split;
    while (dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
        uint8_t type;
        if (!find_lines(search, &die) || dwarf_getsrcfiles(&die, &search->files, NULL) != 0 ||
            dwarf_cu_info(unit, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0)
            continue;
        /* With -gsplit-dwarf, the functions are in a file beside the object, if that is there. */
        find_copies(search, type == DW_UT_skeleton && split.addr ? &split : &die, NULL, false, 0);
    }
}

/* A function's place is in the function itself, even if its code starts with an inlined one. */
static void lift_entries(struct calls calls)
{
    for (struct call *call = calls.first; call < calls.end; call++)
        for (; call->is_entry && call->copy && call->copy->call_file;
             call->copy = call->copy->outer) {
            call->file = call->copy->call_file;
            call->line = (int)call->copy->call_line;
        }
}

/* .eh_frame_hdr, in the one encoding that linkers write. Addresses count from its own. */
struct unwind_index {
    uint8_t form[4];
    int32_t frames;
    uint32_t count;
    struct {
        int32_t function, frame;
    } entries[]; /* ascending */
};

static void find_starts_in(const Elf_Data *data, uint64_t address, struct calls calls)
{
    static const uint8_t form[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                   DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const struct unwind_index *index = data->d_buf;
    if (data->d_size < sizeof *index || memcmp(index->form, form, sizeof form) != 0 ||
        index->count > (data->d_size - sizeof *index) / sizeof *index->entries)
        return;
    uint64_t start = 0;
    for (uint32_t next = 0; calls.first < calls.end; calls.first++) {
        for (; next < index->count; next++) {
            uint64_t later = address + (uint64_t)(int64_t)index->entries[next].function;
            if (later > calls.first->address)
                break;
            start = later;
        }
        calls.first->site->start = start;
    }
}

/* A stripped library names few of its functions, but can unwind all. The sampler goes by the same
 * table. */
static void find_starts(Dwfl_Module *module, struct calls calls)
{
    GElf_Addr bias;
    GElf_Phdr segment;
    Elf *elf = dwfl_module_getelf(module, &bias);
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_GNU_EH_FRAME)
            continue;
        const Elf_Data *data =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_WORD);
        if (data)
            find_starts_in(data, segment.p_vaddr + bias, calls);
    }
}

/* The name in the source. Suffixes such as ".constprop.0", ".cold" and "@@V1" change from build to
 * build, and would split one function into several. */
static char *function_name(const char *symbol)
{
    g_autofree char *name =
        g_strndup(symbol, symbol[0] == '.' ? strlen(symbol) : strcspn(symbol, ".@"));
    static const char fortran_module[] = "_MOD_";
    const char *mark = g_str_has_prefix(name, "__") ? strstr(name + 2, fortran_module) : NULL;
    char *plain = NULL;
    if (g_str_has_prefix(name, "_Z"))
        plain = __cxa_demangle(name, NULL, NULL, NULL);
    else if (mark)
        plain = g_strdup_printf("%.*s::%s", (int)(mark - name - 2), name + 2,
                                mark + strlen(fortran_module));
    return plain ? plain : g_steal_pointer(&name); /* g_free() is free() */
}

static bool store_call(struct profile *profile, const struct call *call)
{
    struct site *site = call->site;
    g_autofree char *name = function_name(call->symbol ? call->symbol : "");
    const char *function = profile_keep_text(profile, name);
    const char *file = profile_keep_text(profile, call->file ? call->file : "");
    if (!function || !file)
        return false;
    site->function = function;
    site->file = file;
    site->line = call->file ? (uint32_t)call->line : 0;
    site->first_inlined = profile->inlined_count;
    for (const struct copy *copy = call->copy; copy; copy = copy->outer, site->inlined_count++) {
        g_autofree char *inner = function_name(copy->symbol ? copy->symbol : "");
        struct inlined inlined = {inner, copy->call_file ? copy->call_file : "",
                                  copy->call_file ? (uint32_t)copy->call_line : 0, false};
        if (!profile_add_inlined(profile, inlined))
            return false;
    }
    return true;
}

/* Many sites differ only in their callers, and share what was found. */
static enum status store_calls(struct profile *profile, struct calls calls)
{
    for (const struct call *call = calls.first; call < calls.end; call++) {
        if (call > calls.first && call[-1].address == call->address) {
            struct site twin = *call[-1].site;
            twin.caller = call->site->caller;
            twin.callee = call->site->callee;
            *call->site = twin;
        } else if (!store_call(profile, call)) {
            return status_no_memory();
        }
    }
    return STATUS_OK;
}

static bool has_build_id(Dwfl_Module *module, const char *expected)
{
    const unsigned char *bytes;
    GElf_Addr address;
    int length = dwfl_module_build_id(module, &bytes, &address);
    g_autoptr(GString) found = g_string_new(NULL);
    for (int i = 0; i < length; i++)
        g_string_append_printf(found, "%02x", bytes[i]);
    return strcmp(found->str, expected) == 0;
}

/* Returns null, and sets `*problem`, if the file is not the binary that ran. */
static Dwfl_Module *open_module(Dwfl *session, const struct module *wanted, const char **problem)
{
    if (g_str_has_suffix(wanted->path, MODULE_GONE)) {
        *problem = "it was deleted or replaced while the job ran";
        return NULL;
    }
    /* Whatever has the binary's name now, opening it must not block. */
    int descriptor = open(wanted->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        *problem = g_strerror(errno);
        return NULL;
    }
    Dwfl_Module *module = dwfl_report_elf(session, wanted->path, wanted->path, descriptor, 0, true);
    dwfl_report_end(session, NULL, NULL);
    if (!module)
        close(descriptor);
    if (module && has_build_id(module, wanted->build_id))
        return module;
    *problem = "it was rebuilt or replaced since the job started";
    return NULL;
}

static enum status resolve_module(struct profile *profile, struct calls calls)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    const struct module *wanted = &profile->modules[calls.first->site->module];
    if (strcmp(wanted->path, "[vdso]") == 0)
        return STATUS_OK; /* the kernel's, in no file */
    Dwfl *session = dwfl_begin(&callbacks);
    if (!session)
        return status_no_memory();
    const char *problem = NULL;
    Dwfl_Module *module = open_module(session, wanted, &problem);
    enum status status;
    if (module) {
        g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
        find_symbols(module, calls);
        find_starts(module, calls);
        find_sources(module, &(struct search){.calls = calls, .copies = copies});
        lift_entries(calls);
        status = store_calls(profile, calls);
    } else {
        status = profile_warn(profile, "Call sites in %s show as module and offset: %s.",
                              wanted->path, problem);
    }
    dwfl_end(session);
    return status;
}

/* A sampled frame or an instrumented function has only its site to go by. */
static enum status name_node(struct profile *profile, struct node *node)
{
    const struct site *site = &profile->sites[node->site];
    node->name = site->function;
    if (*node->name)
        return STATUS_OK;
    const char *path = site->module == NONE ? "" : profile->modules[site->module].path;
    g_autofree char *name = g_strdup_printf("%s+0x%" PRIx64, basename(path), site->offset - 1);
    node->name = profile_keep_text(profile, name);
    return node->name ? STATUS_OK : status_no_memory();
}

/* Kokkos names a kernel that has no label after its type, and after any tag: "N3app4StepE/3Tag". */
static enum status demangle_kernel(struct profile *profile, struct node *node)
{
    if (g_str_has_prefix(node->name, "_Z")) { /* one on a device has the name of its symbol */
        g_autofree char *function = function_name(node->name);
        node->name = profile_keep_text(profile, function);
        return node->name ? STATUS_OK : status_no_memory();
    }
    g_auto(GStrv) types = g_strsplit(node->name, "/", -1);
    for (char **type = types; *type; type++) {
        bool is_mangled = strchr("NZ123456789", **type) && strpbrk(*type, "123456789");
        char *plain = is_mangled ? __cxa_demangle(*type, NULL, NULL, NULL) : NULL;
        if (!plain)
            return STATUS_OK;
        g_free(*type);
        *type = plain;
    }
    g_autofree char *name = g_strjoinv("/", types);
    node->name = profile_keep_text(profile, name);
    return node->name ? STATUS_OK : status_no_memory();
}

enum status symbols_resolve(struct profile *profile)
{
    /* With this set, libdw would ask servers for the debug files that it lacks. */
    g_unsetenv("DEBUGINFOD_URLS");
    g_autofree struct call *all = g_new(struct call, profile->site_count + 1UL);
    struct call *end = all;
    for (uint32_t i = 0; i < profile->site_count; i++) {
        struct site *site = &profile->sites[i];
        if (site->module != NONE && !*site->function && !*site->file)
            *end++ = (struct call){.site = site, .address = site->offset - 1};
    }
    qsort(all, (size_t)(end - all), sizeof *all, compare_calls);

    enum status status = STATUS_OK;
    for (struct calls calls = {all, all}; !status && calls.first < end; calls.first = calls.end) {
        while (calls.end < end && calls.end->site->module == calls.first->site->module)
            calls.end++;
        status = resolve_module(profile, calls);
    }
    for (uint32_t i = 0; !status && i < profile->node_count; i++)
        if (!*profile->nodes[i].name && profile->nodes[i].site != NONE &&
            !kind_is(profile->nodes[i].kind, KIND_PART))
            status = name_node(profile, &profile->nodes[i]);
        else if (kind_is(profile->nodes[i].kind, KIND_MANGLED))
            status = demangle_kernel(profile, &profile->nodes[i]);
    if (status)
        return status;
    runtime_frames_drop(profile);
    return runtime_frames_name_kernels(profile);
}
