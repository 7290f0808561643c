/* Caliper's markers for C, and the attributes below them. */
#include <caliper/cali-manager.h>
#include <caliper/cali.h>
#include <stdio.h>

static void attributes(void)
{
    const int scopes[] = {CALI_ATTR_SCOPE_THREAD, CALI_ATTR_SCOPE_PROCESS, CALI_ATTR_SCOPE_TASK};
    const char *const names[] = {"thread", "process", "task"};
    for (int i = 0; i < 3; i++) {
        cali_id_t id =
            cali_create_attribute(names[i], CALI_TYPE_STRING, CALI_ATTR_NESTED | scopes[i]);
        cali_begin_string(id, names[i]);
        cali_begin_string(id, "inner");
        cali_end(cali_find_attribute(names[i]));
#ifdef PMPIPROF_API_VERSION /* today's Caliper no longer has it */
        cali_safe_end_string(id, names[i]);
#else
        cali_end(id);
#endif
    }
}

static void check_config(void)
{
    cali_ConfigManager manager;
    cali_SHROUD_array message;
    cali_ConfigManager_new(&manager);
    cali_ConfigManager_add(&manager, "runtime-report(");
    cali_ConfigManager_error_msg_bufferify(&manager, &message);
    if (!cali_ConfigManager_error(&manager) || !*message.addr.ccharp)
        puts("a bad config went unnoticed");
    cali_SHROUD_memory_destructor(&message.cxx);
    cali_ConfigManager_delete(&manager);
}

void markers_of_c(void)
{
    cali_init();
    CALI_MARK_FUNCTION_BEGIN;
    CALI_MARK_PHASE_BEGIN("phase");
    CALI_MARK_LOOP_BEGIN(rows, "rows");
    for (int row = 0; row < 3; row++) {
        CALI_MARK_ITERATION_BEGIN(rows, row);
        CALI_MARK_COMM_REGION_BEGIN("halo");
        CALI_MARK_COMM_REGION_END("halo");
        CALI_MARK_ITERATION_END(rows);
    }
    CALI_MARK_LOOP_END(rows);
    CALI_MARK_PHASE_END("phase");
    CALI_MARK_FUNCTION_END;
    attributes();
    check_config();
    cali_set_global_int_byname("int", -1);
    cali_set_global_uint_byname("uint", UINT64_MAX);
    cali_set_global_double_byname("double", 0.5);
    cali_set_global_string_byname("string", "a");
}
