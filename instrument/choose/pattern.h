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
    bool has_matched; /* for its user to keep */
};

/* `text` has no pattern_problem(). False if memory is short; it may be freed all the same. */
bool pattern_make(struct pattern *pattern, struct phrase text);
void pattern_free(struct pattern *pattern);

bool pattern_covers_module(const struct pattern *pattern, const char *path, bool is_program);

/* False only if it cannot match this symbol. It is far quicker than demangling. */
bool pattern_may_match(const struct pattern *pattern, const char *symbol);

enum match { MATCH_NONE, MATCH_BY_WILDCARD, MATCH_EXACT };

/* `name` is that of `symbol`. Its text is changed, and put back. */
enum match pattern_match(const struct pattern *pattern, const char *symbol, struct name *name);
