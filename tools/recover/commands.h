/* The views of h5-report that work on a job's folder rather than on a finished profile. */
#pragma once

int recover_main(int argc, char **argv);
int status_main(int argc, char **argv);
