/* libdwfl finds the debug files. Its own look-up of an address scans every symbol, and finds no
 * line in a binary from Clang, which has no .debug_aranges. So a module's sites are sorted, and
 * its symbols and compilation units are each walked once. */
#include "io/symbols.h"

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

/* A site, and what is known of it so far. The text belongs to libdw. */
struct call {
    struct site *site;
    uint64_t address; /* inside the call: the return address may be on the next line */
    const char *symbol, *file;
    int binding, line;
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
                call->binding = GELF_ST_BIND(symbol.st_info);
            }
        }
    }
}

static void find_lines_in_unit(Dwarf_Die *unit, Dwarf_Addr bias, struct calls calls)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;) {
        /* The linker moves the code that it discards to address 0. */
        if (start == 0)
            continue;
        for (struct call *call = first_call_from(calls, start + bias);
             call < calls.end && call->address < end + bias; call++) {
            Dwarf_Line *line = call->file ? NULL : dwarf_getsrc_die(unit, call->address - bias);
            if (line && dwarf_lineno(line, &call->line) == 0 && call->line > 0)
                call->file = dwarf_linesrc(line, NULL, NULL);
        }
    }
}

static void find_lines(Dwfl_Module *module, struct calls calls)
{
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    while (dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
        find_lines_in_unit(&die, bias, calls);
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

static enum status store_calls(struct profile *profile, struct calls calls)
{
    for (const struct call *call = calls.first; call < calls.end; call++) {
        g_autofree char *name = function_name(call->symbol ? call->symbol : "");
        const char *function = profile_keep_text(profile, name);
        const char *file = profile_keep_text(profile, call->file ? call->file : "");
        if (!function || !file)
            return status_no_memory();
        call->site->function = function;
        call->site->file = file;
        call->site->line = call->file ? (uint32_t)call->line : 0;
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
        find_symbols(module, calls);
        find_lines(module, calls);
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
        if (site->module != NONE)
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
        if (!*profile->nodes[i].name && profile->nodes[i].site != NONE)
            status = name_node(profile, &profile->nodes[i]);
        else if (kind_is(profile->nodes[i].kind, KIND_MANGLED))
            status = demangle_kernel(profile, &profile->nodes[i]);
    return status;
}
