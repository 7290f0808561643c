#include "libpmpi/python/attach.h"

#include "core/live/modules.h"
#include "core/python/interpreter.h"
#include "core/record/recorder.h"
#include "libpmpi/interpose/lookup.h"
#include "libpmpi/interpose/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char unknown[64]; /* what the Python is, if it cannot be read */

static bool import(struct loaded module, const char *name, void *pointer)
{
    void *address = symbols_find(module, name);
    memcpy(pointer, &address, sizeof address);
    return address;
}

/* A program that names a variable of Python's has its own copy, which Python then uses. */
static bool import_type(struct loaded module, const char *name, uintptr_t *type)
{
    return import(loaded_executable(), name, type) || import(module, name, type);
}

static bool import_all(struct loaded module, struct interpreter *found)
{
    static const char evaluator[] = "_PyEval_EvalFrameDefault";
    found->evaluator.start = (uintptr_t)symbols_find(module, evaluator);
    found->evaluator.end = found->evaluator.start + symbols_size(module, evaluator);
    const ElfW(Phdr) *code = loaded_segment_at(module, found->evaluator.start);
    if (!code)
        return false;
    found->module.start = module.base + code->p_vaddr;
    found->module.end = found->module.start + code->p_memsz;
    return import_type(module, "PyCode_Type", &found->code_type) &&
           import_type(module, "PyUnicode_Type", &found->text_type) &&
           import_type(module, "PyBytes_Type", &found->bytes_type) &&
           import(module, "PyGILState_GetThisThreadState", &found->this_thread) &&
           import(module, "PyInterpreterState_Main", &found->main_interpreter) &&
           import(module, "PyInterpreterState_ThreadHead", &found->first_thread) &&
           (import(module, "Py_IsFinalizing", &found->is_finalizing) ||
            import(module, "_Py_IsFinalizing", &found->is_finalizing));
}

/* These builds lay their objects out differently. Each has a function that no other has. */
static const char *special_build(struct loaded module)
{
    if (symbols_find(module, "_Py_DecRefShared"))
        return " without the GIL";
    if (symbols_find(module, "_Py_NegativeRefcount") ||
        symbols_find(module, "PyModule_Create2TraceRefs"))
        return " built for debugging";
    return "";
}

/* Layouts change until a release's first candidate: "3.14.0b1" is refused, but not "3.14.0rc1". */
static const struct python_layout *layout_of(const char *version)
{
    char *next;
    unsigned major = (unsigned)strtoul(version, &next, 10);
    unsigned minor = (unsigned)strtoul(next + (*next == '.'), &next, 10);
    next += strspn(next, ".0123456789");
    return *next == 'a' || *next == 'b' ? NULL : python_layout(major, minor);
}

static void attach(struct loaded module)
{
    static struct interpreter found;
    const char *(*get_version)(void);
    import(module, "Py_GetVersion", &get_version);
    const char *version = get_version(), *build = special_build(module);
    found.layout = *build ? NULL : layout_of(version);
    if (!found.layout || !import_all(module, &found)) {
        snprintf(unknown, sizeof unknown, "Python %.*s%s", (int)strcspn(version, " "), version,
                 build);
        return;
    }
    if (!loaded_at_start(module))
        lookup_open(module); /* and never close it, so that it stays */
    if (!*module.path)
        modules_note_interpreter();
    python_attach(&found);
}

void python_look_for(void)
{
    if (python || *unknown)
        return;
    struct loaded module = symbols_first_definer("Py_GetVersion");
    if (module.path)
        attach(module);
    else if (symbols_first_definer("PyPy_GetVersion").path)
        snprintf(unknown, sizeof unknown, "PyPy");
}

void python_warn_if_unknown(void)
{
    const struct settings *settings = recorder_settings();
    if (*unknown && (settings->sample || settings->call_paths))
        recorder_warn("stacks show the interpreter, not the lines of scripts: this is %s, and only "
                      "ordinary builds of CPython 3.9 to 3.14 can be read",
                      unknown);
}
