#pragma once

/* Runs a command to its end, and calls `visit` with each line of its output, without the line's
 * end. It gets none of the job's input, and its errors are dropped. */
void child_each_line(char **command, void (*visit)(char *line, void *context), void *context);
