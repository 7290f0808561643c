// Reaches one MPI call by seeded routes, and prints how often it took each: the count, and then the
// line of each caller in this file, innermost first. A plugin stands there as minus its number.
#include <alloca.h>
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <ucontext.h>

#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <random>
#include <vector>

#define FRAME __attribute__((noinline))
#define NOTED(call) (Mark(route, __LINE__), call)

struct Route {
    std::minstd_rand random;
    std::vector<int> lines;
    unsigned left;
    bool throws;
    std::jmp_buf *jump;
    bool is_off_stack;
};

struct Mark {
    Route &route;
    Mark(Route &of, int line) : route(of)
    {
        route.lines.push_back(line);
    }
    ~Mark()
    {
        route.lines.pop_back();
    }
};

static std::mutex truth_lock;
static std::map<std::vector<int>, long> truth;
static char **plugins;
static thread_local Route *handed;

static void descend(Route &route);

static void use(void *memory)
{
    asm volatile("" : : "r"(memory) : "memory");
}

FRAME static void leaf(Route &route)
{
    int result;
    MPI_Comm_compare(MPI_COMM_SELF, MPI_COMM_SELF, &result);
    {
        std::lock_guard<std::mutex> held(truth_lock);
        truth[route.lines]++;
    }
    if (route.throws)
        throw 1;
    if (route.jump)
        std::longjmp(*route.jump, 1);
}

FRAME static void twice(Route &route)
{
    NOTED(descend(route));
    NOTED(descend(route));
}

// What earlier routes wrote stays in this frame, and it has the sizes that the next two may have.
FRAME static void stale(Route &route)
{
    char unwritten[256];
    use(unwritten);
    NOTED(descend(route));
}

FRAME static void varying(Route &route)
{
    use(alloca(route.random() % 24 * 16 + 1));
    NOTED(descend(route));
}

FRAME static void aligned(Route &route)
{
    alignas(128) char line[128];
    use(line);
    use(alloca(route.random() % 8 * 16 + 1));
    NOTED(descend(route));
}

FRAME static void catches(Route &route)
{
    route.throws = true;
    try {
        NOTED(descend(route));
    } catch (int) {
    }
    route.throws = false;
}

FRAME static void jumps(Route &route)
{
    std::jmp_buf place;
    size_t depth = route.lines.size();
    unsigned left = route.left;
    route.jump = &place;
    if (!setjmp(place))
        NOTED(descend(route));
    route.jump = nullptr;
    route.left = left;
    route.lines.resize(depth);
}

FRAME static void go_on()
{
    Route &route = *handed;
    NOTED(descend(route));
}

// A coroutine's callers end with its own stack, which is a local array or lies on the heap.
FRAME static void switches(Route &route)
{
    enum { SIZE = 128 << 10 };
    char local[SIZE];
    std::vector<char> heap(SIZE);
    std::vector<int> outer;
    ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = {route.random() % 2 ? local : heap.data(), 0, SIZE};
    there.uc_link = &here;
    makecontext(&there, go_on, 0);
    handed = &route;
    route.is_off_stack = true;
    route.lines.swap(outer);
    swapcontext(&here, &there);
    route.lines.swap(outer);
    route.is_off_stack = false;
}

FRAME static void on_signal(int)
{
    Route &route = *handed;
    NOTED(descend(route));
}

FRAME static void signals(Route &route)
{
    handed = &route;
    route.is_off_stack = true;
    NOTED(raise(SIGUSR1));
    route.is_off_stack = false;
}

// The two plugins have frames of different sizes, and take each other's place in memory.
FRAME static void opens(Route &route)
{
    int number = 1 + route.random() % 2;
    void *plugin = dlopen(plugins[number - 1], RTLD_NOW);
    auto pass = (void (*)(void (*)()))dlsym(plugin, "pass");
    handed = &route;
    NOTED((Mark(route, -number), pass(go_on)));
    dlclose(plugin);
}

FRAME static void descend(Route &route)
{
    static void (*const steps[])(Route &) = {twice, stale,    varying, aligned, catches,
                                             jumps, switches, signals, opens};
    bool is_plain = route.throws || route.jump || route.is_off_stack;
    auto step = route.left ? steps[route.random() % (is_plain ? 4 : 9)] : leaf;
    if (step == opens && route.random() % 8)
        step = varying;
    struct Restore {
        unsigned &left, before;
        ~Restore()
        {
            left = before;
        }
    } restore{route.left, route.left--};
    NOTED(step(route));
}

FRAME static void *wander(void *seed)
{
    Route route{std::minstd_rand((unsigned long)seed), {}, 0, false, nullptr, false};
    for (int i = 0; i < 1000; i++) {
        route.left = route.random() % 4;
        NOTED(descend(route));
    }
    return nullptr;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    plugins = argv + 2;
    std::signal(SIGUSR1, on_signal);
    unsigned long seed = std::strtoul(argv[1], nullptr, 10) * 8;
    // Later threads take over the records, and the stacks, of earlier ones.
    for (int together : {1, 2, 1}) {
        pthread_t threads[2];
        for (int i = 0; i < together; i++)
            pthread_create(&threads[i], nullptr, wander, (void *)++seed);
        for (int i = 0; i < together; i++)
            pthread_join(threads[i], nullptr);
    }
    for (const auto &[lines, count] : truth) {
        std::printf("%ld", count);
        for (auto line = lines.rbegin(); line != lines.rend(); ++line)
            std::printf(" %d", *line);
        std::puts("");
    }
    MPI_Finalize();
}
