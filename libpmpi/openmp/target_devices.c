#include "libpmpi/openmp/target_devices.h"

#include "core/prefix.h"

const struct device_runtime openmp_runtime = {
    .name = "OpenMP",
    .libraries = (const char *const[]){"libomptarget.", "libomp.", "libomp-", "libiomp5.", NULL},
};

static struct noted_device {
    char type[DEVICE_NAME_SIZE];
    atomic_bool is_noted;
    _Atomic device_id id;
    _Atomic enum target_timing timing;
} devices[DEVICE_LIMIT];

void target_devices_note(int number, const char *type)
{
    if (number < 0 || number >= DEVICE_LIMIT || devices[number].is_noted)
        return;
    if (type)
        memcpy(devices[number].type, type, strnlen(type, DEVICE_NAME_SIZE - 1));
    devices[number].is_noted = true;
}

/* The type is all that OMPT says of a device. LLVM gives its architecture. */
static enum target_timing timing_of(const char *type)
{
    if (has_prefix(type, "generic"))
        return TARGET_EXACT;
    bool is_nvidias = has_prefix(type, "sm_");
    return is_nvidias && device_has_runtime("CUDA") ? TARGET_ELSEWHERE : TARGET_QUEUED;
}

/* Two threads may do this at once, and get the same. */
static void declare_all(void)
{
    static atomic_bool is_added;
    if (!atomic_exchange(&is_added, true))
        device_add_runtime(&openmp_runtime);
    for (int number = 0; number < DEVICE_LIMIT; number++) {
        struct noted_device *device = &devices[number];
        if (!device->is_noted || device->timing)
            continue;
        enum target_timing timing = timing_of(device->type);
        if (timing != TARGET_ELSEWHERE)
            device->id = device_declare(&openmp_runtime, number, device->type, NULL);
        device->timing = timing;
    }
}

struct target_device target_devices_use(int number)
{
    if (number < 0 || number >= DEVICE_LIMIT || !devices[number].is_noted)
        return (struct target_device){TARGET_UNKNOWN, 0};
    if (!devices[number].timing)
        declare_all();
    return (struct target_device){devices[number].timing, devices[number].id};
}
