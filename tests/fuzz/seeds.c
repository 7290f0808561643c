/* Writes the fuzzers' first inputs into the current folder. */
#include "core/event/call.h"
#include "core/event/device.h"
#include "core/event/region.h"
#include "core/event/threads.h"
#include "core/live/store.h"
#include "core/record/links.h"
#include "core/record/values.h"
#include "core/run/run.h"
#include "io/export/cali.h"
#include "io/hdf5/chunks.h"
#include "io/spool/spool.h"
#include "tests/fuzz/chunks.h"
#include "tests/unit/synthetic_job.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static bool save_live(const char *path)
{
    FILE *file = fopen(path, "w");
    bool written = file && recorder_write_copy(fileno(file), false);
    return file && fclose(file) == 0 && written;
}

static void *record_on_thread(void *heritage)
{
    thread_inherit(*(struct heritage *)heritage);
    region_begin_slowly("worker");
    return NULL;
}

static unsigned classes_of(unsigned function)
{
    (void)function;
    return CALL_SEND;
}

/* A long call with a link of each kind, after a pause. */
static void record_links(void)
{
    run_set_paused(true);
    run_set_paused(false);
    struct call call = call_begin_slowly(1, "MPI_Isend", THIS_CALLER,
                                         &(struct wrappers){.classes_of = classes_of});
    usleep(100);
    call_end(call, THIS_CALLER, thread_now(call.thread), false);
    uint64_t began = call.node->node.began;
    links_note_message(call.thread, &(struct traced_message){began, began, 8, 1, .peer = 2},
                       MESSAGE_GOES_ON, 0);
    for (int kind = 0; kind < LINK_KINDS; kind++)
        links_note(call.thread,
                   &(struct logged_link){began, .communicator = 1, .peer = 2, .total = 4,
                                         .kind = (uint8_t)kind},
                   true);
}

/* A call during which work of each kind ran. */
static void record_devices(void)
{
    static const struct device_runtime runtime = {.name = "CUDA"};
    static const enum node_kind kinds[] = {NODE_DEVICE, NODE_DEVICE_COPY, NODE_DEVICE_FILL,
                                           NODE_DEVICE_GRAPH};
    struct device_visit visit = {.device = device_declare(&runtime, 0, "model", "GPU-1"),
                                 .direction = COPY_TO_HOST,
                                 .length = 500,
                                 .bytes = 8};
    struct device_call call = device_call_begin(&runtime, "launch", CALL_LAUNCH, 0);
    visit.launch = device_launch();
    visit.start = call.start;
    device_call_end(call);
    for (; visit.stream < COUNT_OF(kinds); visit.stream++) {
        visit.kind = kinds[visit.stream];
        device_record(&visit);
    }
    device_note_dropped(1);
}

/* Leaves one record of every type, with a region and a call still open. */
static bool write_live_seeds(void)
{
    struct settings settings = *recorder_settings();
    settings.trace = true;
    recorder_change_settings(&settings);
    run_start("seed", 1, 4);
    record_links();
    record_devices();
    recorder_warn("a warning");
    recorder_set_fact(&(struct fact){.scope = FACT_PROGRAM, .key = "key", .text = "text"});
    region_begin_slowly("outer");
    struct heritage heritage = thread_heritage();
    pthread_t thread;
    if (pthread_create(&thread, NULL, record_on_thread, &heritage) || pthread_join(thread, NULL))
        return false;

    struct call call =
        call_begin_slowly(0, "MPI_Send", THIS_CALLER, &(struct wrappers){.classes_of = classes_of});
    if (!call.node)
        return false;
    call_add_bytes(call, BYTES_SENT, 800);
    call_add_size(call, 800);
    call_add_message(call, 2, 800);
    call_find_communicator(call.thread, "world", 4)->calls++;
    live_ref metric = values_declare_named(ROLE_HARDWARE, "cycles");
    *values_find(call.thread, call.thread->live.call, metric) = 7;
    bool saved = save_live("first.live");

    call_end(call, THIS_CALLER, thread_now(call.thread), false);
    run_end();
    run_stop_recording(true);
    return saved && save_live("second.live");
}

