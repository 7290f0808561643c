#include "io/text/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_MICROSECONDS = 500000, NEXT_MICROSECONDS = 100000 };

static gint64 due;
static int shown_width;

/* A job in the background must not write over the prompt. */
static bool is_watched(void)
{
    return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

void progress_show(const char *work, uint64_t done, uint64_t total)
{
    gint64 now = g_get_monotonic_time();
    if (!due)
        due = now + FIRST_MICROSECONDS;
    if (now < due || !total)
        return;
    due = now + NEXT_MICROSECONDS;
    if (!is_watched())
        return;
    char line[80];
    snprintf(line, sizeof line, "%s: %d%%", work, (int)(100.0 * (double)done / (double)total));
    shown_width = MAX(shown_width, (int)strlen(line));
    fprintf(stderr, "\r%-*s", shown_width, line);
}

void progress_end(void)
{
    if (shown_width)
        fprintf(stderr, "\r%*s\r", shown_width, "");
    shown_width = 0;
    due = 0;
}
