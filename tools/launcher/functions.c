#include "tools/launcher/functions.h"

#include "core/array.h"
#include "core/instrumenter.h"
#include "core/settings.h"
#include "tools/launcher/elf_file.h"
#include "tools/launcher/program.h"

#include <stdlib.h>
#include <string.h>

static struct settings settings;
static const struct instrumenter *module;

/* They are kept until the launcher ends. */
static struct {
    char **items;
    size_t count, capacity;
    bool is_short_of_memory;
} paths;

static enum status read_patterns(const char *fallback)
{
    static struct settings_problems problems;
    settings_load(&settings, &problems);
    if (instrumenter_open_for_tool(&module))
        return status_fail(STATUS_BAD_INPUT, "--instrument does not work here: %s",
                           status_message());
    const char *list = instrumenter_is_wanted(&settings) ? settings.instrument : fallback;
    const char *problem = module->read_patterns(list, settings.instrument_file);
    return problem ? status_fail(STATUS_BAD_INPUT, "--instrument: %s", problem) : STATUS_OK;
}

enum status functions_check(void)
{
    if (read_patterns(""))
        return STATUS_BAD_INPUT;
    if (!*settings.instrument_file)
        return STATUS_OK;
    /* A script may change its folder before it starts the program. A pipe has no real path. */
    char file[PATH_MAX];
    if (!realpath(settings.instrument_file, file))
        return status_fail(STATUS_BAD_INPUT,
                           "--instrument-file needs a file that can be read again, not %s",
                           settings.instrument_file);
    return setenv("PMPIPROF_INSTRUMENT_FILE", file, 1) ? status_no_memory() : STATUS_OK;
}

static void add_path(const char *path, void *unused)
{
    (void)unused;
    for (size_t i = 0; i < paths.count; i++)
        if (strcmp(paths.items[i], path) == 0)
            return;
    char **items = array_reserve(paths.items, &paths.capacity, paths.count + 1, sizeof *items);
    char *copy = items ? strdup(path) : NULL;
    paths.items = items ? items : paths.items;
    paths.is_short_of_memory |= !copy;
    if (copy)
        paths.items[paths.count++] = copy;
}

/* A plugin's libraries are those that the program's dynamic linker finds for it. */
static enum status add_file(const char *name, bool is_program, char interpreter[PATH_MAX])
{
    char path[PATH_MAX];
    struct elf_links links;
    if (!(is_program && program_find(name, path)) && !realpath(name, path))
        return status_fail(STATUS_BAD_INPUT, "there is no %s %s",
                           is_program ? "program" : "library", name);
    if (!elf_read_links(path, &links, NULL, NULL))
        return status_fail(STATUS_BAD_INPUT,
                           "%s is no program or library. --list-functions takes the binary that "
                           "runs, and then only its plugins",
                           name);
    if (is_program)
        memcpy(interpreter, links.interpreter, PATH_MAX);
    add_path(path, NULL);
    if (*interpreter)
        program_each_library(interpreter, path, add_path, NULL);
    return paths.is_short_of_memory ? status_no_memory() : STATUS_OK;
}

enum status functions_list(char **files, bool *all_found)
{
    if (!files[0])
        return status_fail(STATUS_BAD_INPUT,
                           "no program is named. Try: pmpiprof --list-functions ./app");
    char interpreter[PATH_MAX] = "";
    enum status status = read_patterns("*@executable");
    for (char **file = files; !status && *file; file++)
        status = add_file(*file, file == files, interpreter);
    if (!status)
        *all_found = module->list(paths.items, paths.count);
    return status;
}
