/* The views of h5-report that compare profiles. */
#pragma once

int diff_main(int argc, char **argv);
int scaling_main(int argc, char **argv);
