/* A tool for NVTX that prints what it is given. The variable PLAIN makes it know no domains. With
 * LINKED_IN it is part of the program. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int push(const char *name)
{
    printf("nvtx push %s\n", name);
    return 50;
}

static int pop(void)
{
    puts("nvtx pop");
    return 51;
}

static nvtxRangeId_t start(const char *name)
{
    static _Atomic unsigned latest = 70;
    unsigned id = ++latest;
    printf("nvtx start %u %s\n", id, name);
    return id;
}

static void end(nvtxRangeId_t id)
{
    printf("nvtx stop %u\n", (unsigned)id);
}

static nvtxDomainHandle_t create(const char *name)
{
    static char names[8][32];
    static int count;
    snprintf(names[count], sizeof *names, "%s", name);
    return (nvtxDomainHandle_t)names[count++];
}

static const char *name_of(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    static _Thread_local char name[100];
    if (event->version != NVTX_VERSION || event->size != NVTX_EVENT_ATTRIB_STRUCT_SIZE ||
        event->messageType != NVTX_MESSAGE_TYPE_ASCII)
        abort();
    snprintf(name, sizeof name, "%s@%s", domain ? (char *)domain : "", event->message.ascii);
    return name;
}

static int push_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    return push(name_of(domain, event));
}

static int pop_in_domain(nvtxDomainHandle_t domain)
{
    printf("nvtx pop %s\n", (char *)domain);
    return 0;
}

static nvtxRangeId_t start_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    return start(name_of(domain, event));
}

static void end_in_domain(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    end(id);
}

static NvtxFunctionTable slots_of(NvtxGetExportTableFunc_t get_table, NvtxCallbackModule module,
                                  unsigned expected)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    const NvtxExportTableVersionInfo *versions = get_table(NVTX_ETID_VERSIONINFO);
    NvtxFunctionTable slots;
    unsigned count;
    if (callbacks->struct_size != sizeof *callbacks || versions->struct_size != sizeof *versions ||
        !callbacks->GetModuleFunctionTable(module, &slots, &count) || count != expected ||
        !slots[count - 1] || slots[count])
        abort();
    versions->SetInjectionNvtxVersion(NVTX_VERSION);
    return slots;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    slots_of(get_table, NVTX_CB_MODULE_CUDA, NVTX_CBID_CUDA_SIZE);
    slots_of(get_table, NVTX_CB_MODULE_OPENCL, NVTX_CBID_OPENCL_SIZE);
    slots_of(get_table, NVTX_CB_MODULE_CUDART, NVTX_CBID_CUDART_SIZE);
    slots_of(get_table, NVTX_CB_MODULE_SYNC, NVTX_CBID_SYNC_SIZE);
    NvtxFunctionTable slots = slots_of(get_table, NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_SIZE);
    *slots[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *slots[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
    *slots[NVTX_CBID_CORE_RangeStartA] = (NvtxFunctionPointer)start;
    *slots[NVTX_CBID_CORE_RangeEnd] = (NvtxFunctionPointer)end;
    if (getenv("PLAIN"))
        return 1;
    slots = slots_of(get_table, NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_SIZE);
    *slots[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create;
    *slots[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push_in_domain;
    *slots[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop_in_domain;
    *slots[NVTX_CBID_CORE2_DomainRangeStartEx] = (NvtxFunctionPointer)start_in_domain;
    *slots[NVTX_CBID_CORE2_DomainRangeEnd] = (NvtxFunctionPointer)end_in_domain;
    return !getenv("DECLINE");
}

#ifdef LINKED_IN
NvtxInitializeInjectionNvtxFunc_t InitializeInjectionNvtx2_fnptr = InitializeInjectionNvtx2;
#endif
