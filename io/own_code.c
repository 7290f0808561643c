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

struct pattern {
    const char *typed;
    char *whole; /* for a whole path; or null if `typed` is for a file's name */
    bool has_matched;
};

struct choice {
    bool executable, scripts;
    GArray *patterns;
};

static bool is_one_of(const char *const *patterns, const char *path)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, path, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* Where the program was built is not known, so a relative path may start at any folder. */
static char *whole_pattern(const char *typed)
{
    if (!strchr(typed, '/'))
        return NULL;
    while (g_str_has_prefix(typed, "./") || g_str_has_prefix(typed, "../"))
        typed = strchr(typed, '/') + 1;
    int length = (int)strlen(typed) - g_str_has_suffix(typed, "/");
    return g_strdup_printf("%s%.*s", *typed == '/' || *typed == '*' ? "" : "*/", length, typed);
}

static bool matches(const struct pattern *pattern, const char *path)
{
    if (!pattern->whole)
        return fnmatch(pattern->typed, basename(path), FNM_CASEFOLD) == 0;
    g_autofree char *rooted = *path == '/' ? NULL : g_strconcat("./", path, NULL);
    return fnmatch(pattern->whole, rooted ? rooted : path, FNM_CASEFOLD | FNM_LEADING_DIR) == 0;
}

static bool is_named(struct choice *choice, const char *path)
{
    bool any = false;
    for (unsigned i = 0; *path && i < choice->patterns->len; i++) {
        struct pattern *pattern = &g_array_index(choice->patterns, struct pattern, i);
        if (matches(pattern, path))
            any = pattern->has_matched = true;
    }
    return any;
}

static void clear_pattern(void *pattern)
{
    g_free(((struct pattern *)pattern)->whole);
}

/* It borrows the words. */
static struct choice parse_choice(char **words)
{
    struct choice choice = {.patterns = g_array_new(FALSE, FALSE, sizeof(struct pattern))};
    g_array_set_clear_func(choice.patterns, clear_pattern);
    for (; *words; words++) {
        const char *word = g_strstrip(*words);
        if (spelling_matches(word, strlen(word), "executable"))
            choice.executable = true;
        else if (spelling_matches(word, strlen(word), "scripts"))
            choice.scripts = true;
        else if (*word && !spelling_matches(word, strlen(word), "none"))
            g_array_append_vals(choice.patterns,
                                &(struct pattern){word, .whole = whole_pattern(word)}, 1);
    }
    return choice;
}

static bool is_chosen(struct choice *choice, const struct module *module)
{
    return is_named(choice, module->path) ||
           (choice->executable && module->kind == MODULE_EXECUTABLE) ||
           (choice->scripts && module->kind == MODULE_SCRIPT &&
            !is_one_of(system_scripts, module->path));
}

static bool is_own(struct choice *choice, bool in_chosen_module, const char *source)
{
    return is_named(choice, source) || (in_chosen_module && !is_one_of(system_sources, source));
}

static char *complain(const struct choice *choice)
{
    for (unsigned i = 0; i < choice->patterns->len; i++) {
        const struct pattern *pattern = &g_array_index(choice->patterns, struct pattern, i);
        if (!pattern->has_matched)
            return g_strdup_printf("own_code has '%.100s', which matches no library, script or "
                                   "source file on any recorded stack",
                                   pattern->typed);
    }
    return NULL;
}

char *own_code_mark(struct profile *profile, const char *text)
{
    const struct fact *setting = profile_find_fact(profile, FACT_SETTING, "own_code");
    if (!text || !text[strspn(text, " \t\r\n")])
        text = setting ? setting->text : DEFAULT_OWN_CODE;
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    struct choice choice = parse_choice(words);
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
    char *complaint = profile->site_count ? complain(&choice) : NULL;
    g_array_unref(choice.patterns);
    return complaint;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
