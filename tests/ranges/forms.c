/* Every form of NVTX's C interface. With OLD_NVTX it takes them from libnvToolsExt. */
#include <mpi.h>
#ifdef OLD_NVTX
#include <nvToolsExt.h>
#else
#include <nvtx3/nvToolsExt.h>
#endif
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4, VISITS = 500 };

static void require(int condition, int line)
{
    if (condition)
        return;
    fprintf(stderr, "wrong result in line %d\n", line);
    exit(1);
}

#define REQUIRE(condition) require(condition, __LINE__)
#define EVENT(type, member, value)                                                             \
    &(nvtxEventAttributes_t)                                                                   \
    {                                                                                          \
        .version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE, .messageType = (type), \
        .message.member = (value)                                                              \
    }
#define NARROW(text) EVENT(NVTX_MESSAGE_TYPE_ASCII, ascii, text)
#define WIDE(text) EVENT(NVTX_MESSAGE_TYPE_UNICODE, unicode, text)
#define REGISTERED(handle) EVENT(NVTX_MESSAGE_TYPE_REGISTERED, registered, handle)

__attribute__((constructor)) static void before_main(void)
{
    nvtxRangePushA("constructor");
    nvtxRangePop();
}

static void push_forms(void)
{
    REQUIRE(nvtxRangePushA("a") == 0);
    REQUIRE(nvtxRangePushW(L"w\u00e9\u20ac\U0001F600") == 1);
    REQUIRE(nvtxRangePushEx(NARROW("ex")) == 2);
    REQUIRE(nvtxRangePushEx(WIDE(L"exw")) == 3);
    REQUIRE(nvtxDomainRangePushEx(NULL, REGISTERED(nvtxDomainRegisterStringA(NULL, "reg"))) == 4);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int level = 4; level >= 0; level--)
        REQUIRE(nvtxRangePop() == level);
}

static void odd_names(void)
{
    static char long_name[3000];
    nvtxRangePushA("odd");
    nvtxMarkA(NULL);
    nvtxMarkA("");
    nvtxMarkW(NULL);
    nvtxMarkEx(NULL);
    nvtxMarkEx(EVENT(NVTX_MESSAGE_UNKNOWN, ascii, "not a message"));
    nvtxMarkEx(REGISTERED(NULL));
    nvtxMarkW((const wchar_t[]){'x', 0xd800, -1, 0});
    nvtxDomainMarkEx(nvtxDomainCreateA("d"), NARROW(memset(long_name, 'n', sizeof long_name - 1)));
    nvtxRangePop();
}

static void domain_forms(void)
{
    nvtxDomainHandle_t narrow = nvtxDomainCreateA("lib"), wide = nvtxDomainCreateW(L"lib");
    nvtxRangePushA("outer");
    REQUIRE(nvtxDomainRangePushEx(narrow, NARROW("a")) == 0);
    REQUIRE(nvtxDomainRangePushEx(wide, REGISTERED(nvtxDomainRegisterStringW(wide, L"r"))) == 1);
    nvtxDomainMarkEx(narrow, WIDE(L"mark"));
    REQUIRE(nvtxDomainRangePop(narrow) == 1);
    REQUIRE(nvtxDomainRangePop(wide) == 0);
    nvtxMarkA("mark");
    nvtxMarkW(L"mark");
    nvtxMarkEx(NARROW("mark"));
    REQUIRE(nvtxRangePop() == 0);
    nvtxDomainDestroy(narrow);
    nvtxNameCategoryA(1, "category");
    nvtxNameOsThreadA(1, "thread");
}

/* Ends the range that it is given, among many of its own. */
static void *work(void *id)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("workers");
    for (int i = 0; i < VISITS; i++) {
        nvtxDomainRangePushEx(domain, REGISTERED(nvtxDomainRegisterStringA(domain, "work")));
        nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, NARROW("started")));
        REQUIRE(nvtxDomainRangePop(domain) == 0);
    }
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

static void start_forms(void)
{
    nvtxRangeId_t ids[THREADS] = {nvtxRangeStartA("across"), nvtxRangeStartW(L"across"),
                                  nvtxRangeStartEx(NARROW("across")),
                                  nvtxDomainRangeStartEx(NULL, WIDE(L"across"))};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        REQUIRE(ids[i] && ids[i] != ids[(i + 1) % THREADS]);
        pthread_create(&threads[i], NULL, work, &ids[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    nvtxRangeEnd(0);
}

int main(int argc, char **argv)
{
    nvtxRangePushA("start");
    MPI_Init(&argc, &argv);
    nvtxRangePop();
    for (int i = 0; i < 3; i++)
        push_forms();
    odd_names();
    domain_forms();
    start_forms();
    MPI_Finalize();
    REQUIRE(nvtxRangePushA("too late") == 0 && nvtxRangePop() == 0);
    nvtxRangeId_t first = nvtxRangeStartA("too late"), second = nvtxRangeStartA("too late");
    REQUIRE(first && second && first != second);
    nvtxRangeEnd(first);
    return 0;
}
