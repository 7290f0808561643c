/* The runtime calls the driver, so only a thread's outermost call counts. Work may bear the id of
 * any of them. */
#include "libpmpi/cupti/calls.h"

#include "core/record/recorder.h"
#include "libpmpi/cupti/functions.h"
#include "libpmpi/cupti/launches.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_IDS = 2048 }; /* of one domain. CUDA 13 has about 800. */

static const CUpti_CallbackDomain domains[] = {CUPTI_CB_DOMAIN_RUNTIME_API,
                                               CUPTI_CB_DOMAIN_DRIVER_API};

static const struct device_runtime *cuda;
static struct cuda_function (*functions)[MOST_IDS]; /* by domain; nameless if not recorded */
static atomic_bool were_made, were_recorded;

static THREAD_LOCAL const struct cuda_function *outermost;
static THREAD_LOCAL struct device_call open_call;

bool cupti_calls_start(CUpti_SubscriberHandle subscriber, const struct device_runtime *runtime)
{
    cuda = runtime;
    functions = calloc(COUNT_OF(domains), sizeof *functions);
    if (!functions)
        return false;
    for (size_t i = 0; i < COUNT_OF(domains); i++) {
        for (CUpti_CallbackId id = 1; id < MOST_IDS; id++) {
            const char *name = NULL;
            if (cupti.GetCallbackName(domains[i], id, &name) == CUPTI_SUCCESS && name &&
                cuda_function_describe(name, &functions[i][id]))
                cupti.EnableCallback(true, subscriber, domains[i], id);
        }
    }
    return true;
}

static void raise_flag(atomic_bool *flag)
{
    if (!atomic_load_explicit(flag, memory_order_relaxed))
        *flag = true;
}

/* Most programs free their memory after MPI_Finalize, which deserves no notice of a late event. */
static void enter(const struct cuda_function *function, uint32_t correlation)
{
    if (recorder_stopped())
        return;
    if (!outermost) {
        outermost = function;
        open_call = device_call_begin(cuda, function->name, function->classes, 0);
        if (open_call.token)
            raise_flag(&were_recorded);
        if (function->destroys)
            cuda->flush(false);
    }
    if (!(function->classes & (CALL_WAIT | CALL_POLL)))
        launches_keep(correlation, device_launch());
}

/* Ending a call may allocate, and the program's allocator may call CUDA. */
void cupti_calls_end(void)
{
    bool is_in_call = outermost;
    outermost = NULL;
    if (is_in_call)
        device_call_end(open_call);
}

void cupti_calls_note(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const CUpti_CallbackData *data)
{
    if (id >= MOST_IDS)
        return;
    const struct cuda_function *function = &functions[domain != domains[0]][id];
    if (!*function->name)
        return;
    if (data->callbackSite == CUPTI_API_ENTER) {
        enter(function, data->correlationId);
        return;
    }
    raise_flag(&were_made);
    /* The call in which CUDA started may have had no callback at its entry. */
    if (function == outermost)
        cupti_calls_end();
}

bool cupti_calls_were_made(void)
{
    return were_made;
}

bool cupti_calls_were_recorded(void)
{
    return were_recorded;
}
