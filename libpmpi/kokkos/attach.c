#include "libpmpi/kokkos/attach.h"

#include "core/live/modules.h"
#include "core/live/recorder.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Kokkos 3.7 and later read the first. They also read the second, but complain about it, and abort
 * if the two differ. Earlier releases read only the second. */
#define NEW_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"
#define OLD_INITIALIZE "_ZN6Kokkos10initializeENS_13InitArgumentsE"
#define NEW_INITIALIZE "_ZN6Kokkos10initializeERKNS_22InitializationSettingsE"

enum release { NO_KOKKOS, OLD_KOKKOS, NEW_KOKKOS };

static char other_tool[256];

/* Linkers put the unwind tables beside the constants. Searching all the code would be slow. */
static bool holds_constants(const struct dl_phdr_info *program, const ElfW(Phdr) * segment)
{
    for (int i = 0; segment->p_type == PT_LOAD && i < program->dlpi_phnum; i++)
        if (program->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            return program->dlpi_phdr[i].p_vaddr - segment->p_vaddr < segment->p_memsz;
    return false;
}

static bool contains(const struct dl_phdr_info *program, const char *text)
{
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (!holds_constants(program, segment))
            continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        if (memmem((void *)(program->dlpi_addr + segment->p_vaddr), segment->p_filesz, text,
                   strlen(text)))
            return true;
    }
    return false;
}

/* A Kokkos inside the executable exports no symbol, but holds the names of its variables. */
static int search_executable(struct dl_phdr_info *program, size_t size, void *release)
{
    (void)size;
    if (contains(program, OLD_VARIABLE))
        *(enum release *)release = contains(program, NEW_VARIABLE) ? NEW_KOKKOS : OLD_KOKKOS;
    return 1;
}

static enum release find_kokkos(void)
{
    enum release release = NO_KOKKOS;
    if (dlsym(RTLD_DEFAULT, NEW_INITIALIZE))
        release = NEW_KOKKOS;
    else if (dlsym(RTLD_DEFAULT, OLD_INITIALIZE))
        release = OLD_KOKKOS;
    else
        dl_iterate_phdr(search_executable, &release);
    dlerror();
    return release;
}

/* A variable that names this profiler may have come from a parent process. */
static bool names_other_tool(const char *variable)
{
    const char *value = getenv(variable);
    if (!value || !*value)
        return false;
    char first[PATH_MAX];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(value, ";"), value);
    if (modules_name_is_profiler(basename(first)))
        return false;
    snprintf(other_tool, sizeof other_tool, "%s names %.200s", variable, first);
    return true;
}

void kokkos_attach(const char *library)
{
    enum release release = recorder_settings()->enable ? find_kokkos() : NO_KOKKOS;
    if (release == NO_KOKKOS || names_other_tool(OLD_VARIABLE) ||
        (release == NEW_KOKKOS && names_other_tool(NEW_VARIABLE)))
        return;
    const char *old = getenv(OLD_VARIABLE);
    if (release == OLD_KOKKOS)
        setenv(OLD_VARIABLE, library, true);
    else if (!old)
        setenv(NEW_VARIABLE, library, true);
}

void kokkos_warn_if_displaced(void)
{
    if (*other_tool)
        recorder_warn("Kokkos kernels are not recorded: Kokkos loads one tool, and %s. Unset it to "
                      "record them",
                      other_tool);
}
