#include "core/event/patched.h"

/* The module needs nothing from the library until it has stubs to run. */
struct patched_host {
    char unused;
};

const struct patched_host patched_host;
