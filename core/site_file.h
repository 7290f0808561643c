/* The file in which a site keeps its default settings: etc/pmpiprof.conf in the install. */
#pragma once

#include "core/status.h"

enum { SITE_FILE_SIZE = 16384 };

/* If there is none, `text` is empty, and that is no failure. Not thread-safe. */
enum status site_file_read(char text[SITE_FILE_SIZE]);
