#include "tools/launcher/program.h"

#include "core/compiler.h"
#include "tools/launcher/elf_file.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Intel MPI, MVAPICH and Cray's MPI share MPICH's binary interface, and its version 12. */
static const struct {
    const char *pattern, *mpi;
} mpi_libraries[] = {
    {"libmpi.so.[24]0", "Open MPI"}, {"libmpi_mpifh*.so*", "Open MPI"},
    {"libmpi_usempi*", "Open MPI"},  {"libmpich*.so*", "MPICH"},
    {"libmpi.so.12", "MPICH"},       {"libmpifort.so.12", "MPICH"},
    {"libmpi_cray.so*", "MPICH"},    {"libmpi_gnu*.so.12", "MPICH"},
};

static void note_library(const char *path, void *context)
{
    struct program *program = context;
    const char *name = basename(path);
    if (fnmatch("libasan.so*", name, 0) == 0 || fnmatch("libclang_rt.asan*", name, 0) == 0)
        program->uses_asan = true;
    for (size_t i = 0; !program->mpi && i < COUNT_OF(mpi_libraries); i++)
        if (fnmatch(mpi_libraries[i].pattern, name, 0) == 0) {
            program->mpi = mpi_libraries[i].mpi;
            snprintf(program->mpi_library, sizeof program->mpi_library, "%s", name);
        }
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

/* Starts `interpreter --list path` with its output on `output`. It runs none of the program. */
static bool start_listing(char *interpreter, char *path, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions))
        return false;
    char *arguments[] = {interpreter, "--list", path, NULL};
    bool started =
        !posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) &&
        !posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) &&
        !posix_spawn(child, interpreter, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return started;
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

/* Only the dynamic linker knows which files its search rules lead to, so ask it. */
void program_each_library(char *interpreter, char *path,
                          void (*visit)(const char *library, void *context), void *context)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return;
    pid_t child;
    bool started = start_listing(interpreter, path, ends[1], &child);
    close(ends[1]);
    FILE *listing = fdopen(ends[0], "r");
    for (char line[2 * PATH_MAX]; listing && fgets(line, sizeof line, listing);) {
        const char *library = library_of(line);
        if (library)
            visit(library, context);
    }
    if (listing)
        fclose(listing);
    else
        close(ends[0]);
    if (started)
        waitpid(child, NULL, 0);
}

struct program program_examine(const char *name)
{
    struct program program = {0};
    struct elf_links links;
    char path[PATH_MAX];
    if (!program_find(name, path) || !elf_read_links(path, &links, note_library, &program))
        return (struct program){0};
    if (!links.interpreter[0])
        program.is_static = !links.has_soname;
    else if (!program.mpi) /* Most name it themselves, which spares a shared file system this. */
        program_each_library(links.interpreter, path, note_library, &program);
    return program;
}
