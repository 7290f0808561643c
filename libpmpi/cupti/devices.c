#include "libpmpi/cupti/devices.h"

#include "libpmpi/cuda/driver.h"

#include <pthread.h>
#include <stdatomic.h>

static device_id ids[DEVICE_LIMIT];
static atomic_bool are_declared;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void cupti_devices_declare(const struct device_runtime *runtime)
{
    if (are_declared)
        return;
    pthread_mutex_lock(&lock);
    int count = are_declared ? 0 : cuda_driver_device_count();
    for (int ordinal = 0; ordinal < count; ordinal++) {
        struct cuda_device device = cuda_driver_device(ordinal);
        device_id id = device_declare(runtime, ordinal, device.name, device.uuid);
        if (ordinal < DEVICE_LIMIT)
            ids[ordinal] = id;
    }
    if (count > 0)
        are_declared = true;
    pthread_mutex_unlock(&lock);
}

device_id cupti_device(const struct device_runtime *runtime, uint32_t ordinal)
{
    cupti_devices_declare(runtime);
    return are_declared && ordinal < DEVICE_LIMIT ? ids[ordinal] : 0;
}
