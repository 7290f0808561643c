/* h5-report fleet: an archive of jobs as a whole. tools/viewer/command.h says what a view is. */
#pragma once

int fleet_main(int argc, char **argv);
