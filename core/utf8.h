/* Writes UTF-8. The C library's encoders go by the program's locale. */
#pragma once

#include <stdint.h>

static inline unsigned utf8_length(uint32_t character)
{
    return 1U + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
}

/* Returns the end of what it wrote. */
static inline char *utf8_put(char *next, uint32_t character)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned further = utf8_length(character) - 1;
    *next++ = (char)(leads[further] | character >> 6 * further);
    while (further-- > 0)
        *next++ = (char)(0x80 | (character >> 6 * further & 0x3f));
    return next;
}
