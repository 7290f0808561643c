/* Caliper's annotations, recorded by pmpiprof. docs/caliper.md says what each becomes. */
#ifndef PMPIPROF_CALIPER_CALI_H
#define PMPIPROF_CALIPER_CALI_H

#include "../../../pmpiprof.h"
#include "../bridge.h"
#include "caliper-config.h"
#include "common/cali_variant.h"

/* Before main(), so that CALI_CONFIG is in force by MPI_Init. */
__attribute__((constructor)) static void pmpiprof_caliper_load_(void)
{
    pmpiprof_caliper_init();
}

#define cali_loop_attr_id ((cali_id_t)PMPIPROF_CALIPER_LOOP)
#define cali_region_attr_id ((cali_id_t)PMPIPROF_CALIPER_REGION)
#define cali_annotation_attr_id cali_region_attr_id
#define cali_function_attr_id cali_region_attr_id

typedef enum { CALI_FLUSH_CLEAR_BUFFERS = 1 } cali_flush_opt;

/* clang-format off */
#define CALI_DO_(function, parameters, body) \
    static __inline__ void cali_##function parameters { body; }
#define CALI_GIVE_(type, function, parameters, value) \
    static __inline__ type cali_##function parameters { return value; }

CALI_DO_(init, (void), pmpiprof_caliper_init())
CALI_GIVE_(int, is_initialized, (void), 1)
CALI_GIVE_(const char *, caliper_version, (void), CALIPER_VERSION)

/* The profile is written when the job ends, and a job that dies keeps its data without a flush. */
CALI_DO_(flush, (int options), (void)options)
CALI_DO_(config_preset, (const char *key, const char *value),
         (void)value; pmpiprof_caliper_lacks(key))
CALI_DO_(config_set, (const char *key, const char *value), cali_config_preset(key, value))

/* As in Caliper, this leaves CALI_CONFIG in force. The variables that it governs are never read. */
CALI_DO_(config_allow_read_env, (int allow), (void)allow)

static __inline__ const char *cali_get_current_region_or(const char *otherwise)
{
    const char *name = pmpiprof_caliper_region();
    return name ? name : otherwise;
}

CALI_DO_(begin_region, (const char *name), pmpiprof_region_begin(name))
CALI_DO_(end_region, (const char *name), pmpiprof_region_end(name))
CALI_DO_(begin_phase, (const char *name), pmpiprof_region_begin(name))
CALI_DO_(end_phase, (const char *name), pmpiprof_region_end(name))
CALI_DO_(begin_comm_region, (const char *name), pmpiprof_region_begin(name))
CALI_DO_(end_comm_region, (const char *name), pmpiprof_region_end(name))

CALI_DO_(set_global_int_byname, (const char *key, int value), pmpiprof_metadata_set_int(key, value))
CALI_DO_(set_global_uint_byname, (const char *key, uint64_t value),
         pmpiprof_metadata_set_uint(key, value))
CALI_DO_(set_global_double_byname, (const char *key, double value),
         pmpiprof_metadata_set_double(key, value))
CALI_DO_(set_global_string_byname, (const char *key, const char *value),
         pmpiprof_metadata_set_string(key, value))

CALI_GIVE_(cali_id_t, create_attribute, (const char *name, cali_attr_type type, int properties),
           pmpiprof_caliper_attribute_id(name, type, properties))
CALI_GIVE_(cali_id_t, find_attribute, (const char *name),
           pmpiprof_caliper_attribute_id(name, CALI_TYPE_INV, 0))
CALI_GIVE_(cali_id_t, make_loop_iteration_attribute, (const char *loop),
           pmpiprof_caliper_iteration_id(loop))
CALI_GIVE_(const char *, attribute_name, (cali_id_t id), pmpiprof_caliper_attribute_of(id)->name)
CALI_GIVE_(cali_attr_type, attribute_type, (cali_id_t id), pmpiprof_caliper_attribute_of(id)->type)
CALI_GIVE_(int, attribute_properties, (cali_id_t id), pmpiprof_caliper_attribute_of(id)->properties)

/* For int: cali_begin_int, cali_set_int, cali_begin_int_byname and cali_set_int_byname. */
#define CALI_VALUE_(word, c_type, type, text, number)                                             \
    CALI_DO_(begin_##word, (cali_id_t id, c_type value),                                          \
             pmpiprof_caliper_begin(id, 0, type, text, number))                                   \
    CALI_DO_(set_##word, (cali_id_t id, c_type value),                                            \
             pmpiprof_caliper_begin(id, 1, type, text, number))                                   \
    CALI_DO_(begin_##word##_byname, (const char *name, c_type value),                             \
             cali_begin_##word(cali_create_attribute(name, type, CALI_ATTR_DEFAULT), value))      \
    CALI_DO_(set_##word##_byname, (const char *name, c_type value),                               \
             cali_set_##word(cali_create_attribute(name, type, CALI_ATTR_DEFAULT), value))
CALI_VALUE_(int, int, CALI_TYPE_INT, NULL, value)
CALI_VALUE_(double, double, CALI_TYPE_DOUBLE, NULL, value)
CALI_VALUE_(string, const char *, CALI_TYPE_STRING, value, 0)

CALI_DO_(begin, (cali_id_t id), pmpiprof_caliper_begin(id, 0, CALI_TYPE_BOOL, NULL, 1))
CALI_DO_(begin_byname, (const char *name),
         cali_begin(cali_create_attribute(name, CALI_TYPE_BOOL, CALI_ATTR_DEFAULT)))
CALI_DO_(end, (cali_id_t id), pmpiprof_caliper_end(id, NULL))
CALI_DO_(end_byname, (const char *name), cali_end(cali_find_attribute(name)))
CALI_DO_(safe_end_string, (cali_id_t id, const char *value), pmpiprof_caliper_end(id, value))
/* clang-format on */

#include "cali_macros.h"

#endif
