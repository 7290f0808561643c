#include "tools/launcher/python.h"

#include "tools/launcher/child.h"
#include "tools/launcher/elf_file.h"
#include "tools/launcher/program.h"

#include <stdio.h>
#include <string.h>

/* The working folder is taken off the path first, so that nothing in it runs. */
static char question[] =
    "import sys; sys.path[:] = filter(None, sys.path)\n"
    "import importlib.util, os\n"
    "[folder] = importlib.util.find_spec('mpi4py').submodule_search_locations\n"
    "for name in os.listdir(folder):\n"
    "    if name.startswith('MPI.'): print(os.path.join(folder, name))";

struct answer {
    const struct mpi *mpi;
    bool is_ambiguous;
};

/* Such as python3.12 or python3.13t, but not python3-config. */
static bool is_python(const char *command)
{
    const char *name = basename(command);
    size_t length = strcspn(name, "0123456789");
    bool has_stem =
        (length == 6 && !strncmp(name, "python", 6)) || (length == 4 && !strncmp(name, "pypy", 4));
    return has_stem && !name[length + strspn(name + length, "0123456789.dt")];
}

/* The word of a script's first line that names a Python, as in "#!/usr/bin/env python3". */
static char *interpreter_of(const char *command, char line[PATH_MAX])
{
    FILE *script = program_find(command, line) ? fopen(line, "re") : NULL;
    if (!script)
        return NULL;
    bool has_line = fgets(line, PATH_MAX, script) && strncmp(line, "#!", 2) == 0;
    fclose(script);
    for (char *rest = line + 2, *word; has_line && (word = strsep(&rest, " \t\n"));)
        if (is_python(word))
            return word;
    return NULL;
}

static void note_library(const char *library, void *context)
{
    struct answer *answer = context;
    const struct mpi *mpi = mpi_of_library(basename(library));
    answer->is_ambiguous |= mpi && answer->mpi && mpi != answer->mpi;
    answer->mpi = mpi ? mpi : answer->mpi;
}

static void note_extension(char *path, void *answer)
{
    struct elf_links links;
    elf_read_links(path, &links, note_library, answer);
}

const struct mpi *python_mpi(char *command)
{
    char line[PATH_MAX];
    char *python = is_python(command) ? command : interpreter_of(command, line);
    struct answer answer = {0};
    if (python)
        child_each_line((char *[]){python, "-c", question, NULL}, note_extension, &answer);
    return answer.is_ambiguous ? NULL : answer.mpi;
}
