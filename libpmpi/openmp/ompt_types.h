/* What the callbacks of OMPT share. GCC has no header for it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SCOPE_BEGIN = 1, SCOPE_END = 2 };

/* The tool's own word in a task or region. */
union ompt_data {
    uint64_t value;
    void *pointer;
};

/* The profiler's marks there. Anything above them is a pointer. */
enum { IS_IMPLICIT = 1, IS_HIDDEN, LAST_MARK = IS_HIDDEN };

typedef void (*ompt_function)(void);
typedef int ompt_set_callback(int event, ompt_function callback);
