#include "libpmpi/api/caliper_syntax.h"

#include <string.h>

static struct phrase between(const char *start, const char *end)
{
    return phrase_trim((struct phrase){start, (size_t)(end - start)});
}

static enum status refuse(struct phrase item, const char *cause)
{
    char shown[PHRASE_SHOWN_SIZE];
    return status_fail(STATUS_BAD_INPUT, "'%s' %s", phrase_show(item, shown), cause);
}

/* An item ends at a comma or line end that is outside quotes and parentheses. */
static enum status take_whole(struct phrase *list, struct phrase *whole)
{
    const char *at = list->start, *end = at + list->length;
    size_t depth = 0;
    bool quoted = false;
    for (; at < end && (quoted || depth || (*at != ',' && *at != '\n')); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (!quoted && *at == '(')
            depth++;
        else if (!quoted && *at == ')' && depth-- == 0)
            return refuse(between(list->start, at + 1), "has a ')' too many");
    }
    *whole = between(list->start, at);
    *list = between(at < end ? at + 1 : end, end);
    if (quoted || depth)
        return refuse(*whole, quoted ? "has no closing quote" : "has no closing ')'");
    return STATUS_OK;
}

static struct phrase unquoted(struct phrase text)
{
    bool quoted = text.length >= 2 && text.start[0] == '"' &&
                  memchr(text.start + 1, '"', text.length - 1) == text.start + text.length - 1;
    return quoted ? (struct phrase){text.start + 1, text.length - 2} : text;
}

enum status caliper_next_item(struct phrase *list, struct caliper_item *item)
{
    struct phrase whole = {list->start, 0};
    while (list->length && !whole.length)
        if (take_whole(list, &whole))
            return STATUS_BAD_INPUT;
    const char *mark = whole.start, *end = whole.start + whole.length;
    while (mark < end && *mark != '=' && *mark != '(')
        mark++;
    *item = (struct caliper_item){unquoted(between(whole.start, mark)), {end, 0}};
    if (mark == end)
        return STATUS_OK;
    if (!item->name.length)
        return refuse(whole, "has no name");
    if (*mark == '(' && end[-1] != ')')
        return refuse(whole, "needs a comma after its ')'");
    item->value = unquoted(between(mark + 1, *mark == '(' ? end - 1 : end));
    return STATUS_OK;
}
