/* The views that read finished profiles. command.h says what a view is. */
#pragma once

int summary_main(int argc, char **argv);
int tree_main(int argc, char **argv);
int flat_main(int argc, char **argv);
int sites_main(int argc, char **argv);
int samples_main(int argc, char **argv);
int ranks_main(int argc, char **argv);
int matrix_main(int argc, char **argv);
int sizes_main(int argc, char **argv);
int communicators_main(int argc, char **argv);
int files_main(int argc, char **argv);
int loops_main(int argc, char **argv);
int intervals_main(int argc, char **argv);
int counters_main(int argc, char **argv);
int export_main(int argc, char **argv);
