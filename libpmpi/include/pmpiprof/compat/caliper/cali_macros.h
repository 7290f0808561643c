/* Caliper's markers, recorded by pmpiprof. */
#ifndef PMPIPROF_CALIPER_MACROS_H
#define PMPIPROF_CALIPER_MACROS_H

#include "cali.h"

#define CALI_MARK_BEGIN(name) cali_begin_region(name)
#define CALI_MARK_END(name) cali_end_region(name)
#define CALI_MARK_FUNCTION_BEGIN cali_begin_region(__func__)
#define CALI_MARK_FUNCTION_END cali_end_region(__func__)
#define CALI_MARK_PHASE_BEGIN(name) cali_begin_phase(name)
#define CALI_MARK_PHASE_END(name) cali_end_phase(name)
#define CALI_MARK_COMM_REGION_BEGIN(name) cali_begin_comm_region(name)
#define CALI_MARK_COMM_REGION_END(name) cali_end_comm_region(name)

/* The statement may declare a variable for later ones, so it has no block around it. */
#define CALI_WRAP_STATEMENT(name, statement) \
    cali_begin_region(name);                 \
    statement;                               \
    cali_end_region(name)

#define CALI_MARK_LOOP_BEGIN(id, name)                           \
    cali_begin_string(cali_loop_attr_id, name);                  \
    __attribute__((unused)) cali_id_t pmpiprof_iterations_##id = \
        cali_make_loop_iteration_attribute(name)
#define CALI_MARK_LOOP_END(id) cali_end(cali_loop_attr_id)
#define CALI_MARK_ITERATION_BEGIN(id, number) \
    cali_begin_int(pmpiprof_iterations_##id, (int)(number))
#define CALI_MARK_ITERATION_END(id) cali_end(pmpiprof_iterations_##id)

#ifdef __cplusplus
#include "Annotation.h"

#define CALI_CXX_MARK_FUNCTION PMPIPROF_FUNCTION()
#define CALI_CXX_MARK_SCOPE(name) PMPIPROF_SCOPE(name)
#define CALI_CXX_MARK_LOOP_BEGIN(id, name) \
    ::cali::Loop pmpiprof_loop_##id        \
    {                                      \
        name                               \
    }
#define CALI_CXX_MARK_LOOP_END(id) pmpiprof_loop_##id.end()
#define CALI_CXX_MARK_LOOP_ITERATION(id, number)     \
    ::cali::Loop::Iteration pmpiprof_iteration_##id( \
        pmpiprof_loop_##id.iteration(static_cast<int>(number)))
#endif

#endif
