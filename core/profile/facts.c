/* A profile's metadata. */
#include "core/profile/storage.h"

static uint64_t hash_fact(enum fact_scope scope, const char *key)
{
    return hash_add(hash_text(key), scope);
}

static struct fact *find_fact(const struct profile *profile, enum fact_scope scope, const char *key)
{
    struct index_search search =
        index_search(&profile->storage->facts.index, hash_fact(scope, key));
    while (index_next(&search)) {
        struct fact *fact = &profile->facts[search.position];
        if (fact->scope == scope && strcmp(fact->key, key) == 0)
            return fact;
    }
    return NULL;
}

const struct fact *profile_find_fact(const struct profile *profile, enum fact_scope scope,
                                     const char *key)
{
    return find_fact(profile, scope, key);
}

const char *profile_fact_text(const struct profile *profile, enum fact_scope scope, const char *key)
{
    const struct fact *fact = find_fact(profile, scope, key);
    return fact && fact->type == FACT_TEXT ? fact->text : "";
}

bool profile_has_setting(const struct profile *profile, const char *key, const char *value)
{
    const struct fact *fact = find_fact(profile, FACT_SETTING, key);
    return fact && fact->type == FACT_TEXT && strcmp(fact->text, value) == 0;
}

static enum status append_fact(struct profile *profile, struct fact fact)
{
    fact.key = profile_keep_text(profile, fact.key);
    if (!fact.key || catalog_add(&profile->storage->facts, &profile->facts, &profile->fact_count,
                                 &fact, sizeof fact, hash_fact(fact.scope, fact.key)) == NONE)
        return status_no_memory();
    return STATUS_OK;
}

enum status profile_set_fact(struct profile *profile, const struct fact *fact)
{
    struct fact *old = find_fact(profile, fact->scope, fact->key);
    if (old && old->rank < fact->rank)
        return STATUS_OK;

    struct fact copy = *fact;
    const char *text = fact->text ? fact->text : "";
    copy.text = old && strcmp(old->text, text) == 0 ? old->text : profile_keep_text(profile, text);
    if (!copy.text)
        return status_no_memory();
    if (!old)
        return append_fact(profile, copy);
    copy.key = old->key;
    *old = copy;
    return STATUS_OK;
}
