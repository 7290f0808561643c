/* h5-report archive: files jobs in an archive. */
#pragma once

int archive_main(int argc, char **argv);
