/* Wraps dlclose, so that a plugin which takes a closed one's address does not take its name. */
#include "core/record/plugins.h"
#include "core/sample/watcher.h"
#include "libpmpi/binding/unseen.h"
#include "libpmpi/interpose/table.h"

#include <dlfcn.h>

EXPORT int dlclose(void *handle)
{
    __typeof__(dlclose) *close_next = NEXT(dlclose);
    unseen_calls_warn_of(handle);
    plugins_before_close();
    watcher_hold();
    int result = close_next(handle);
    watcher_release();
    plugins_after_close();
    return result;
}
