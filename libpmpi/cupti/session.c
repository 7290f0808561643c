/* CUPTI is never finalized: that races with the program's other threads. */
#include "libpmpi/cupti/session.h"

#include "core/clock.h"
#include "core/record/recorder.h"
#include "libpmpi/cupti/calls.h"
#include "libpmpi/cupti/devices.h"
#include "libpmpi/cupti/flusher.h"
#include "libpmpi/cupti/launches.h"
#include "libpmpi/cupti/records.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* The first headers of CUDA 12 lack these, and their CUPTI refuses them. */
enum { STATE_DOMAIN = 6, FATAL_ERROR = 1 };
#if CUPTI_API_VERSION >= 26
_Static_assert(STATE_DOMAIN == (int)CUPTI_CB_DOMAIN_STATE &&
                   FATAL_ERROR == (int)CUPTI_CBID_STATE_FATAL_ERROR,
               "CUPTI's numbers have changed");
#endif

static atomic_bool is_running;
static _Atomic uint64_t last_heard; /* the date when the latest flush that returned began */

static void flush_and_wait(bool is_last)
{
    if (!is_running || flusher_flush(is_last) || !is_last)
        return;
    device_note_silence(last_heard);
    recorder_warn("CUPTI did not hand over the last work on a GPU within %d seconds",
                  FLUSH_PATIENCE);
}

static const struct device_runtime cuda = {
    .name = "CUDA",
    .libraries = (const char *const[]){"libcuda.", "libcudart.", "libcupti.", NULL},
    .flush = flush_and_wait,
};

/* Until a call has returned CUDA may still be starting, and a flush then can hang. */
static void flush(bool is_forced)
{
    uint64_t began = clock_nanoseconds(CLOCK_REALTIME);
    if (cupti_calls_were_recorded())
        cupti_devices_declare(&cuda);
    if (cupti_calls_were_made())
        cupti_records_flush(is_forced);
    last_heard = began;
}

/* CUPTI has shut itself down, and any further call would start it again. */
static void give_up(void)
{
    is_running = false;
    flusher_stop();
    cupti_calls_end();
    device_note_silence(last_heard);
    recorder_warn("CUPTI met a fatal error, so CUDA is not recorded from then on");
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *data)
{
    (void)unused;
    int saved_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API) {
        if (is_running)
            cupti_calls_note(domain, id, data);
        else
            cupti_calls_end();
    } else if ((int)domain == STATE_DOMAIN && id == FATAL_ERROR && is_running) {
        give_up();
    }
    errno = saved_errno;
}

/* After the last flush, and before CUPTI and the driver take themselves apart. */
static void stop_at_exit(void)
{
    if (!atomic_exchange(&is_running, false))
        return;
    flusher_stop();
    flusher_flush(false);
}

/* The child has no flusher, may find a lock held, and cannot use CUDA. */
static void stop_in_child(void)
{
    is_running = false;
}

static enum status subscribe(CUpti_SubscriberHandle *subscriber)
{
    CUptiResult result = cupti.Subscribe(subscriber, on_callback, NULL);
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return status_fail(STATUS_SYSTEM, "CUPTI serves one tool, and another has it");
    if (result != CUPTI_SUCCESS)
        return status_fail(STATUS_SYSTEM,
                           "CUPTI did not start (%s). It needs a driver of its own major version "
                           "or a later one, and a GPU that it knows",
                           cupti_result_name(result));
    return STATUS_OK;
}

static enum status start_subscribed(CUpti_SubscriberHandle subscriber)
{
    if (!launches_open() || !cupti_calls_start(subscriber, &cuda))
        return status_no_memory();
    last_heard = clock_nanoseconds(CLOCK_REALTIME);
    if (!flusher_start(flush))
        return status_fail(STATUS_SYSTEM, "no thread could be started. Is ulimit -u too low?");
    cupti.EnableCallback(true, subscriber, (CUpti_CallbackDomain)STATE_DOMAIN, FATAL_ERROR);
    return cupti_records_start(&cuda);
}

enum status cupti_session_start(const char *path)
{
    CUpti_SubscriberHandle subscriber = NULL;
    enum status status = cupti_open(path);
    if (status == STATUS_OK)
        status = subscribe(&subscriber);
    if (status != STATUS_OK)
        return status;
    status = start_subscribed(subscriber);
    if (status != STATUS_OK) {
        flusher_stop();
        cupti.Unsubscribe(subscriber);
        return status;
    }
    pthread_atfork(NULL, NULL, stop_in_child);
    atexit(stop_at_exit);
    device_add_runtime(&cuda);
    is_running = true;
    return STATUS_OK;
}
