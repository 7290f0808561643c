/* The progress line, on a terminal and off one. */
#include "io/text/progress.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <pty.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

static void work(void)
{
    progress_show("Quick", 1, 2);
    progress_end();
    progress_show("Slow", 0, 4);
    usleep(600000);
    progress_show("Slow", 1, 4);
    progress_end();
}

static void expect_shown(bool on_terminal, const char *expected)
{
    int terminal = -1, ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    assert_true(child >= 0);
    if (child == 0) {
        if (!on_terminal)
            dup2(ends[1], STDERR_FILENO);
        work();
        _exit(0);
    }
    close(ends[1]);
    char shown[128] = "";
    size_t length = 0;
    for (ssize_t got = 1; got > 0; length += got > 0 ? (size_t)got : 0)
        got = read(on_terminal ? terminal : ends[0], shown + length, sizeof shown - 1 - length);
    int outcome = -1;
    waitpid(child, &outcome, 0);
    close(ends[0]);
    close(terminal);
    assert_int_equal(outcome, 0);
    assert_string_equal(shown, expected);
}

static void only_slow_work_shows_and_is_wiped(void **state)
{
    (void)state;
    expect_shown(true, "\rSlow: 25%\r         \r");
}

static void a_log_gets_nothing(void **state)
{
    (void)state;
    expect_shown(false, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_slow_work_shows_and_is_wiped),
        cmocka_unit_test(a_log_gets_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
