#include "io/own_code.h"

#include "core/settings_table.h"
#include "core/spelling.h"

#include <fnmatch.h>
#include <glib.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* Code that came with a compiler, a library or Python, though it lies in the executable or is a
 * script. Python calls its built-in modules "<frozen os>" and the like. */
static const char *const system_sources[] = {"/usr/include/*", "*/include/c++/*", "*/lib/gcc/*",
                                             NULL};
static const char *const system_scripts[] = {
    "*/site-packages/*",  "*/dist-packages/*", "*/lib/python3*/*",
    "*/lib64/python3*/*", "<frozen *",         NULL,
};

struct choice {
    bool executable, scripts;
    GPtrArray *patterns; /* ends with null */
};

/* A pattern with no slash is for the file's name. */
static bool matches_any(const char *const *patterns, const char *path)
{
    for (; *path && *patterns; patterns++)
        if (fnmatch(*patterns, strchr(*patterns, '/') ? path : basename(path), FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static struct choice parse_choice(const char *text)
{
    struct choice choice = {.patterns = g_ptr_array_new_with_free_func(g_free)};
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    for (char **next = words; *next; next++) {
        const char *word = g_strstrip(*next);
        if (spelling_matches(word, strlen(word), "executable"))
            choice.executable = true;
        else if (spelling_matches(word, strlen(word), "scripts"))
            choice.scripts = true;
        else
            g_ptr_array_add(choice.patterns, g_strdup(word));
    }
    g_ptr_array_add(choice.patterns, NULL);
    return choice;
}

static bool is_chosen(const struct choice *choice, const struct module *module)
{
    return (choice->executable && module->kind == MODULE_EXECUTABLE) ||
           (choice->scripts && module->kind == MODULE_SCRIPT &&
            !matches_any(system_scripts, module->path)) ||
           matches_any((const char *const *)choice->patterns->pdata, module->path);
}

static bool is_own(const struct choice *choice, bool in_chosen_module, const char *source)
{
    return (in_chosen_module && !matches_any(system_sources, source)) ||
           matches_any((const char *const *)choice->patterns->pdata, source);
}

void own_code_mark(struct profile *profile, const char *text)
{
    const struct fact *setting = profile_find_fact(profile, FACT_SETTING, "own_code");
    struct choice choice = parse_choice(text ? text : setting ? setting->text : DEFAULT_OWN_CODE);
    g_autofree bool *chosen = g_new(bool, profile->module_count + 1UL);
    for (uint32_t i = 0; i < profile->module_count; i++)
        chosen[i] = is_chosen(&choice, &profile->modules[i]);
    for (uint32_t i = 0; i < profile->site_count; i++) {
        struct site *site = &profile->sites[i];
        bool in_chosen = site->module != NONE && chosen[site->module];
        site->is_own = is_own(&choice, in_chosen, site->file);
        for (uint32_t k = 0; k < site->inlined_count; k++) {
            struct inlined *inlined = &profile->inlined[site->first_inlined + k];
            inlined->call_is_own = is_own(&choice, in_chosen, inlined->call_file);
        }
    }
    g_ptr_array_unref(choice.patterns);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
