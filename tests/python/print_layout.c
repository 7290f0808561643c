/* Prints the row of core/python/layouts.c for the Python whose headers it is compiled with. */
#include "core/python/layouts.h"

/* The linter is not told where a Python's headers are. */
#if __has_include(<Python.h>)
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <stddef.h>

#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

_Static_assert(offsetof(PyObject, ob_type) == PYTHON_TYPE, "type");
_Static_assert(offsetof(PyVarObject, ob_size) == PYTHON_LENGTH, "size");
_Static_assert(offsetof(PyASCIIObject, length) == PYTHON_LENGTH, "length");
_Static_assert(offsetof(PyBytesObject, ob_sval) == PYTHON_BYTES, "bytes");
_Static_assert(offsetof(PyASCIIObject, state) == PYTHON_TEXT_STATE, "state");

#define AT(type, member) printf(", %zu", offsetof(type, member))
#define NUMBER(number) printf(", %d", (int)(number))

static void print_thread(void)
{
    AT(PyThreadState, next);
    AT(PyThreadState, thread_id);
#if PY_MINOR_VERSION >= 13
    AT(PyThreadState, current_frame), NUMBER(0);
#elif PY_MINOR_VERSION >= 11
    AT(PyThreadState, cframe), AT(_PyCFrame, current_frame);
#else
    AT(PyThreadState, frame), NUMBER(0);
#endif
}

static void print_frame(void)
{
#if PY_MINOR_VERSION >= 13
    AT(_PyInterpreterFrame, previous), AT(_PyInterpreterFrame, f_executable);
    AT(_PyInterpreterFrame, instr_ptr);
#elif PY_MINOR_VERSION >= 11
    AT(_PyInterpreterFrame, previous), AT(_PyInterpreterFrame, f_code);
    AT(_PyInterpreterFrame, prev_instr);
#else
    AT(PyFrameObject, f_back), AT(PyFrameObject, f_code), AT(PyFrameObject, f_lasti);
#endif
#if PY_MINOR_VERSION >= 14
    NUMBER(0), AT(_PyInterpreterFrame, owner), NUMBER(FRAME_OWNED_BY_INTERPRETER);
#elif PY_MINOR_VERSION >= 12
    NUMBER(0), AT(_PyInterpreterFrame, owner), NUMBER(FRAME_OWNED_BY_CSTACK);
#elif PY_MINOR_VERSION >= 11
    AT(_PyInterpreterFrame, is_entry), NUMBER(0), NUMBER(0);
#else
    NUMBER(0), NUMBER(0), NUMBER(0);
#endif
}

static void print_code(void)
{
    AT(PyCodeObject, co_filename);
#if PY_MINOR_VERSION >= 11
    AT(PyCodeObject, co_qualname), AT(PyCodeObject, co_firstlineno), AT(PyCodeObject, co_linetable);
    AT(PyCodeObject, co_code_adaptive), AT(PyCodeObject, _co_firsttraceable);
#elif PY_MINOR_VERSION == 10
    AT(PyCodeObject, co_name), AT(PyCodeObject, co_firstlineno), AT(PyCodeObject, co_linetable);
    NUMBER(0), NUMBER(0);
#else
    AT(PyCodeObject, co_name), AT(PyCodeObject, co_firstlineno), AT(PyCodeObject, co_lnotab);
    NUMBER(0), NUMBER(0);
#endif
}

int main(void)
{
    PyASCIIObject text = {.state = {.kind = 1, .compact = 1, .ascii = 1}};
    unsigned char state = *(unsigned char *)&text.state;
    printf("{%d", PY_MINOR_VERSION);
    print_thread();
    print_frame();
    print_code();
    NUMBER(sizeof(PyASCIIObject)), NUMBER(sizeof(PyCompactUnicodeObject));
    puts("},");
    return state != (1 << PYTHON_WIDTH_SHIFT | PYTHON_COMPACT | PYTHON_ASCII);
}
#endif
