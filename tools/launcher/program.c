#include "tools/launcher/program.h"

#include "tools/launcher/child.h"
#include "tools/launcher/elf_file.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void note_library(const char *path, void *context)
{
    struct program *program = context;
    const char *name = basename(path);
    if (fnmatch("libasan.so*", name, 0) == 0 || fnmatch("libclang_rt.asan*", name, 0) == 0)
        program->uses_asan = true;
    if (!program->mpi && (program->mpi = mpi_of_library(name)))
        snprintf(program->mpi_library, sizeof program->mpi_library, "%s", name);
}

/* Links are resolved, because $ORIGIN in the program's search path is its real folder. */
static bool resolve_program(const char *path, char resolved[PATH_MAX])
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0 &&
           realpath(path, resolved);
}

bool program_find(const char *name, char resolved[PATH_MAX])
{
    if (strchr(name, '/'))
        return resolve_program(name, resolved);
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);
        if (resolve_program(path, resolved))
            return true;
        folder += length;
        if (!*folder)
            return false;
    }
}

/* A line is `NAME => PATH (ADDRESS)`, `PATH (ADDRESS)` or `NAME => not found`. */
static const char *library_of(char *line)
{
    char *address = strrchr(line, '('), *arrow = strstr(line, " => ");
    char *end = address && address > line ? address - 1 : arrow;
    if (!end)
        return NULL;
    *end = '\0';
    return arrow && arrow < end ? arrow + strlen(" => ") : line + strspn(line, "\t");
}

struct listing {
    void (*visit)(const char *library, void *context);
    void *context;
};

static void take_line(char *line, void *context)
{
    const struct listing *listing = context;
    const char *library = library_of(line);
    if (library)
        listing->visit(library, listing->context);
}

/* Only the dynamic linker knows which files its search rules lead to. It runs none of them. */
void program_each_library(char *interpreter, char *path,
                          void (*visit)(const char *library, void *context), void *context)
{
    child_each_line((char *[]){interpreter, "--list", path, NULL}, take_line,
                    &(struct listing){visit, context});
}

const struct mpi *program_named_mpi(const char *name)
{
    struct program program = {0};
    struct elf_links links;
    char path[PATH_MAX];
    return program_find(name, path) && elf_read_links(path, &links, note_library, &program)
               ? program.mpi
               : NULL;
}

struct program program_examine(const char *name)
{
    struct program program = {0};
    struct elf_links links;
    char path[PATH_MAX];
    if (!program_find(name, path) || !elf_read_links(path, &links, note_library, &program))
        return (struct program){0};
    program.has_profiler = *links.built_for;
    if (!links.interpreter[0])
        program.is_static = !links.has_soname;
    else if (!program.mpi) /* Most name it themselves, which spares a shared file system this. */
        program_each_library(links.interpreter, path, note_library, &program);
    return program;
}
