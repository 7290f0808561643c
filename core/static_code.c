#include "core/static_code.h"

/* The linker defines these for the sections that libpmpi/static/archive.py makes. */
#define BOUND(symbol) __asm__(symbol) __attribute__((weak, visibility("hidden")))
extern const char code_start[] BOUND("__start_pmpiprof_code");
extern const char code_end[] BOUND("__stop_pmpiprof_code");
extern const char wrappers_start[] BOUND("__start_pmpiprof_wrappers");
extern const char wrappers_end[] BOUND("__stop_pmpiprof_wrappers");

bool static_code_is_linked(void)
{
    return code_start;
}

bool static_code_holds(uintptr_t address)
{
    return (address >= (uintptr_t)code_start && address < (uintptr_t)code_end) ||
           static_code_is_wrapper(address);
}

bool static_code_is_wrapper(uintptr_t address)
{
    return address >= (uintptr_t)wrappers_start && address < (uintptr_t)wrappers_end;
}
