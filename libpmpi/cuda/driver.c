/* These few functions take plain integers and return 0 for success, so they need no header. */
#include "libpmpi/cuda/driver.h"

#include "core/prefix.h"
#include "libpmpi/interpose/symbols.h"
#include "libpmpi/interpose/table.h"

#include <stdio.h>
#include <string.h>

enum { UUID_BYTES = 16 };

typedef int get_number(int *number);
typedef int get_device(int *device, int ordinal);
typedef int get_name(char *name, int size, int device);
typedef int get_uuid(unsigned char uuid[UUID_BYTES], int device);
typedef int get_state(int device, unsigned *flags, int *is_active);

/* Other libraries define the driver's names too, as stubs that load it or abort. */
static bool is_driver(struct loaded module, void *unused)
{
    (void)unused;
    return has_prefix(basename(module.path), "libcuda.so");
}

static any_function *function(const char *name)
{
    return as_function(symbols_find(loaded_find(is_driver, NULL), name));
}

static int number(const char *name)
{
    get_number *get = (get_number *)function(name);
    int result = 0;
    return get && get(&result) == 0 ? result : 0;
}

static bool find_device(int ordinal, int *device)
{
    get_device *get = (get_device *)function("cuDeviceGet");
    return get && get(device, ordinal) == 0;
}

bool cuda_driver_is_loaded(void)
{
    return loaded_find(is_driver, NULL).path;
}

int cuda_driver_major(void)
{
    return number("cuDriverGetVersion") / 1000;
}

int cuda_driver_device_count(void)
{
    return number("cuDeviceGetCount");
}

/* As nvidia-smi prints it. */
static void spell_uuid(const unsigned char uuid[UUID_BYTES], char *text)
{
    text = stpcpy(text, "GPU");
    for (int i = 0; i < UUID_BYTES; i++) {
        if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10)
            *text++ = '-';
        text += snprintf(text, sizeof "ff", "%02x", uuid[i]);
    }
}

struct cuda_device cuda_driver_device(int ordinal)
{
    struct cuda_device found = {"", ""};
    int device;
    if (!find_device(ordinal, &device))
        return found;
    get_name *name = (get_name *)function("cuDeviceGetName");
    if (name && name(found.name, sizeof found.name - 1, device) != 0)
        *found.name = '\0';
    /* The first version gives all MIG instances their GPU's. */
    get_uuid *identity = (get_uuid *)function("cuDeviceGetUuid_v2");
    unsigned char uuid[UUID_BYTES];
    if (identity && identity(uuid, device) == 0)
        spell_uuid(uuid, found.uuid);
    return found;
}

bool cuda_driver_has_context(void)
{
    get_state *get = (get_state *)function("cuDevicePrimaryCtxGetState");
    for (int ordinal = get ? cuda_driver_device_count() : 0; ordinal-- > 0;) {
        int device, is_active;
        unsigned flags;
        if (find_device(ordinal, &device) && get(device, &flags, &is_active) == 0 && is_active)
            return true;
    }
    return false;
}
