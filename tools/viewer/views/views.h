/* The views that read finished profiles. command.h says what a view is. */
#pragma once

int summary_main(int argc, char **argv);
int nodes_main(int argc, char **argv); /* those in the table of nodes.c, by argv[0] */
int samples_main(int argc, char **argv);
int hot_main(int argc, char **argv);
int ranks_main(int argc, char **argv);
int waits_main(int argc, char **argv);
int critical_path_main(int argc, char **argv);
int threads_main(int argc, char **argv);
int devices_main(int argc, char **argv);
int history_main(int argc, char **argv);
int binding_main(int argc, char **argv);
int memory_main(int argc, char **argv);
int matrix_main(int argc, char **argv);
int sizes_main(int argc, char **argv);
int export_main(int argc, char **argv);
