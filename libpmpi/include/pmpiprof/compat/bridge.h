/* What the headers in caliper/ call. It is not for programs.
 *
 * Those headers are all inline, and libpmpiprof defines no name of Caliper's. So a real Caliper in
 * the same process keeps its own functions. */
#ifndef PMPIPROF_COMPAT_BRIDGE_H
#define PMPIPROF_COMPAT_BRIDGE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Caliper's own numbers. */
typedef uint64_t cali_id_t;
#define CALI_INV_ID 0xFFFFFFFFFFFFFFFF

typedef enum {
    CALI_TYPE_INV,
    CALI_TYPE_USR,
    CALI_TYPE_INT,
    CALI_TYPE_UINT,
    CALI_TYPE_STRING,
    CALI_TYPE_ADDR,
    CALI_TYPE_DOUBLE,
    CALI_TYPE_BOOL,
    CALI_TYPE_TYPE,
    CALI_TYPE_PTR
} cali_attr_type;

typedef enum {
    CALI_ATTR_DEFAULT = 0,
    CALI_ATTR_ASVALUE = 1,
    CALI_ATTR_NOMERGE = 2,
    CALI_ATTR_SCOPE_PROCESS = 12,
    CALI_ATTR_SCOPE_THREAD = 20,
    CALI_ATTR_SCOPE_TASK = 24,
    CALI_ATTR_SKIP_EVENTS = 64,
    CALI_ATTR_HIDDEN = 128,
    CALI_ATTR_NESTED = 256,
    CALI_ATTR_GLOBAL = 512,
    CALI_ATTR_UNALIGNED = 1024,
    CALI_ATTR_AGGREGATABLE = 2048
} cali_attr_properties;

#define CALI_ATTR_SCOPE_MASK 60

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

/* Gives the attribute a value, which is `text` or `number` as its `type` says. With `replaces`, in
 * place of its innermost one. */
void pmpiprof_caliper_begin(cali_id_t id, int replaces, cali_attr_type type, const char *text,
                            double number);

/* Ends its innermost value, which must be `text` unless that is null. */
void pmpiprof_caliper_end(cali_id_t id, const char *text);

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

#ifdef __cplusplus
}
#endif

#endif
