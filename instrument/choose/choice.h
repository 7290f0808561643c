/* The functions of one module that a set of patterns chooses. */
#pragma once

#include "instrument/choose/pattern_set.h"
#include "instrument/choose/symbol_table.h"

struct chosen {
    struct symbol symbol;  /* of several at one address, the one that reports go by */
    const char *objection; /* why it is left alone, to follow "because"; or null */
};

struct choice {
    struct chosen *functions; /* one for each address, ascending */
    size_t count;
};

/* Sets `has_matched` in the patterns that do. The choice points into `table`. False if memory is
 * short; it is then empty. */
bool choice_make(struct choice *choice, struct pattern_set *set, const struct symbol_table *table);
void choice_free(struct choice *choice);

/* The name that reports give the function, from malloc; null if memory is short. */
char *choice_name(const struct symbol_table *table, const struct symbol *symbol);

/* Why no function of this library is patched, to follow "because"; or null. */
const char *choice_library_objection(const char *path);
