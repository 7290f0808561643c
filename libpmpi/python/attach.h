/* Finds the Python that the process runs or embeds, for core/python. */
#pragma once

/* Does nothing if there is none, or one was found before. Not thread-safe. */
void python_look_for(void);

/* Once the recorder has started: warns of a Python whose frames cannot be read. */
void python_warn_if_unknown(void);
