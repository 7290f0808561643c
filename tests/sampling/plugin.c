/* A library that is opened late. NAME is that of its hot function. */
#include "tests/sampling/spin.h"

#ifndef NAME
#define NAME first_plugin
#endif

OWN_FRAME void NAME(double seconds)
{
    spin(seconds);
}
