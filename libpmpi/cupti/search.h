/* Finds the CUPTI that fits the program and the driver. */
#pragma once

enum { OLDEST_CUPTI = 12, NEWEST_CUPTI = 13 };

/* Takes the driver's major version. Opens the library in local scope, and returns dlopen's handle;
 * or null, with a status message. */
void *cupti_search(int driver);
