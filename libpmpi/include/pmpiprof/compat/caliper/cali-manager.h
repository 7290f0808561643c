/* Caliper's ConfigManager, for C and C++. */
#ifndef PMPIPROF_CALIPER_MANAGER_H
#define PMPIPROF_CALIPER_MANAGER_H

#include "cali.h"

#ifdef __cplusplus
#include "ConfigManager.h"
#else
#include <stdbool.h>
#endif

typedef struct {
    pmpiprof_caliper_manager *addr;
} cali_ConfigManager;

/* How C gets the error message: it is at `addr.ccharp`, until the manager's next call. */
typedef struct {
    void *addr;
} cali_SHROUD_capsule_data;

typedef struct {
    cali_SHROUD_capsule_data cxx;
    union {
        const void *base;
        const char *ccharp;
    } addr;
} cali_SHROUD_array;

/* clang-format off */
CALI_GIVE_(cali_ConfigManager *, ConfigManager_new, (cali_ConfigManager *self),
           (self->addr = pmpiprof_caliper_manager_new(), self))
CALI_DO_(ConfigManager_delete, (cali_ConfigManager *self),
         pmpiprof_caliper_manager_delete(self->addr); self->addr = NULL)
CALI_DO_(ConfigManager_set_default_parameter,
         (cali_ConfigManager *self, const char *option, const char *value),
         pmpiprof_caliper_manager_default(self->addr, NULL, option, value))
CALI_DO_(ConfigManager_set_default_parameter_for_config,
         (cali_ConfigManager *self, const char *config, const char *option, const char *value),
         pmpiprof_caliper_manager_default(self->addr, config, option, value))
CALI_DO_(ConfigManager_add, (cali_ConfigManager *self, const char *config),
         pmpiprof_caliper_manager_add(self->addr, config))
CALI_GIVE_(bool, ConfigManager_error, (cali_ConfigManager *self),
           *pmpiprof_caliper_manager_error(self->addr) != 0)
CALI_DO_(ConfigManager_error_msg_bufferify, (cali_ConfigManager *self, cali_SHROUD_array *message),
         message->cxx.addr = NULL;
         message->addr.ccharp = pmpiprof_caliper_manager_error(self->addr))
CALI_DO_(SHROUD_memory_destructor, (cali_SHROUD_capsule_data *capsule), (void)capsule)
CALI_DO_(ConfigManager_start, (cali_ConfigManager *self),
         pmpiprof_caliper_manager_start(self->addr))
CALI_DO_(ConfigManager_stop, (cali_ConfigManager *self), pmpiprof_caliper_manager_stop(self->addr))
CALI_DO_(ConfigManager_flush, (cali_ConfigManager *self), (void)self; cali_flush(0))
/* clang-format on */

#endif
