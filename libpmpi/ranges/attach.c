#include "libpmpi/ranges/attach.h"

#include "core/loaded.h"
#include "core/record/state.h"
#include "libpmpi/job/offer.h"
#include "libpmpi/ranges/nvtx_interface.h"

bool ranges_are_wanted(void)
{
    const struct settings *settings = recorder_settings();
    return HAS_RANGES && settings->enable && settings->ranges;
}

/* dlopen knows a loaded library by its soname. Unlike a path, that does not lead a child process
 * which lacks the profiler to it. */
void ranges_attach(void)
{
    const char *soname = loaded_soname(loaded_profiler());
    if (soname && ranges_are_wanted())
        offer_make(NVTX_VARIABLE, soname);
    else
        offer_withdraw(NVTX_VARIABLE);
}
