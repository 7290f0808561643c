/* One pattern for the names of functions. docs/instrument.md has the rules. */
#pragma once

#include "core/phrase.h"
#include "instrument/choose/name.h"

#include <stdint.h>

struct pattern {
    char *typed;
    char *plain;      /* its part for the name, without spaces and tags */
    char *glob;       /* the same for fnmatch; null if it has no wildcard */
    char *module;     /* its part after the @, or null */
    char *clue;       /* letters that the symbol of every match holds, in some case; may be empty */
    uint64_t address; /* for MODULE+0x1230; or 0 */
    bool excludes, is_global, has_return_type;
    size_t name_start;                  /* in `plain`: past any return type */
    bool has_matched, has_matched_more; /* for its user to keep; more than a class's constructors */
};

/* `text` has no pattern_problem(). False if memory is short; it may be freed all the same. */
bool pattern_make(struct pattern *pattern, struct phrase text);
void pattern_free(struct pattern *pattern);

bool pattern_covers_module(const struct pattern *pattern, const char *path, bool is_program);

/* False only if it cannot match this symbol. It is far quicker than demangling. */
bool pattern_may_match(const struct pattern *pattern, const char *symbol);

enum match { MATCH_NONE, MATCH_BY_WILDCARD, MATCH_EXACT };

/* Whether it is a class's bare name, and matches only because its constructor has that name too. */
bool pattern_names_class_of(const struct pattern *pattern, const struct name *name);

/* `name` is that of `symbol`. Its text is changed, and put back. */
enum match pattern_match(const struct pattern *pattern, const char *symbol, struct name *name);
