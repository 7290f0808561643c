#include "libpmpi/cuda/program.h"

#include "core/compiler.h"
#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/sections.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool is_of_cuda(struct imported import, void *opens_libraries)
{
    static const char *const names[] = {"__cudaRegisterFatBinary", "cudaMalloc", "cudaSetDevice",
                                        "cuInit"};
    *(bool *)opens_libraries |= strcmp(import.name, "dlopen") == 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(import.name, names[i]) == 0)
            return true;
    return false;
}

static bool has_device_code(void)
{
    int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ElfW(Shdr) section;
    bool found = sections_find(file, ".nv_fatbin", &section);
    close(file);
    return found;
}

/* nvcc links the runtime statically. It then shows no symbol, but has to open the driver. */
bool cuda_is_in_executable(void)
{
    bool opens_libraries = false;
    return imports_find(loaded_executable(), is_of_cuda, &opens_libraries) ||
           (opens_libraries && has_device_code());
}
