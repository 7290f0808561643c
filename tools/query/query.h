/* h5-report query: SQL over one profile or many. tools/viewer/command.h says what a view is. */
#pragma once

int query_main(int argc, char **argv);
