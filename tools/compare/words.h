/* What a comparison says in words, which are the same in a terminal, in JSON and on the page. */
#pragma once

#include "io/text/page.h"
#include "io/text/units.h"
#include "tools/compare/diff.h"
#include "tools/compare/scaling.h"

struct statement {
    const char *heading; /* such as "Largest cause" */
    char *text;
};

/* Arrays of struct statement: the cause and its effect, and then what to read them with. */
GArray *diff_statements(const struct diff *diff);
GArray *scaling_statements(const struct scaling *scaling);

void statements_print(const GArray *statements, const struct page *page);

/* "slower, rank 1", "waiting" and so on. Freed with g_free(). */
char *change_verdict(const struct change *change);

struct figure signed_time(double nanoseconds);
