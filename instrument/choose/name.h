/* A function's name, in the ways that people write it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { NAME_MOST_SCOPES = 32 };

/* A name without its spaces and ABI tags, and where its parts are. */
struct outline {
    char *text;
    size_t starts[NAME_MOST_SCOPES]; /* past the return type, and then past each `::` */
    size_t start_count;
    size_t parameters, qualifiers; /* where `(int)` and `const` start, or else the end */
    size_t length;
};

struct name {
    char *shown;         /* as reports have it */
    struct outline full; /* of that */
    struct outline bare; /* without the arguments of templates, apart from those in parameters */
    bool is_fortran;     /* so letter case means nothing */
};

/* False if memory is short; it may be freed all the same. */
bool name_make(struct name *name, const char *symbol);
void name_free(struct name *name);

/* What the compiler made a symbol for. Its clones, such as `solve.isra.0`, count as whole. */
enum symbol_role {
    SYMBOL_WHOLE,
    SYMBOL_SPLIT_PART, /* the rest of a function whose start may have been inlined */
    SYMBOL_HELPER,     /* cold code, a thunk, the body of a parallel region, or the like */
};

enum symbol_role name_role(const char *symbol);

/* The length of the `.0` after its stem that marks a function inside another; or 0. */
size_t name_nesting_length(const char *symbol);

/* The length of a symbol without suffixes such as `.part.0` and `@@V1`. */
size_t name_stem_length(const char *symbol);
