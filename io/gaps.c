#include "io/gaps.h"

bool profile_is_imported(const struct profile *profile)
{
    return profile_find_fact(profile, FACT_RUN, FACT_IMPORTED);
}

bool profile_lacks(const struct profile *profile, const char *gap)
{
    const char *gaps = profile_fact_text(profile, FACT_RUN, FACT_GAPS);
    for (const char *word = gaps; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (length == strlen(gap) && memcmp(word, gap, length) == 0)
            return true;
        word += length;
    }
    return false;
}

bool profile_knows_total(const struct profile *profile, enum total total, uint64_t value)
{
    return total_is_known(total, value) && !profile_lacks(profile, total_name(total));
}
