/* How a rank keeps its h5-report from ending too soon. */
#pragma once

/* With this set, h5-report does all its work, but exits only once its standard input has ended, or
 * as many seconds as the value says have passed. */
#define HELD_VARIABLE "_PMPIPROF_HELD"
