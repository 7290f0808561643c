/* HDF5 can crash, or loop for ever, on a damaged file. So a view runs in a child process, and its
 * parent turns such an end into a message that names the file. */
#pragma once

/* Returns the exit status of `view`, or 2 if it crashed or was stuck. Other signals that end the
 * child end the caller too. A file that the child had not finished is removed. */
int guard_run(int (*view)(int argc, char **argv), int argc, char **argv);
