#include "core/hash.h"

#include <string.h>

uint64_t hash_bytes(const void *bytes, size_t length)
{
    const unsigned char *next = bytes;
    uint64_t hash = hash_add(0, length);
    uint64_t word;
    for (; length >= sizeof word; next += sizeof word, length -= sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_add(hash, word);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | *next++;
    return hash_add(hash, word);
}

uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}
