/* A plugin whose constructor calls the function that is instrumented. */
static volatile int sink;

__attribute__((noinline)) void plugin_work(void)
{
    sink = 1;
}

__attribute__((constructor)) static void start(void)
{
    plugin_work();
}
