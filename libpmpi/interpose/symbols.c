#include "libpmpi/interpose/symbols.h"

#include <string.h>

enum { MOST_NEEDED = 256, HIDDEN_VERSION = 0x8000, WORD_BITS = 8 * sizeof(ElfW(Addr)) };

typedef ElfW(Sym) elf_symbol;

static const elf_symbol *symbol_if_named(struct loaded module, uint32_t index, const char *name)
{
    const elf_symbol *symbol = (const elf_symbol *)loaded_table(module, DT_SYMTAB) + index;
    const char *names = loaded_table(module, DT_STRTAB);
    bool fits = symbol->st_shndx != SHN_UNDEF && strcmp(names + symbol->st_name, name) == 0;
    const ElfW(Versym) *versions = fits ? loaded_table(module, DT_VERSYM) : NULL;
    bool is_outdated = versions && versions[index] & HIDDEN_VERSION;
    return fits && !is_outdated ? symbol : NULL;
}

static const elf_symbol *find_by_gnu_hash(struct loaded module, const uint32_t *table,
                                          const char *name)
{
    uint32_t hash = 5381, bucket_count = table[0], first = table[1], filter_size = table[2];
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        hash = hash * 33 + *at;
    const ElfW(Addr) *filter = (const void *)(table + 4);
    if (!bucket_count || !(filter[hash / WORD_BITS % filter_size] >> hash % WORD_BITS & 1))
        return NULL;
    const uint32_t *buckets = (const void *)(filter + filter_size), *chain = buckets + bucket_count;
    for (uint32_t i = buckets[hash % bucket_count]; i && i >= first; i++) {
        const elf_symbol *symbol =
            (chain[i - first] ^ hash) < 2 ? symbol_if_named(module, i, name) : NULL;
        if (symbol || chain[i - first] & 1)
            return symbol;
    }
    return NULL;
}

static const elf_symbol *find_by_elf_hash(struct loaded module, const uint32_t *table,
                                          const char *name)
{
    uint32_t hash = 0, bucket_count = table[0];
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        hash = (hash << 4) + *at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    const uint32_t *buckets = table + 2, *chain = buckets + bucket_count;
    const elf_symbol *symbol = NULL;
    for (uint32_t i = bucket_count ? buckets[hash % bucket_count] : 0; i && !symbol; i = chain[i])
        symbol = symbol_if_named(module, i, name);
    return symbol;
}

static const elf_symbol *find(struct loaded module, const char *name)
{
    const uint32_t *table = loaded_table(module, DT_GNU_HASH);
    if (table)
        return find_by_gnu_hash(module, table, name);
    table = loaded_table(module, DT_HASH);
    return table ? find_by_elf_hash(module, table, name) : NULL;
}

void *symbols_find(struct loaded module, const char *name)
{
    const elf_symbol *symbol = find(module, name);
    return symbol ? loaded_address(module, symbol->st_value) : NULL;
}

size_t symbols_size(struct loaded module, const char *name)
{
    const elf_symbol *symbol = find(module, name);
    return symbol ? symbol->st_size : 0;
}

static bool answers_to(struct loaded module, void *name)
{
    const char *soname = loaded_soname(module);
    return strcmp(soname ? soname : basename(module.path), basename(name)) == 0;
}

struct family {
    struct loaded members[MOST_NEEDED];
    unsigned count;
};

/* True once the family is full. */
static bool add_needed(const char *name, void *context)
{
    struct family *family = context;
    if (family->count == MOST_NEEDED)
        return true;
    struct loaded needed = loaded_find(answers_to, (void *)name);
    bool is_new = needed.path && !loaded_is_profiler(needed);
    for (unsigned i = 0; is_new && i < family->count; i++)
        is_new = family->members[i].segments != needed.segments;
    if (is_new)
        family->members[family->count++] = needed;
    return false;
}

void *symbols_find_from(struct loaded module, const char *name)
{
    struct family family;
    family.members[0] = module;
    family.count = !loaded_is_profiler(module);
    for (unsigned i = 0; i < family.count; i++) {
        void *address = symbols_find(family.members[i], name);
        if (address)
            return address;
        loaded_needs(family.members[i], add_needed, &family);
    }
    return NULL;
}

static bool defines(struct loaded module, void *name)
{
    return symbols_find(module, name) && !loaded_is_profiler(module);
}

struct loaded symbols_first_definer(const char *name)
{
    return loaded_find(defines, (void *)name);
}
