/* The part of the summary that says what was looked for, and what was not. */
#include "tools/viewer/views/summary_parts.h"

static char *words_for(const struct finding_kind *kind)
{
    if (kind->sought)
        return g_strdup(kind->sought);
    char *words = g_strdup(kind->title);
    words[0] = g_ascii_tolower(words[0]);
    return words;
}

/* A job with no GPU is spared the kinds that need one. */
static bool is_listed(const struct analysis *analysis, size_t index)
{
    return analysis->gpus.used || !(analysis->checks[index].kind->needs & NEED_GPU);
}

/* Appends the kinds that have this lack, which may be null. */
static void list_kinds(GString *text, const struct analysis *analysis, const char *lack)
{
    const char *separator = "";
    for (size_t i = 0; i < analysis->check_count; i++) {
        if (analysis->checks[i].lack != lack || !is_listed(analysis, i))
            continue;
        g_autofree char *words = words_for(analysis->checks[i].kind);
        g_string_append_printf(text, "%s%s", separator, words);
        separator = ", ";
    }
}

static bool is_first_with_its_lack(const struct analysis *analysis, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (analysis->checks[i].lack == analysis->checks[index].lack && is_listed(analysis, i))
            return false;
    return is_listed(analysis, index);
}

void summary_print_checks(const struct analysis *analysis, const struct page *page)
{
    g_autoptr(GString) text = g_string_new(NULL);
    list_kinds(text, analysis, NULL);
    if (!text->len)
        return;
    page_styled(page, STYLE_FAINT, "Looked for: %s.", text->str);
    g_string_truncate(text, 0);
    for (size_t i = 0; i < analysis->check_count; i++) {
        const char *lack = analysis->checks[i].lack;
        if (!lack || !is_first_with_its_lack(analysis, i))
            continue;
        list_kinds(g_string_append(text, text->len ? "; " : ""), analysis, lack);
        g_string_append_printf(text, " (%s)", lack);
    }
    if (text->len)
        page_styled(page, STYLE_FAINT, "Not looked for: %s.", text->str);
}

void summary_put_checks(struct json_writer *json, const struct analysis *analysis)
{
    json_open_line(json, "checks", '[');
    for (const struct check *check = analysis->checks;
         check < analysis->checks + analysis->check_count; check++) {
        g_autofree char *words = words_for(check->kind);
        json_open_line(json, NULL, '{');
        json_put_text(json, "kind", check->kind->name);
        json_put_text(json, "what", words);
        json_put_bool(json, "checked", !check->lack);
        json_put_text(json, "reason", check->lack);
        json_close(json, '}');
    }
    json_close(json, ']');
}
