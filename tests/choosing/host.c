/* Opens each plugin that is named, calls it ten times and closes it. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static volatile int sink;

__attribute__((noinline)) void host_work(void)
{
    sink = 1;
}

/* Functions that are too short to patch. */
__asm__(".text\n"
        ".type host_stub, @function\n"
        "host_stub: .cfi_startproc; ret; .cfi_endproc; .size host_stub, 1\n"
        ".type other_stub, @function\n"
        "other_stub: .cfi_startproc; ret; .cfi_endproc; .size other_stub, 1\n"
        ".type last_stub, @function\n"
        "last_stub: .cfi_startproc; ret; .cfi_endproc; .size last_stub, 1\n"
        ".fill 128, 1, 0xc3\n");

static void use(const char *name)
{
    void *plugin = dlopen(name, RTLD_NOW);
    const char *error = dlerror();
    printf("%s\n", error ? error : "opened");
    if (!plugin)
        return;
    void *address = dlsym(plugin, "plugin_work");
    void (*work)(void);
    memcpy(&work, &address, sizeof work);
    for (int i = 0; i < 10; i++)
        work();
    dlclose(plugin);
}

int main(int argc, char **argv)
{
    host_work();
    MPI_Init(&argc, &argv);
    host_work();
    for (int i = 1; i < argc; i++)
        use(argv[i]);
    return MPI_Finalize();
}
