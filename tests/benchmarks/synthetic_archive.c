/* Usage: synthetic_archive PROFILE.h5 FOLDER JOBS
 * Fills an archive with copies of one profile, each with the digest of a made-up job. Among 1,024
 * hosts, node0007 is slow; of 40 programs, p3 gets slower after two thirds of the jobs. */
#include "io/digest_file.h"
#include "tests/unit/fleet/made_up.h"

#include <stdio.h>

static struct digest *make_job(GRand *chance, unsigned index, unsigned count)
{
    static const char *const kinds[][2] = {{"imbalance", "Load imbalance"},
                                           {"communication", "Costly communication"},
                                           {"file_io", "Slow file I/O"},
                                           {"binding", "Bad binding"}};
    int number = g_rand_int_range(chance, 0, 40), hosts = 2 << number % 7;
    g_autofree char *program = g_strdup_printf("p%d", number);
    g_autofree char *user = g_strdup_printf("u%d", number % 13);
    double seconds = (600 + 50 * number) * g_rand_double_range(chance, 0.96, 1.04);
    seconds *= number == 3 && index > count / 3 * 2 ? 1.3 : 1;
    struct digest *job = made_up_job(user, program, index / 2.0, seconds);
    job->job_size = job->rank_count = job->cores = 16 * hosts;
    job->complete = index % 97 != 96;
    job->parallel = 0.95 - number % 5 * 0.1;
    for (int i = 0; i < number % 5; i++)
        made_up_finding(job, kinds[(number + i) % 4][0], kinds[(number + i) % 4][1],
                        seconds * (number % 5 - i) * 0.08);
    job->lost_seconds = seconds * (number % 5) * 0.08;
    for (int i = 0, host = g_rand_int_range(chance, 0, 1024); i < hosts; i++, host++)
        made_up_host(job, host % 1024,
                     seconds * g_rand_double_range(chance, 0.6, 0.63) *
                         (host % 1024 == 7 ? 1.3 : 1));
    return job;
}

static bool write_job(const char *archive, const struct digest *job, const char *data, size_t size)
{
    g_autofree char *day = g_strdelimit(g_strndup(job->date, 10), "-", '/');
    g_autofree char *folder = g_build_filename(archive, day, NULL);
    g_autofree char *path = g_strdup_printf("%s/%s-%s.h5", folder, job->program, job->job);
    return g_mkdir_with_parents(folder, 0777) == 0 &&
           g_file_set_contents(path, data, (gssize)size, NULL) && digest_append(path, job);
}

int main(int argc, char **argv)
{
    g_autofree char *data = NULL;
    size_t size;
    if (argc != 4 || !g_file_get_contents(argv[1], &data, &size, NULL)) {
        fputs("Usage: synthetic_archive PROFILE.h5 FOLDER JOBS\n", stderr);
        return 2;
    }
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    unsigned count = (unsigned)g_ascii_strtoull(argv[3], NULL, 10);
    for (unsigned i = 0; i < count; i++) {
        struct digest *job = make_job(chance, i, count);
        bool written = write_job(argv[2], job, data, size);
        digest_destroy(job);
        if (!written) {
            perror(argv[2]);
            return 2;
        }
    }
    return 0;
}
