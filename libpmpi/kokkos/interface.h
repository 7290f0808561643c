/* The functions that Kokkos looks up in its tool, as Kokkos_Profiling_C_Interface.h has them. */
#pragma once

#include "core/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct kokkos_space {
    char name[64];
};

struct kokkos_settings {
    bool requires_global_fencing; /* more may follow */
};

/* events.c */
EXPORT void kokkosp_request_tool_settings(uint32_t count, struct kokkos_settings *settings);
EXPORT void kokkosp_begin_parallel_for(const char *name, uint32_t device, uint64_t *id);
EXPORT void kokkosp_begin_parallel_reduce(const char *name, uint32_t device, uint64_t *id);
EXPORT void kokkosp_begin_parallel_scan(const char *name, uint32_t device, uint64_t *id);
EXPORT void kokkosp_begin_fence(const char *name, uint32_t device, uint64_t *id);
EXPORT void kokkosp_end_parallel_for(uint64_t id);
EXPORT void kokkosp_end_parallel_reduce(uint64_t id);
EXPORT void kokkosp_end_parallel_scan(uint64_t id);
EXPORT void kokkosp_end_fence(uint64_t id);
EXPORT void kokkosp_push_profile_region(const char *name);
EXPORT void kokkosp_pop_profile_region(void);
EXPORT void kokkosp_begin_deep_copy(struct kokkos_space to, const char *to_label,
                                    const void *to_data, struct kokkos_space from,
                                    const char *from_label, const void *from_data, uint64_t bytes);
EXPORT void kokkosp_end_deep_copy(void);
EXPORT void kokkosp_declare_metadata(const char *key, const char *value);

/* sections.c */
EXPORT void kokkosp_create_profile_section(const char *name, uint32_t *id);
EXPORT void kokkosp_start_profile_section(uint32_t id);
EXPORT void kokkosp_stop_profile_section(uint32_t id);
EXPORT void kokkosp_destroy_profile_section(uint32_t id);

/* memory.c */
EXPORT void kokkosp_allocate_data(struct kokkos_space space, const char *label, const void *data,
                                  uint64_t bytes);
EXPORT void kokkosp_deallocate_data(struct kokkos_space space, const char *label, const void *data,
                                    uint64_t bytes);
