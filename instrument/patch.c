#include "instrument/patch.h"

#include "core/shadow_stack.h"
#include "instrument/room.h"
#include "instrument/routines.h"
#include "instrument/sleepers.h"
#include "instrument/survey.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, CACHE_LINE = 64 };

_Static_assert(sizeof(struct stub) == STUB_SIZE &&
                   sizeof((struct stub *)0)->moved >= PLAN_MOST_MOVED,
               "a stub holds the moved instructions");

/* The stubs that one call of patch_module() made. */
static struct batch {
    struct batch *next;
    uintptr_t bias;
    struct stub *stubs; /* one for each request */
    size_t size;
} * batches;

void patch_start(const struct patched_host *host)
{
    routines_start(host);
}

static uintptr_t page_floor(uintptr_t address)
{
    return address - address % PAGE;
}

static uintptr_t page_ceiling(uintptr_t address)
{
    return page_floor(address + PAGE - 1);
}

/* A store within one cache line is one step. */
static bool jump_fits_line(uintptr_t address)
{
    return address % CACHE_LINE + PLAN_JUMP_SIZE <= CACHE_LINE;
}

static enum verdict judge(const struct survey *survey, uintptr_t bias,
                          const struct patch_request *request, struct plan *plan)
{
    enum verdict verdict =
        plan_function(survey, request->address, request->size, request->name, plan);
    if (verdict != VERDICT_SAFE)
        return verdict;
    if (memcmp((const void *)(bias + plan->address), plan->bytes, plan->size) != 0)
        return VERDICT_CHANGED;
    /* An unwinder would compare the thunks' return addresses with it. */
    return shadow_stack_is_on() ? VERDICT_SHADOW_STACK : VERDICT_SAFE;
}

static bool fill_stub(struct stub *stub, uintptr_t function, const struct plan *plan,
                      uintptr_t bias)
{
    enum { PUSH_END = 6, JUMP_END = 12 };
    *stub = (struct stub){.code = {0xff, 0x35, offsetof(struct stub, moved_at) - PUSH_END, 0, 0, 0,
                                   0xff, 0x25, offsetof(struct stub, entry) - JUMP_END, 0, 0, 0},
                          .entry = (uintptr_t)routines_enter,
                          .moved_at = (uintptr_t)stub->moved,
                          .function = function};
    memcpy(stub->covered, plan->bytes, PLAN_JUMP_SIZE);
    return plan_move(plan, bias + plan->address, stub->moved_at, stub->moved) > 0;
}

static void write_jump(uintptr_t address, const struct stub *stub)
{
    uint8_t jump[PLAN_JUMP_SIZE] = {0xe9};
    memcpy(jump + 1, &(int32_t){(int32_t)((uintptr_t)stub - address - sizeof jump)},
           sizeof jump - 1);
    if (!jump_fits_line(address)) {
        memcpy((void *)address, jump, sizeof jump);
        return;
    }
    uint64_t word;
    uintptr_t last = address - address % CACHE_LINE + CACHE_LINE - sizeof word;
    uintptr_t start = address < last ? address : last;
    memcpy(&word, (const void *)start, sizeof word);
    memcpy((char *)&word + (address - start), jump, sizeof jump);
    __asm__ volatile("mov %1, (%0)" : : "r"(start), "r"(word) : "memory");
}

struct work {
    const struct survey *survey;
    uintptr_t bias;
    struct patch_request *requests;
    struct plan *plans;
    size_t count;
    bool has_run;
};

static void refuse_the_rest(const struct work *work, enum verdict verdict)
{
    for (size_t i = 0; i < work->count; i++)
        if (work->requests[i].verdict == VERDICT_SAFE)
            work->requests[i].verdict = verdict;
}

/* A running thread may stand between two displaced instructions, or see half of a jump. */
static void spare_running_threads(const struct work *work)
{
    for (size_t i = 0; i < work->count; i++) {
        const struct plan *plan = &work->plans[i];
        if (work->requests[i].verdict == VERDICT_SAFE &&
            (plan->instructions > 1 || !jump_fits_line(work->bias + plan->address)))
            work->requests[i].verdict = VERDICT_RUNNING;
    }
}

