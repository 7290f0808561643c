/* HDF5 can crash, or loop for ever, on a damaged file. So a view runs in a child process, and its
 * parent turns such an end into a message that names the file. */
#pragma once

#include "core/status.h"

/* Returns the exit status of `view`, or 2 if it crashed or was stuck. Other signals that end the
 * child end the caller too. A file that the child had not finished is removed. */
int guard_run(int (*view)(int argc, char **argv), int argc, char **argv);

/* Fails, and says what it means that this signal ended the reading of a file. It may be 0. */
enum status guard_fail_by_signal(const char *path, int number);
