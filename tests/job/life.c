/* Does what its arguments say, in order: `init barrier 1:exit=3 finalize`. A number and a colon
 * before a step leave it to that rank. It runs with or without the profiler. */
#include <fcntl.h>
#include <locale.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int pmpiprof_region_begin(const char *name) __attribute__((weak));
int pmpiprof_region_end(const char *name) __attribute__((weak));
int pmpiprof_flush(void) __attribute__((weak));

static int rank;
static const char *value; /* of the current step, after `=` */

static int number(void)
{
    return (int)strtol(value, NULL, 10);
}

static void visit(const char *name)
{
    if (pmpiprof_region_begin) {
        pmpiprof_region_begin(name);
        pmpiprof_region_end(name);
    }
}

static void init(void)
{
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

static void barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void sum(void)
{
    int total = rank + 1;
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("sum %d\n", total);
}

static void finalize(void)
{
    MPI_Finalize();
}

static void finalize_at_exit(void)
{
    atexit(finalize);
    atexit(barrier);
}

static int on_self_freed(MPI_Comm comm, int key, void *attribute, void *context)
{
    (void)comm, (void)key, (void)attribute, (void)context;
    sum();
    return MPI_SUCCESS;
}

static void callback(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_self_freed, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void region(void)
{
    visit(value);
}

static void regions(void)
{
    for (int i = 0; i < number(); i++) {
        char name[32];
        snprintf(name, sizeof name, "path %d", i);
        visit(name);
    }
}

static void begin(void)
{
    if (pmpiprof_region_begin)
        pmpiprof_region_begin(value);
}

static void end(void)
{
    if (pmpiprof_region_end)
        pmpiprof_region_end(value);
}

static void flush(void)
{
    if (pmpiprof_flush && pmpiprof_flush() != 0)
        exit(93);
}

static void visit_late(void)
{
    visit("late");
}

static void region_at_exit(void)
{
    atexit(visit_late);
}

static void leave(void)
{
    exit(number());
}

static void abort_job(void)
{
    MPI_Abort(MPI_COMM_WORLD, number());
}

static void send_signal(void)
{
    raise(number());
}

static void on_signal(int caught)
{
    const char *text = caught == SIGTERM ? "caught TERM\n" : "caught CHLD\n";
    (void)!write(STDOUT_FILENO, text, strlen(text));
}

static void catch_signal(void)
{
    sigaction(number(), &(struct sigaction){.sa_handler = on_signal}, NULL);
}

static void (*replaced)(int);

/* As crash reporters do: has its say, and lets the signal take its former course. */
static void pass_on(int caught)
{
    on_signal(caught);
    if (replaced != SIG_DFL) {
        replaced(caught);
        return;
    }
    signal(caught, SIG_DFL);
    raise(caught);
}

static void chain_by_signal(void)
{
    replaced = signal(number(), pass_on);
}

static void chain_by_sigaction(void)
{
    struct sigaction old;
    sigaction(number(), &(struct sigaction){.sa_handler = pass_on}, &old);
    replaced = old.sa_handler;
}

static void ignore_signal(void)
{
    signal(number(), SIG_IGN);
}

static void touch(void)
{
    close(creat(value, 0600));
}

static void wait_for_file(void)
{
    while (access(value, F_OK) != 0)
        usleep(10000);
}

static void change_directory(void)
{
    if (chdir(value) != 0)
        exit(90);
}

static void run_shell(void)
{
    fflush(stdout);
    if (system(value) != 0) // NOLINT(cert-env33-c): programs do, and the child inherits the preload
        exit(91);
}

static void say(void)
{
    puts(value);
}

static void fork_child(void)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        visit("shared");
        visit("child");
        if (*value)
            raise(number());
        exit(0);
    }
    int outcome;
    waitpid(child, &outcome, 0);
    printf("child %d\n", outcome);
}

/* The child takes the remaining steps, and the parent ends as it does. */
static void hand_over(void)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        return;
    int outcome;
    waitpid(child, &outcome, 0);
    exit(WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 93);
}

static void limit_files(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){number(), number()});
}

static void break_standard_error(void)
{
    int ends[2];
    if (pipe(ends) != 0)
        exit(92);
    dup2(ends[1], STDERR_FILENO);
    close(ends[0]);
}

