/* An adapter, as one for CUDA would be. It is linked into a copy of the library. */
#include "tests/recorder/pretend_device.h"

#include "core/event/device.h"

EXPORT void pretend_call(const char *name, bool waits, void (*inside)(void))
{
    uintptr_t site = (uintptr_t)__builtin_return_address(0);
    visit_token token = token_begin_call(site, name, waits ? CALL_WAIT : 0);
    if (inside)
        inside();
    token_end(token);
}

EXPORT void pretend_launch(struct pretend_work *work)
{
    uintptr_t site = (uintptr_t)__builtin_return_address(0);
    visit_token token = token_begin_call(site, "launch", CALL_NONBLOCKING);
    struct heritage launch = device_launch();
    work->path = launch.path;
    work->paused = launch.paused;
    token_end(token);
}

EXPORT void pretend_report(const struct pretend_work *work)
{
    struct device_visit visit = {.launch = {work->path, work->paused},
                                 .kind = NODE_DEVICE,
                                 .name = work->name,
                                 .stream = work->stream,
                                 .start = work->start,
                                 .length = work->length};
    visit_token token = device_record(&visit);
    if (work->bytes)
        token_add(token, ROLE_BYTES_COPIED, work->bytes);
}
