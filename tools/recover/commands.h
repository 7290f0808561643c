/* The views of h5-report that work on a job's folder rather than on a finished profile. Each takes
 * its own name as argv[0], prints its own messages, and returns the exit status. */
#pragma once

int recover_main(int argc, char **argv);
