/* Records the functions of a program that was built with -finstrument-functions. Nothing here
 * changes errno.
 *
 * A function that proves tiny and hot is throttled: its visits are still counted and still extend
 * the path, but no longer read the clock. */
#pragma once

void function_enter(const void *function);
void function_exit(const void *function);