static bool write_profile(const char *path)
{
    struct spool_reader *reader = NULL;
    struct profile *profile = NULL;
    bool written =
        !synthetic_write_spool(&(struct synthetic){3, 2, 3, true}, UINT64_MAX, "cali.spool") &&
        !spool_open("cali.spool", &reader, &profile) &&
        !profile_file_write(path, profile, spool_ranks(reader), NULL);
    spool_close(reader);
    profile_destroy(profile);
    return written;
}

static bool write_cali_seed(const char *path, bool per_rank)
{
    char *name = "seed.h5";
    struct profile_file *file = NULL;
    struct export_request request = {.files = &file,
                                     .names = &name,
                                     .count = 1,
                                     .rank = ALL_RANKS,
                                     .per_rank = per_rank,
                                     .out = fopen(path, "w")};
    bool written = request.out && write_profile(name) && !profile_file_open(name, &file) &&
                   !export_cali(&request);
    profile_file_close(file);
    return request.out && fclose(request.out) == 0 && written;
}

static enum status put_record(void *file, const void *record, size_t size)
{
    bool written = fwrite(&(uint16_t){(uint16_t)size}, sizeof(uint16_t), 1, file) &&
                   fwrite(record, size, 1, file);
    return written && size <= UINT16_MAX ? STATUS_OK : STATUS_SYSTEM;
}

/* `pairs` points to the number of its predecessors. Enough of those make a table come in chunks. */
static enum status make_rank(void *pairs, int32_t id, struct rank *rank)
{
    struct profile *profile;
    rank_clear(rank);
    enum status status = synthetic_rank(&chunks_job, id, &profile, rank);
    profile_destroy(profile);
    rank_open_entries(rank, &rank_tables[TABLE_PREDECESSORS], *(uint32_t *)pairs);
    return status;
}

static bool write_chunks_seed(const char *path, uint32_t pairs)
{
    struct shares shares;
    struct rank rank = {0};
    shares_start(&shares, chunks_job.job_size, 2);
    for (uint32_t id = 0; id < chunks_job.job_size && !make_rank(&pairs, (int32_t)id, &rank);
         id++) {
        struct share own = share_of_rank(&rank);
        share_add(&shares.each[id / shares.size], &own);
    }
    rank_clear(&rank);
    struct bytes list = {0};
    shares_put(&list, &shares);
    struct profile *profile = NULL;
    FILE *file = fopen(path, "w");
    bool written = file && !synthetic_merge(&chunks_job, 0, chunks_job.job_size, &profile) &&
                   !put_record(file, list.data, list.size);
    for (uint32_t share = 0; written && share < shares.count; share++)
        written = !chunks_make(
            &(struct chunk_order){profile, &shares, share, make_rank, &pairs, put_record, file});
    bytes_clear(&list);
    profile_destroy(profile);
    return file && fclose(file) == 0 && written;
}

static bool write_shares_seeds(void)
{
    return write_chunks_seed("first.chunks", 1) && write_chunks_seed("second.chunks", 6000) &&
           !synthetic_spool_job(&chunks_job, 2, ".", &(struct synthetic_costs){0}) &&
           rename("profile.spool", "shares.spool") == 0;
}

int main(void)
{
    bool written = write_live_seeds();
    store_remove_file();
    written = written && write_shares_seeds();
    written =
        written && write_cali_seed("first.cali", false) && write_cali_seed("second.cali", true);
    if (written && !synthetic_write_spool(&(struct synthetic){1, 4, 6, true}, 1, "first.spool") &&
        !synthetic_write_spool(&(struct synthetic){2, 2, 22, true}, UINT64_MAX, "second.spool"))
        return 0;
    fputs("fuzz_seeds: cannot write the seeds\n", stderr);
    return 1;
}
