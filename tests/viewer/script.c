/* Does what its arguments say, so that a test knows what was done.
 *
 *   init            starts MPI            region NAME ... end
 *   work MICROS     uses CPU time         loop NAME ... end        one iteration
 *   send BYTES      to the next rank      interval NAME ... end
 *   reduce BYTES    over all ranks        thread - ... end         on a new thread
 *   add NAME N      to a counter          only RANK ... end        on that rank alone
 *   finish MICROS   works in the interval `task`, which a new thread then ends
 *
 * Rank r adds r + 1 times N. MPI ends after the last word. */
#include <mpi.h>
#include <pmpiprof.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int rank, size;
static char sent[1024], received[1024];

static bool is(char **word, const char *text)
{
    return strcmp(*word, text) == 0;
}

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static long cpu_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void work(long microseconds)
{
    for (long end = cpu_microseconds() + microseconds; cpu_microseconds() < end;)
        for (volatile int i = 0; i < 10000; i++)
            continue;
}

static void start(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
}

static char **skip(char **word)
{
    for (int open = 1; open > 0; word++)
        open += is(word, "region") + is(word, "loop") + is(word, "interval") + is(word, "thread") +
                is(word, "only") - is(word, "end");
    return word;
}

static void *run(void *words);

/* NOLINTBEGIN(misc-no-recursion) */
static char **run_block(char **word)
{
    void *after = NULL;
    if (is(word, "region")) {
        pmpiprof_region_begin(word[1]);
        after = run(word + 2);
        pmpiprof_region_end(word[1]);
    } else if (is(word, "loop")) {
        pmpiprof_iteration_begin(word[1]);
        after = run(word + 2);
        pmpiprof_iteration_end(word[1]);
    } else if (is(word, "interval")) {
        pmpiprof_interval interval;
        pmpiprof_interval_begin(word[1], &interval);
        after = run(word + 2);
        pmpiprof_interval_end(interval);
    } else if (is(word, "thread")) {
        pthread_t thread;
        pthread_create(&thread, NULL, run, word + 2);
        pthread_join(thread, &after);
    } else {
        after = rank == number(word[1]) ? run(word + 2) : skip(word + 2);
    }
    return after;
}

static void *end_interval(void *interval)
{
    pmpiprof_interval_end(*(pmpiprof_interval *)interval);
    return NULL;
}

static void finish_elsewhere(long microseconds)
{
    pmpiprof_interval interval;
    pthread_t thread;
    pmpiprof_interval_begin("task", &interval);
    work(microseconds);
    pthread_create(&thread, NULL, end_interval, &interval);
    pthread_join(thread, NULL);
}

static char **run_step(char **word)
{
    if (is(word, "init")) {
        start();
        return word + 1;
    }
    if (is(word, "add")) {
        pmpiprof_counter_add(word[1], (rank + 1) * number(word[2]));
        return word + 3;
    }
    int amount = (int)number(word[1]);
    if (is(word, "work"))
        work(amount);
    else if (is(word, "finish"))
        finish_elsewhere(amount);
    else if (is(word, "send"))
        MPI_Sendrecv(sent, amount, MPI_BYTE, (rank + 1) % size, 0, received, amount, MPI_BYTE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (is(word, "reduce"))
        MPI_Allreduce(sent, received, amount, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    else
        return run_block(word);
    return word + 2;
}

/* Returns the words after the block's end. */
static void *run(void *words)
{
    char **word = words;
    while (*word && !is(word, "end"))
        word = run_step(word);
    return word + 1;
}
/* NOLINTEND(misc-no-recursion) */

int main(int argc, char **argv)
{
    (void)argc;
    run(argv + 1);
    MPI_Finalize();
    return 0;
}
