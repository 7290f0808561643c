// Does, on several threads at once, all that a signal handler could deadlock with or disturb.
#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <poll.h>
#include <stdexcept>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace stress
{

std::atomic<long> failures;

__attribute__((noinline)) void allocate(int turn)
{
    std::vector<std::vector<char>> blocks;
    for (int i = 0; i < 200; i++)
        blocks.emplace_back(1 + (turn * 7919L + i * 104729L) % 20000, 'x');
}

__attribute__((noinline)) void open_library(int turn)
{
    void *library = dlopen(std::getenv(turn % 2 ? "FIRST" : "SECOND"), RTLD_NOW);
    auto function = reinterpret_cast<void (*)(double)>(
        dlsym(library, turn % 2 ? "first_plugin" : "second_plugin"));
    function(1e-5);
    failures += dlclose(library) != 0;
}

__attribute__((noinline)) void raise_error(int)
{
    try {
        throw std::runtime_error("expected");
    } catch (const std::runtime_error &) {
        return;
    }
}

__attribute__((noinline)) void make_child(int turn)
{
    pid_t child = fork();
    if (child == 0)
        _exit(turn % 100);
    int status = 0;
    failures += waitpid(child, &status, 0) != child || WEXITSTATUS(status) != turn % 100;
}

__attribute__((noinline)) void make_thread(int turn)
{
    std::thread(allocate, turn).join();
}

__attribute__((noinline)) void wait_briefly(int turn)
{
    errno = EDOM;
    for (volatile int i = 0; i < 100000; i = i + 1) {
    }
    failures += errno != EDOM || poll(nullptr, 0, turn % 2) != 0;
}

// Until the thread has used this much CPU time, or its children have used far more.
void repeat(void (*action)(int))
{
    timespec used = {};
    for (int turn = 0; used.tv_sec == 0 && used.tv_nsec < 400000000; turn++) {
        if (turn == 300 && (action == make_child || action == make_thread))
            break;
        action(turn);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
}

} // namespace stress

int main(int argc, char **argv)
{
    using namespace stress;
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    std::vector<std::thread> threads;
    for (auto action : {allocate, open_library, open_library, raise_error, raise_error, make_child,
                        make_thread, wait_briefly})
        threads.emplace_back(repeat, action);
    for (auto &thread : threads)
        thread.join();
    std::printf("%ld failures\n", failures.load());
    return MPI_Finalize();
}
