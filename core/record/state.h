/* Whether this process records, and by which settings. */
#pragma once

#include "core/settings.h"

enum recorder_state {
    RECORDER_IDLE, /* nothing has happened yet, or the settings say not to record */
    RECORDER_ON,
    RECORDER_STOPPED, /* the profile is made; open regions may still be ended */
    RECORDER_OFF,     /* for good: turned off, out of memory, or in a forked child */
};

extern _Atomic enum recorder_state recorder_state;

/* Grows each time the settings change. Never 0. */
extern _Atomic uint32_t settings_version;

/* This process's settings, read from the environment on first use. A change
 * does not show through an earlier result, so do not keep one. */
const struct settings *recorder_settings(void);

/* What was wrong with the environment's. It becomes warnings when the recording starts. */
extern struct settings_problems recorder_problems;

/* Replaces the settings. The caller knows which of them may still change. */
void recorder_change_settings(const struct settings *changed);
