/* The functions of the CUPTI in use, which need not be the one whose headers these are. */
#pragma once

#include "core/status.h"

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>

#define CUPTI_FUNCTIONS(FUNCTION)       \
    FUNCTION(GetResultString)           \
    FUNCTION(GetTimestamp)              \
    FUNCTION(GetCallbackName)           \
    FUNCTION(Subscribe)                 \
    FUNCTION(Unsubscribe)               \
    FUNCTION(EnableCallback)            \
    FUNCTION(ActivityRegisterCallbacks) \
    FUNCTION(ActivityEnable)            \
    FUNCTION(ActivityDisable)           \
    FUNCTION(ActivityFlushAll)          \
    FUNCTION(ActivityGetNextRecord)     \
    FUNCTION(ActivityGetNumDroppedRecords)

#define CUPTI_POINTER(name) __typeof__(cupti##name) *(name);
extern struct cupti {
    CUPTI_FUNCTIONS(CUPTI_POINTER)
} cupti;

/* Opens the CUPTI at `path`, or if that is empty the one that fits. It is never closed. */
enum status cupti_open(const char *path);

/* Such as "CUPTI_ERROR_NOT_INITIALIZED". */
const char *cupti_result_name(CUptiResult result);
