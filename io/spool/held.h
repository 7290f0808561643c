/* How a rank keeps its h5-report from ending too soon. */
#pragma once

/* With this set, h5-report does all its work, but then exits only once its standard input has
 * ended, or as many seconds as the value says have passed. That input is a socket, whose other
 * direction it ends as soon as the work is done. */
#define HELD_VARIABLE "_PMPIPROF_HELD"
