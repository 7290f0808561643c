/* What the headers in caliper/ call. It is not for programs.
 *
 * Those headers are all inline, and libpmpiprof defines no name of Caliper's. So a real Caliper in
 * the same process keeps its own functions. */
#ifndef PMPIPROF_COMPAT_BRIDGE_H
#define PMPIPROF_COMPAT_BRIDGE_H

#include "caliper/common/cali_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The attributes that always exist. */
enum { PMPIPROF_CALIPER_LOOP, PMPIPROF_CALIPER_REGION };

typedef struct pmpiprof_caliper_attribute {
    const char *name;
    cali_attr_type type;
    int properties;
} pmpiprof_caliper_attribute;

/* Finds the attribute of this name. If there is none, makes it, unless `type` is CALI_TYPE_INV. */
cali_id_t pmpiprof_caliper_attribute_id(const char *name, cali_attr_type type, int properties);
cali_id_t pmpiprof_caliper_iteration_id(const char *loop);

/* For a bad id, one with a null name and CALI_TYPE_INV. */
const pmpiprof_caliper_attribute *pmpiprof_caliper_attribute_of(cali_id_t id);

/* Gives the attribute a value, which is `text` or `number` as its `type` says. An integer may
 * have its digits in `text` too, which keeps it exact. With `replaces`, in place of its innermost
 * one. */
void pmpiprof_caliper_begin(cali_id_t id, int replaces, cali_attr_type type, const char *text,
                            double number);

/* Ends its innermost value, which must be `text` unless that is null. */
void pmpiprof_caliper_end(cali_id_t id, const char *text);

/* The calling thread's innermost region, or else the process's; or null. Safe in a signal's
 * handler.
 */
const char *pmpiprof_caliper_region(void);

/* Applies CALI_CONFIG, once. */
void pmpiprof_caliper_init(void);

/* Warns that `what` has no equivalent. */
void pmpiprof_caliper_lacks(const char *what);

/* The name, or the description, of the config at `index` among those that have an equivalent. Null
 * past the last. */
const char *pmpiprof_caliper_config(size_t index, int description);

/* A ConfigManager. Every function takes a null one, which is what short memory gives. */
typedef struct pmpiprof_caliper_manager pmpiprof_caliper_manager;
pmpiprof_caliper_manager *pmpiprof_caliper_manager_new(void);
void pmpiprof_caliper_manager_delete(pmpiprof_caliper_manager *manager);
/* With a null `config`, the default is for all of them. */
void pmpiprof_caliper_manager_default(pmpiprof_caliper_manager *manager, const char *config,
                                      const char *option, const char *value);
void pmpiprof_caliper_manager_add(pmpiprof_caliper_manager *manager, const char *config);
const char *pmpiprof_caliper_manager_error(const pmpiprof_caliper_manager *manager); /* or empty */
void pmpiprof_caliper_manager_start(pmpiprof_caliper_manager *manager);
void pmpiprof_caliper_manager_stop(pmpiprof_caliper_manager *manager);

/* As the plain one, but hands each item that is no config or option of Caliper's to `take`. Its
 * texts do not end with a null. */
typedef void pmpiprof_caliper_taker(void *context, const char *key, size_t key_length,
                                    const char *value, size_t value_length);
void pmpiprof_caliper_manager_add_some(pmpiprof_caliper_manager *manager, const char *config,
                                       pmpiprof_caliper_taker *take, void *context);

/* Each config that was added is a channel. The name is null past the last. */
const char *pmpiprof_caliper_channel_name(const pmpiprof_caliper_manager *manager, size_t index);
int pmpiprof_caliper_channel_is_active(const pmpiprof_caliper_manager *manager, size_t index);
void pmpiprof_caliper_channel_start(pmpiprof_caliper_manager *manager, size_t index);
void pmpiprof_caliper_channel_stop(pmpiprof_caliper_manager *manager, size_t index);

#ifdef __cplusplus
}
#endif

#endif
