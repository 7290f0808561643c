/* The view `hot`: the functions that samples show to be hot, as patterns for --instrument. */
#include "io/text/safe.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/analysis/hot_functions.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/views.h"

enum { MOST_BY_DEFAULT = 20, LEAST_PERCENT = 1, MOST_OBJECTIONS = 5, NAME_WIDTH = 60 };

struct request {
    gboolean patterns, callers;
    char *top;
};

static void print_table(const GPtrArray *functions, double whole, const struct page *page)
{
    struct table *table = table_create();
    table_add_column(table, "Own", TABLE_NUMBER);
    table_add_column(table, "In all", TABLE_NUMBER);
    table_add_column(table, "Function", TABLE_TEXT);
    for (guint i = 0; i < functions->len; i++) {
        const struct hot_function *function = functions->pdata[i];
        if (!function->is_chosen)
            continue;
        table_add(table, units_percent(function->own, whole).text);
        table_add(table, units_percent(function->total, whole).text);
        table_add(table, function->name);
    }
    table_print(table, page);
    table_destroy(table);
    page_blank(page);
    page_note(page, "Both are shares of the sampled time. Own: in the function, in its MPI calls, "
                    "and in callees that are minor or left out. In all: with every callee.");
}

static void print_objections(const GPtrArray *functions, double whole, const struct page *page)
{
    unsigned count = 0;
    for (guint i = 0; i < functions->len; i++) {
        const struct hot_function *function = functions->pdata[i];
        if (!function->objection || function->self * 100 < LEAST_PERCENT * whole ||
            count++ >= MOST_OBJECTIONS)
            continue;
        g_autofree char *name = text_shorten(function->name, NAME_WIDTH);
        page_line(page, "Left out: %s (%s), because %s.", name,
                  units_percent(function->total, whole).text, function->objection);
    }
    if (count > MOST_OBJECTIONS)
        page_line(page, "Left out: %s.", units_counted(count - MOST_OBJECTIONS, "other").text);
}

static void print_command(const char *patterns, const char *name, const struct request *request,
                          const struct page *page)
{
    page_blank(page);
    if (strlen(patterns) < SETTING_PATTERNS_SIZE) {
        g_autofree char *quoted = text_quote(patterns);
        g_autofree char *line = g_strconcat("  pmpiprof --instrument ", quoted, NULL);
        page_line(page, "To count and time them exactly, run the program under:");
        page_put(page, STYLE_PLAIN, line);
        return;
    }
    g_autofree char *quoted = text_quote(name);
    page_line(page,
              "To count and time them exactly, save them and run the program under pmpiprof:");
    page_line(page, "  h5-report hot --patterns%s%s%s %s >hot.txt",
              request->callers ? " --callers" : "", request->top ? " --top " : "",
              request->top ? request->top : "", quoted);
    page_line(page, "  pmpiprof --instrument-file hot.txt");
}

static char *join_chosen(const GPtrArray *functions, char separator)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < functions->len; i++) {
        const struct hot_function *function = functions->pdata[i];
        if (function->is_chosen)
            text_append_safe(text->len ? g_string_append_c(text, separator) : text,
                             function->pattern);
    }
    return g_string_free(text, FALSE);
}

static enum status show(struct profile_file *file, const char *name, void *context)
{
    const struct request *request = context;
    const struct profile *profile = profile_file_profile(file);
    int32_t most = MOST_BY_DEFAULT;
    if (command_number("--top", request->top, 1, &most))
        return STATUS_BAD_INPUT;
    uint32_t metric = profile_frame_time(profile);
    if (!profile_measured(profile, metric))
        return status_fail(STATUS_BAD_INPUT,
                           "%s has no samples. Run the job with pmpiprof --sample", name);
    struct hot_request hot = {LEAST_PERCENT / 100.0, (uint32_t)most, request->callers, NULL};
    if (instrumenter_open_for_tool(&hot.module))
        hot.module = NULL;
    double whole;
    g_autoptr(GPtrArray) functions = hot_functions_find(profile, &hot, &whole);
    g_autofree char *patterns = join_chosen(functions, request->patterns ? '\n' : ',');
    if (request->patterns && !*patterns)
        return status_fail(STATUS_BAD_INPUT, "no function of %s is worth instrumenting", name);
    if (request->patterns) {
        puts(patterns);
        return STATUS_OK;
    }
    const struct page page = page_of(stdout);
    if (*patterns)
        print_table(functions, whole, &page);
    else
        page_note(&page, "No function that can be instrumented has %d%% of the sampled time.",
                  LEAST_PERCENT);
    print_objections(functions, whole, &page);
    if (!hot.module)
        page_note(&page, "This install cannot patch functions, nor tell which are unsafe or tiny.");
    if (*patterns)
        print_command(patterns, name, request, &page);
    caveats_print(profile, name, &page);
    return STATUS_OK;
}

int hot_main(int argc, char **argv)
{
    struct request request = {0};
    const GOptionEntry entries[] = {
        {"top", 'n', 0, G_OPTION_ARG_FILENAME, &request.top,
         "Take at most N functions; 20 by default", "N"},
        {"callers", 'c', 0, G_OPTION_ARG_NONE, &request.callers,
         "Also take the functions that call those", NULL},
        {"patterns", 'p', 0, G_OPTION_ARG_NONE, &request.patterns,
         "Print only the patterns, for pmpiprof --instrument-file", NULL},
        {0},
    };
    return command_show(
        "Takes the hot functions from a profile of pmpiprof --sample, and gives the "
        "patterns with which pmpiprof --instrument times them exactly.",
        entries, argc, argv, show, &request);
}