static void leak_descriptor(void)
{
    dup2(STDOUT_FILENO, number());
}

static atomic_bool has_visited;

static void *visit_for_ever(void *unused)
{
    for (unsigned i = 0;; i++) {
        char name[32];
        snprintf(name, sizeof name, "busy %u", i % 500);
        visit(name);
        has_visited = true;
        if (i % 100 == 0)
            usleep(100);
    }
    return unused;
}

static void busy_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, visit_for_ever, NULL);
    while (!has_visited)
        usleep(1000);
}

static void *leave_later(void *unused)
{
    (void)unused;
    sleep(1);
    exit(8);
}

static void watchdog(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, leave_later, NULL);
}

static void *visit_once(void *unused)
{
    visit("thread");
    return unused;
}

static void short_threads(void)
{
    for (int i = 0; i < number(); i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, visit_once, NULL);
        pthread_join(thread, NULL);
    }
}

static jmp_buf way_out;

static void jump_out(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(way_out, 1);
}

static void fail_and_jump(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(way_out))
        MPI_Send(&rank, 1, MPI_INT, 12345, 0, MPI_COMM_WORLD);
}

static void set_state(void)
{
    setlocale(LC_ALL, "C.UTF-8");
    srand(7);
    umask(027);
    optind = 5;
    opterr = 0;
}

static void show_state(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int i = 1; i < 32; i++) {
        struct sigaction action;
        sigaction(i, NULL, &action);
        int handler = action.sa_handler == SIG_DFL ? 'd' : action.sa_handler == SIG_IGN ? 'i' : 'h';
        printf("%c%s", handler, sigismember(&blocked, i) ? "!" : "");
    }
    printf(" %s %d %d %d %o %d\n", setlocale(LC_ALL, NULL), optind, opterr, rand(), umask(027),
           (int)waitpid(-1, NULL, WNOHANG));
}

static void show_libraries(void)
{
    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        fputs(line, stdout);
    fclose(maps);
}

#ifdef MPI_SESSION_NULL
static MPI_Session session;

static void open_session(void)
{
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "life", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Bcast(&(int){0}, 1, MPI_INT, 0, comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
}

static void close_session(void)
{
    MPI_Session_finalize(&session);
}
#endif

static const struct step {
    const char *name;
    void (*run)(void);
} steps[] = {
    {"init", init},
    {"barrier", barrier},
    {"sum", sum},
    {"finalize", finalize},
    {"finalize-at-exit", finalize_at_exit},
    {"callback", callback},
    {"region", region},
    {"regions", regions},
    {"begin", begin},
    {"end", end},
    {"flush", flush},
    {"region-at-exit", region_at_exit},
    {"exit", leave},
    {"abort", abort_job},
    {"raise", send_signal},
    {"catch", catch_signal},
    {"chain-by-signal", chain_by_signal},
    {"chain-by-sigaction", chain_by_sigaction},
    {"ignore", ignore_signal},
    {"touch", touch},
    {"wait", wait_for_file},
    {"cd", change_directory},
    {"shell", run_shell},
    {"say", say},
    {"fork", fork_child},
    {"hand-over", hand_over},
    {"limit-files", limit_files},
    {"break-stderr", break_standard_error},
    {"leak", leak_descriptor},
    {"busy-thread", busy_thread},
    {"short-threads", short_threads},
    {"watchdog", watchdog},
    {"jump", fail_and_jump},
    {"set-state", set_state},
    {"show-state", show_state},
    {"show-libraries", show_libraries},
#ifdef MPI_SESSION_NULL
    {"session", open_session},
    {"end-session", close_session},
#endif
};

static void take_step(const char *word)
{
    size_t length = strcspn(word, "=");
    value = word + length + (word[length] == '=');
    for (size_t i = 0; i < sizeof steps / sizeof steps[0]; i++)
        if (strlen(steps[i].name) == length && strncmp(steps[i].name, word, length) == 0) {
            steps[i].run();
            return;
        }
    fprintf(stderr, "no step %s\n", word);
    exit(99);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *rest;
        long chosen = strtol(argv[i], &rest, 10);
        if (rest == argv[i])
            take_step(rest);
        else if (chosen == rank)
            take_step(rest + 1);
    }
    return 0;
}
