/* The binary interface between a module that uses NVTX and its tool, which has only grown since
 * NVTX 2. Each module has tables of its own, and asks the tool to fill them at its first call. */
#pragma once

#include "libpmpi/interpose/table.h"

#include <stddef.h>
#include <stdint.h>

#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"
#define NVTX_ENTRY "InitializeInjectionNvtx2"

enum { NVTX_RELEASE = 3 };
enum { NVTX_TABLE_OF_CALLBACKS = 1, NVTX_TABLE_OF_VERSIONS = 3 };
enum { NVTX_CORE = 1, NVTX_CORE2 = 5 };

/* The slots of NVTX_CORE. */
enum {
    NVTX_MARK_EX = 1,
    NVTX_MARK_A,
    NVTX_MARK_W,
    NVTX_START_EX,
    NVTX_START_A,
    NVTX_START_W,
    NVTX_END,
    NVTX_PUSH_EX,
    NVTX_PUSH_A,
    NVTX_PUSH_W,
    NVTX_POP,
};

/* Those of NVTX_CORE2. */
enum {
    NVTX_DOMAIN_MARK = 1,
    NVTX_DOMAIN_START,
    NVTX_DOMAIN_END,
    NVTX_DOMAIN_PUSH,
    NVTX_DOMAIN_POP,
    NVTX_REGISTER_A = 10,
    NVTX_REGISTER_W,
    NVTX_DOMAIN_CREATE_A,
    NVTX_DOMAIN_CREATE_W,
};

enum { NVTX_NARROW = 1, NVTX_WIDE, NVTX_REGISTERED };

struct nvtx_event {
    uint16_t version, size;
    uint32_t category;
    int32_t color_type;
    uint32_t color;
    int32_t payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

struct nvtx_callbacks {
    size_t size;
    /* Gives the addresses of a module's slots. The first is null. Returns 0 if it has none. */
    int (*get_slots)(int module, any_function ****slots, unsigned *count);
};

struct nvtx_versions {
    size_t size;
    uint32_t version, reserved;
    void (*set_version_of_tool)(uint32_t version);
};

typedef const void *nvtx_get_table(uint32_t table);

/* A tool's entry. It returns 0 to decline. */
typedef int nvtx_entry(nvtx_get_table *get_table);
