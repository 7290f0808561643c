#pragma once

/* Prints the settings, and which metrics and PAPI events work on this machine. */
void survey_print(void);
