#include "core/python/layouts.h"

#include "core/compiler.h"

#include <stddef.h>

static const struct python_layout layouts[] = {
    {9, 8, 176, 24, 0, 24, 32, 104, 0, 0, 0, 104, 112, 40, 120, 0, 0, 48, 72},
    {10, 8, 176, 24, 0, 24, 32, 96, 0, 0, 0, 104, 112, 40, 120, 0, 0, 48, 72},
    {11, 8, 152, 56, 8, 48, 32, 56, 68, 0, 0, 112, 128, 72, 136, 184, 168, 48, 72},
    {12, 8, 136, 56, 0, 8, 0, 56, 0, 70, 3, 112, 128, 68, 136, 192, 176, 40, 56},
    {13, 8, 152, 72, 0, 8, 0, 56, 0, 70, 3, 112, 128, 68, 136, 200, 184, 40, 56},
    {14, 8, 152, 72, 0, 8, 0, 56, 0, 74, 3, 112, 128, 68, 136, 208, 192, 40, 56},
};

const struct python_layout *python_layout(unsigned major, unsigned minor)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (major == 3 && layouts[i].minor == minor && sizeof(void *) == 8)
            return &layouts[i];
    return NULL;
}
