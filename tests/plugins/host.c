/* Does what its arguments say, in order, and prints the address of each plugin that it opens.
 *
 *   open=PATH  close  other (swap with a second plugin)  cd=FOLDER  rm=PATH  mv=PATH (to the latest
 *   that was opened)  call=N  marked=N  back=N (the plugin calls us)  worker=N (on a thread that
 *   lives throughout)  repeat=N (all so far, at other addresses)  size (print the live file's) */
#include <dlfcn.h>
#include <glob.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void *plugin, *other;
static const char *latest_path;
static pthread_barrier_t turn;
static int worker_calls;

static void require(int condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static int called_back(void)
{
    int rank;
    return MPI_Comm_rank(MPI_COMM_WORLD, &rank) + MPI_Barrier(MPI_COMM_SELF) + 1;
}

__attribute__((noinline)) static void call(int times, int marked, int (*back)(void))
{
    int (*run)(int, int (*)(void));
    *(void **)&run = dlsym(plugin, "run");
    while (times-- > 0)
        run(marked, back);
}

static void *work(void *unused)
{
    for (;;) {
        pthread_barrier_wait(&turn);
        call(worker_calls, 0, NULL);
        pthread_barrier_wait(&turn);
    }
    return unused;
}

static void print_live_size(void)
{
    char pattern[4096];
    glob_t found;
    struct stat file;
    snprintf(pattern, sizeof pattern, "%s/*/*.live", getenv("TMPDIR"));
    require(glob(pattern, 0, NULL, &found) == 0 && stat(found.gl_pathv[0], &file) == 0, pattern);
    printf("%ld\n", (long)file.st_size);
}

static void obey(const char *word, int quiet)
{
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : "";
    if (strncmp(word, "open=", 5) == 0) {
        require((plugin = dlopen(latest_path = value, RTLD_NOW)) != NULL, word);
        if (!quiet)
            printf("%p\n", dlsym(plugin, "run"));
    } else if (strcmp(word, "close") == 0) {
        require(dlclose(plugin) == 0, word);
    } else if (strcmp(word, "other") == 0) {
        void *first = plugin;
        plugin = other;
        other = first;
    } else if (strncmp(word, "cd=", 3) == 0) {
        require(chdir(value) == 0, word);
    } else if (strncmp(word, "rm=", 3) == 0) {
        require(unlink(value) == 0, word);
    } else if (strncmp(word, "mv=", 3) == 0) {
        require(rename(value, latest_path) == 0, word);
    } else if (strncmp(word, "worker=", 7) == 0) {
        worker_calls = number(value);
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
    } else if (strcmp(word, "size") == 0) {
        print_live_size();
    } else {
        call(number(value), *word == 'm', *word == 'b' ? called_back : NULL);
    }
}

int main(int argc, char **argv)
{
    int provided;
    pthread_t worker;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    pthread_barrier_init(&turn, NULL, 2);
    pthread_create(&worker, NULL, work, NULL);
    for (int i = 1; i < argc; i++) {
        if (strncmp(argv[i], "repeat=", 7) != 0) {
            obey(argv[i], 0);
            continue;
        }
        for (int times = number(argv[i] + 7); times > 0; times--) {
            void *hole = mmap(NULL, 5 * 4096UL, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            require(hole != MAP_FAILED, "mmap");
            for (int earlier = 1; earlier < i; earlier++)
                obey(argv[earlier], 1);
        }
    }
    return MPI_Finalize();
}
