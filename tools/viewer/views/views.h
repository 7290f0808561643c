/* The views that read finished profiles. command.h says what a view is. */
#pragma once

int summary_main(int argc, char **argv);
int export_main(int argc, char **argv);
