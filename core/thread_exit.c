#include "core/thread_exit.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

/* pthread_once could not say for which hook. Of threads that come here at once, one key stays. */
static void make_key(struct thread_exit *hook)
{
    pthread_key_t key;
    uint64_t none = 0;
    if (pthread_key_create(&key, hook->call) == 0 &&
        !atomic_compare_exchange_strong(&hook->key, &none, (uint64_t)key + 1))
        pthread_key_delete(key);
}

bool thread_exit_arrange(struct thread_exit *hook, void *value)
{
    int saved_errno = errno;
    if (!hook->key)
        make_key(hook);
    bool is_arranged = hook->key && pthread_setspecific((pthread_key_t)(hook->key - 1), value) == 0;
    errno = saved_errno;
    return is_arranged;
}
