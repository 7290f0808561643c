#include "libpmpi/job/linkage.h"

#include "core/build_note.h"
#include "core/static_code.h"
#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/sections.h"
#include "libpmpi/interpose/symbols.h"

#include <fcntl.h>
#include <unistd.h>

__attribute__((used, section(".note.pmpiprof"), aligned(4))) static const struct {
    ElfW(Nhdr) header;
    char owner[(sizeof BUILD_NOTE_OWNER + 3) / 4 * 4], text[BUILD_NOTE_SIZE];
} note = {{sizeof BUILD_NOTE_OWNER, BUILD_NOTE_SIZE, BUILD_NOTE_TYPE},
          BUILD_NOTE_OWNER,
          PMPIPROF_BUILT_FOR};

bool linkage_has_other_profiler(void)
{
    struct loaded program = loaded_executable();
    for (unsigned i = 0; !static_code_is_linked() && i < program.segment_count; i++) {
        const ElfW(Phdr) *segment = &program.segments[i];
        if (segment->p_type == PT_NOTE && loaded_holds(program, program.base + segment->p_vaddr) &&
            build_note_find(loaded_address(program, segment->p_vaddr), segment->p_memsz))
            return true;
    }
    return false;
}

/* Every MPI asks for the host's name, and most other programs are spared the reading. */
bool linkage_has_mpi(void)
{
    if (symbols_first_definer("PMPI_Init").path ||
        !imports_include(loaded_executable(), "gethostname"))
        return false;
    int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool found = sections_define(file, "PMPI_Init");
    close(file);
    return found;
}
