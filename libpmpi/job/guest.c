#include "libpmpi/job/guest.h"

#include "core/record/busy.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

/* feholdexcept() and fesetenv() would need libm. */
static void set_floats(struct floats floats)
{
#if defined(__x86_64__)
    __asm__ volatile("ldmxcsr %0" ::"m"(floats.control) : "memory");
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1" ::"r"((uint64_t)floats.control),
                     "r"((uint64_t)floats.flags)
                     : "memory");
#else
    (void)floats;
#endif
}

/* Turns all traps off, and returns the state before. */
static struct floats hold_floats(void)
{
    struct floats before = {0}, plain = {0};
#if defined(__x86_64__)
    __asm__ volatile("stmxcsr %0" : "=m"(before.control));
    plain.control = 0x1f80; /* as a process starts */
#elif defined(__aarch64__)
    uint64_t control, flags;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(flags));
    before = (struct floats){(uint32_t)control, (uint32_t)flags};
#endif
    set_floats(plain);
    return before;
}

void guest_enter(struct guest *guest)
{
    guest->was_busy = busy_frame;
    busy_frame = (uintptr_t)__builtin_frame_address(0);
    guest->error_number = errno;
    guest->floats = hold_floats();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guest->cancel_state);
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        sigaddset(&signals, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &signals, &guest->blocked);
    sigpending(&guest->pending);
}

void guest_leave(const struct guest *guest)
{
    busy_frame = guest->was_busy;
    for (size_t i = 0; i < COUNT_OF(write_signals); i++) {
        if (sigismember(&guest->pending, write_signals[i]))
            continue;
        sigset_t ours;
        sigemptyset(&ours);
        sigaddset(&ours, write_signals[i]);
        sigtimedwait(&ours, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &guest->blocked, NULL);
    pthread_setcancelstate(guest->cancel_state, NULL);
    set_floats(guest->floats);
    errno = guest->error_number;
}

void guest_say(const char *format, ...)
{
    char line[3 * PATH_MAX] = "pmpiprof: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ' || line[length] == '\x7f')
            line[length] = '?';
    line[length++] = '\n';
    /* One write, so that the lines of several ranks do not mix. */
    (void)!TEMP_FAILURE_RETRY(write(STDERR_FILENO, line, length));
}

size_t guest_quote(char *text, size_t size, const char *word)
{
    bool plain = *word && !strpbrk(word, " \t\r\n'\"\\$`!*?[]{}()<>|&;#~");
    const char *mark = plain ? "" : "'";
    size_t length = (size_t)snprintf(text, size, "%s", mark);
    for (; *word && length < size; word++)
        length += (size_t)(*word == '\'' ? snprintf(text + length, size - length, "'\\''")
                                         : snprintf(text + length, size - length, "%c", *word));
    if (length < size)
        length += (size_t)snprintf(text + length, size - length, "%s", mark);
    return length < size ? length : size - 1;
}