static bool protect(const struct work *work, const Elf64_Phdr *segment, bool is_writable)
{
    uintptr_t start = work->bias + segment->p_vaddr;
    int rights = PROT_READ | PROT_EXEC | (is_writable || segment->p_flags & PF_W ? PROT_WRITE : 0);
    return mprotect((void *)page_floor(start), start % PAGE + segment->p_filesz, rights) == 0;
}

/* The code stays executable throughout, for the threads that may be in it. */
static void write_jumps(const struct work *work, const Elf64_Phdr *segment, const struct stub *stub)
{
    bool is_writable = protect(work, segment, true);
    for (size_t i = 0; i < work->count; i++) {
        struct patch_request *request = &work->requests[i];
        if (request->verdict != VERDICT_SAFE ||
            survey_segment(work->survey, request->address) != segment)
            continue;
        if (is_writable)
            write_jump(work->bias + work->plans[i].address, &stub[i]);
        else
            request->verdict = VERDICT_FORBIDDEN;
    }
    protect(work, segment, false);
}

static struct batch *add_batch(const struct work *work)
{
    const Elf64_Phdr *first = work->survey->segments;
    const Elf64_Phdr *last = first + work->survey->segment_count - 1;
    uintptr_t start = page_floor(work->bias + first->p_vaddr);
    uintptr_t end = page_ceiling(work->bias + last->p_vaddr + last->p_memsz);
    /* Arrays of Fortran may take more than a jump can reach across. */
    uintptr_t end_in_file = page_ceiling(work->bias + last->p_vaddr + last->p_filesz);
    size_t size = page_ceiling(work->count * sizeof(struct stub));
    struct batch *batch = malloc(sizeof *batch);
    struct stub *stubs = batch ? room_map_near(start, end, size) : NULL;
    if (batch && !stubs)
        stubs = room_map_near(start, end_in_file, size);
    if (!stubs) {
        free(batch);
        return NULL;
    }
    *batch = (struct batch){batches, work->bias, stubs, size};
    return batches = batch;
}

static void carry_out(const struct work *work)
{
    const struct batch *batch = add_batch(work);
    if (!batch) {
        refuse_the_rest(work, VERDICT_NO_ROOM);
        return;
    }
    for (size_t i = 0; i < work->count; i++) {
        struct patch_request *request = &work->requests[i];
        if (request->verdict == VERDICT_SAFE &&
            !fill_stub(&batch->stubs[i], work->bias + request->address, &work->plans[i],
                       work->bias))
            request->verdict = VERDICT_NO_ROOM;
    }
    if (mprotect(batch->stubs, batch->size, PROT_READ | PROT_EXEC) != 0) {
        refuse_the_rest(work, VERDICT_FORBIDDEN);
        return;
    }
    if (work->has_run && !sleepers_await())
        spare_running_threads(work);
    for (unsigned i = 0; i < work->survey->segment_count; i++)
        if (work->survey->segments[i].p_flags & PF_X)
            write_jumps(work, &work->survey->segments[i], batch->stubs);
}

void patch_module(const struct survey *survey, uintptr_t bias, bool has_run,
                  struct patch_request *requests, size_t count)
{
    struct plan *plans = calloc(count + 1, sizeof *plans);
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        requests[i].verdict =
            plans ? judge(survey, bias, &requests[i], &plans[i]) : VERDICT_NO_ROOM;
        has_any |= requests[i].verdict == VERDICT_SAFE;
    }
    if (has_any)
        carry_out(&(struct work){survey, bias, requests, plans, count, has_run});
    free(plans);
}

void patch_forget(uintptr_t bias)
{
    for (struct batch **link = &batches; *link;) {
        struct batch *batch = *link;
        if (batch->bias != bias) {
            link = &batch->next;
            continue;
        }
        *link = batch->next;
        room_unmap(batch->stubs, batch->size);
        free(batch);
    }
}
