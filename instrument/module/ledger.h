/* Keeps account of the functions that a process has patched, and of those that it left alone. One
 * thread at a time may call these. */
#pragma once

#include "core/instrumenter.h"

void ledger_add_patched(void);

/* `name` is copied, and is null if memory was short. `reason` follows "because", and must last. */
void ledger_add_left_alone(const char *name, const char *path, const char *reason);

/* Notes what is new since the last call as facts of the profile, and in one warning. */
void ledger_report(const struct instrumenter_host *host);
