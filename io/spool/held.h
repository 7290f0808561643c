/* How a rank keeps its h5-report from ending too soon. */
#pragma once

/* With this set, h5-report does all its work, but exits only once its standard input has ended. */
#define HELD_VARIABLE "_PMPIPROF_HELD"
