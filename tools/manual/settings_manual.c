/* settings-manual FROM TO: copies a man page or a Markdown file, and writes the settings table
 * between its lines that say "settings begin" and "settings end". The two may be one file. */
#include "core/settings_table.h"

#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_roff_text(FILE *out, const char *text)
{
    for (; *text; text++)
        if (*text == '-')
            fputs("\\-", out);
        else if (*text == '\\')
            fputs("\\e", out);
        else
            fputc(*text, out);
}

static void write_settings(FILE *out, bool roff)
{
    if (!roff)
        fputs("| Flag | Variable | Meaning |\n| --- | --- | --- |\n", out);
    for (size_t i = 0; i < settings_count; i++) {
        char usage[SETTING_USAGE_SIZE], variable[SETTING_NAME_SIZE];
        char description[SETTING_DESCRIPTION_SIZE];
        setting_usage(&settings_table[i], usage);
        setting_variable(&settings_table[i], variable);
        setting_describe(&settings_table[i], description);
        if (roff) {
            fputs(".TP\n\\fB", out);
            write_roff_text(out, usage);
            fprintf(out, "\\fR, \\fB%s\\fR\n\\&", variable);
            write_roff_text(out, description);
            fputc('\n', out);
        } else {
            fprintf(out, "| `%s` | `%s` | %s |\n", usage, variable, description);
        }
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(EXIT_FAILURE, "usage: settings-manual FROM TO");
    g_autofree char *text = NULL;
    GError *error = NULL;
    if (!g_file_get_contents(argv[1], &text, NULL, &error))
        errx(EXIT_FAILURE, "%s", error->message);
    const char *begin = strstr(text, "settings begin");
    const char *end = begin ? strstr(strchrnul(begin, '\n'), "settings end") : NULL;
    if (!end)
        errx(EXIT_FAILURE, "%s has no lines \"settings begin\" and \"settings end\"", argv[1]);
    begin = strchr(begin, '\n') + 1;
    while (end[-1] != '\n')
        end--;

    FILE *out = fopen(argv[2], "w");
    if (!out)
        err(EXIT_FAILURE, "cannot write %s", argv[2]);
    fwrite(text, 1, (size_t)(begin - text), out);
    write_settings(out, *end == '.');
    fputs(end, out);
    if (ferror(out) || fclose(out))
        err(EXIT_FAILURE, "cannot write %s", argv[2]);
    return EXIT_SUCCESS;
}
