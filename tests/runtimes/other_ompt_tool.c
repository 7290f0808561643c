/* Someone else's OMPT tool, which prints a line for each kernel. */
#include <stdint.h>
#include <stdio.h>

enum { SUBMIT = 35, BEGIN = 1 };

typedef void (*function)(void);

struct tool {
    int (*initialize)(function (*look_up)(const char *), int device, void *data);
    void (*finalize)(void *data);
    uint64_t data;
};

static void on_submit(int scope, void *target, void *id, unsigned teams)
{
    (void)target, (void)id, (void)teams;
    if (scope == BEGIN)
        puts("other tool saw a kernel");
}

static int initialize(function (*look_up)(const char *), int device, void *data)
{
    (void)device, (void)data;
    ((int (*)(int, function))look_up("ompt_set_callback"))(SUBMIT, (function)on_submit);
    return 1;
}

static void finalize(void *data)
{
    (void)data;
}

struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool tool = {initialize, finalize, 0};
    (void)version, (void)runtime;
    return &tool;
}
