/* What the module of instrument/ needs from the library that loads it. */
#pragma once

struct patched_host;

extern const struct patched_host patched_host;
