/* Has an allocator of its own, which aborts where one with a plain lock would hang. */
#include "tests/patching/patched.h"

#include <pthread.h>

void *__libc_malloc(size_t size);

static _Thread_local volatile int holds_lock;

PATCHED void f_deep(void)
{
    sink = 1;
}

PATCHED void f_callback(void)
{
    sink = 2;
}

PATCHED void f_refill(void (*callback)(void))
{
    sink = 3;
    callback();
    f_deep();
}

void *malloc(size_t size)
{
    REQUIRE(!holds_lock);
    holds_lock = 1;
    f_refill(f_callback);
    holds_lock = 0;
    return __libc_malloc(size);
}

PATCHED void f_apart(void)
{
    sink = 4;
}

static void *work(void *unused)
{
    void *volatile block = malloc(1);
    free(block);
    f_apart();
    return unused;
}

int main(int argc, char **argv)
{
    work(NULL);
    MPI_Init(&argc, &argv);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return MPI_Finalize();
}
