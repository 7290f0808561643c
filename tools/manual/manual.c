/* write-manual FROM TO: copies a page, and writes anew each section between a comment that says
 * "NAME begin" and one that says "NAME end". The two may be one file. With no arguments, it prints
 * the Python package's schema.json. */
#include "core/compiler.h"
#include "tools/manual/sections.h"

#include <err.h>
#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const struct section {
    const char *name; /* with the start of its comment */
    void (*write)(FILE *out);
} sections[] = {
    {".\\\" settings", write_settings_roff},
    {"<!-- settings", write_settings},
    {"<!-- recipes", write_recipes},
    {"<!-- attributes", write_attributes},
    {"<!-- job", write_job_tables},
    {"<!-- ranks", write_rank_tables},
    {"<!-- timeline", write_timeline_tables},
    {"<!-- roles", write_roles},
    {"<!-- kinds", write_kinds},
    {"<!-- relations", write_relations},
};

static bool is_mark(const char *line, const struct section *section, const char *word)
{
    return g_str_has_prefix(line, section->name) &&
           g_str_has_prefix(line + strlen(section->name), word);
}

static void copy_page(FILE *out, char **lines, const char *path)
{
    const struct section *open = NULL;
    for (; *lines && (**lines || lines[1]); lines++) {
        if (open && !is_mark(*lines, open, " end"))
            continue;
        fprintf(out, "%s\n", *lines);
        open = NULL;
        for (size_t i = 0; i < COUNT_OF(sections); i++)
            if (is_mark(*lines, &sections[i], " begin"))
                (open = &sections[i])->write(out);
    }
    if (open)
        errx(EXIT_FAILURE, "%s has no line \"%s end\"", path, open->name);
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        write_python_schema(stdout);
        return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
    }
    if (argc != 3)
        errx(EXIT_FAILURE, "usage: write-manual [FROM TO]");
    g_autofree char *text = NULL, *page = NULL;
    size_t size;
    GError *error = NULL;
    if (!g_file_get_contents(argv[1], &text, NULL, &error))
        errx(EXIT_FAILURE, "%s", error->message);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    FILE *out = open_memstream(&page, &size);
    copy_page(out, lines, argv[1]);
    fclose(out);
    if (!g_file_set_contents(argv[2], page, (gssize)size, &error))
        errx(EXIT_FAILURE, "%s", error->message);
    return EXIT_SUCCESS;
}
