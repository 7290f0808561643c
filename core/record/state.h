/* What the parts of the recorder share. Private to this folder. */
#pragma once

#include "core/record/thread.h"

enum recorder_state {
    RECORDER_IDLE, /* nothing has happened yet, or the settings say not to record */
    RECORDER_ON,
    RECORDER_STOPPED, /* the profile is made; open regions may still be ended */
    RECORDER_OFF,     /* for good: turned off, out of memory, or in a forked child */
};

extern _Atomic enum recorder_state recorder_state;

/* Grows each time the settings change. Never 0. */
extern _Atomic uint32_t settings_version;

/* Starts the recording if it should start, and says whether it is on. */
bool recorder_ensure_on(void);
