/* libunwind's local interface takes the dynamic linker's lock and may allocate, so a sample inside
 * dlopen or malloc could deadlock. Its interface for other processes leaves finding tables and
 * reading memory to the caller, and so can do without both. */
#include "core/sample/unwind.h"

#if defined(PMPIPROF_LIBUNWIND_FILE) && (defined(__x86_64__) || defined(__aarch64__))

#include "core/loader.h"
#include "core/sample/frame_pointer.h"
#include "core/sample/signed_returns.h"
#include "core/thunks.h"

#include <fcntl.h>
#include <libunwind.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { CACHED_RULES = 2048, MOST_SKIPPED = 256 };

#if defined(__aarch64__)
enum { HAS_LINK_REGISTER = true };
#else
enum { HAS_LINK_REGISTER = false };
#endif

#define SPELL(name) SPELL_AS_IS(name)
#define SPELL_AS_IS(name) #name

/* Exported for libunwind's own helpers, and in none of its headers. */
typedef int search_function(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                            void *);

static struct {
    __typeof__(unw_create_addr_space) *create_addr_space;
    __typeof__(unw_set_caching_policy) *set_caching_policy;
    __typeof__(unw_set_cache_size) *set_cache_size;
    __typeof__(unw_flush_cache) *flush_cache;
    __typeof__(unw_init_remote) *init_remote;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_reg;
    __typeof__(unw_set_reg) *set_reg;
    search_function *search_table;
} unw;

static unw_addr_space_t space;
static char problem[512];

/* What libunwind hands back to the functions that it calls. */
struct target {
    struct walk *walk;
    const struct image *image; /* of the frame in hand, like the next two */
    uintptr_t address, stack;
    const struct watcher *watcher;
    bool steps;                       /* what it reads now leads to the next frame */
    bool lacks_rules;                 /* for some frame */
    struct frame_program programs[2]; /* the CIE and FDE that were found last */
};

/* The start of what a search leaves in `unwind_info`. It is in none of libunwind's headers either,
 * and is the same from 1.3 to 1.8. */
struct found_programs {
    struct {
        const uint8_t *start, *end;
    } each[2];
};

/* The start of .eh_frame_hdr, with the encodings that every linker uses. */
struct frame_header {
    uint8_t version, pointer_encoding, count_encoding, table_encoding;
    uint32_t pointer, count;
};

static const void *bytes_at(const struct target *target, uintptr_t address, size_t size)
{
    const struct watcher *watcher = target->watcher;
    if (watcher && watcher->vouches_for(watcher->context, address))
        return (const void *)address; // NOLINT(performance-no-int-to-ptr)
    return memory_at(&target->walk->pages, address, size);
}

static int search_tables(unw_word_t address, unw_proc_info_t *info, int with_rules, void *context)
{
    enum { FOUR_BYTES = 0x03, SIGNED_FOUR = 0x0b, FROM_HEADER = 0x30, ENTRY_SIZE = 8 };
    const struct target *target = context;
    const struct image *image = target->image;
    const struct frame_header *header =
        image ? bytes_at(target, image->frame_header, sizeof *header) : NULL;
    if (!header || address < image->start || address >= image->end || header->version != 1 ||
        (header->pointer_encoding & 0x07) != FOUR_BYTES || header->count_encoding != FOUR_BYTES ||
        header->table_encoding != (FROM_HEADER | SIGNED_FOUR))
        return -UNW_ENOINFO;
    unw_dyn_info_t table = {
        .start_ip = image->start,
        .end_ip = image->end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = image->frame_header,
                  .table_data = image->frame_header + sizeof *header,
                  .table_len = (size_t)header->count * ENTRY_SIZE / sizeof(unw_word_t)},
    };
    return unw.search_table(space, address, &table, info, with_rules, context);
}

static void note_programs(struct target *target, const struct found_programs *found)
{
    for (size_t i = 0; i < COUNT_OF(found->each); i++) {
        const uint8_t *start = found->each[i].start, *end = found->each[i].end;
        bool is_there = start < end && bytes_at(target, (uintptr_t)start, (size_t)(end - start));
        target->programs[i] = (struct frame_program){start, is_there ? end : start, start};
    }
}

static int find_function(unw_addr_space_t unused, unw_word_t address, unw_proc_info_t *info,
                         int with_rules, void *context)
{
    (void)unused;
    struct target *target = context;
    target->steps = false; /* the tables lead to pointers that have no part in unwinding */
    int result = search_tables(address, info, with_rules, context);
    target->steps = true;
    target->lacks_rules |= result < 0;
    if (HAS_LINK_REGISTER && result >= 0 && with_rules)
        note_programs(target, info->unwind_info);
    return result;
}

static void tell_of_word(const struct target *target, const uintptr_t *place)
{
    if (target->watcher && target->steps && !target->lacks_rules)
        target->watcher->see_word(target->watcher->context, place);
}

/* libunwind frees what its own search allocated. */
static void release_function(unw_addr_space_t unused, unw_proc_info_t *info, void *context)
{
    (void)unused, (void)info, (void)context;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libunwind sets the type
static int find_generated_code(unw_addr_space_t unused, unw_word_t *list, void *context)
{
    (void)unused, (void)list, (void)context;
    return -UNW_ENOINFO;
}

static bool read_word(const struct target *target, unw_word_t address, unw_word_t *value)
{
    struct pages *pages = &target->walk->pages;
    /* The tables of the frame's own module are read in place. */
    if (!target->image || address < target->image->start || address >= target->image->end)
        return memory_copy(pages, address, value, sizeof *value);
    const void *bytes = bytes_at(target, address, sizeof *value);
    if (!bytes)
        return false;
    tell_of_word(target, bytes);
    memcpy(value, bytes, sizeof *value);
    return true;
}

/* libunwind sees the stack as it would be with no function patched. */
static int read_memory(unw_addr_space_t unused, unw_word_t address, unw_word_t *value, int write,
                       void *context)
{
    (void)unused;
    struct target *target = context;
    if (write || !read_word(target, address, value))
        return -UNW_EINVAL;
    *value = thunks_resolve(*value);
    for (size_t i = 0; HAS_LINK_REGISTER && i < COUNT_OF(target->programs); i++)
        signed_returns_hide(&target->programs[i], address, (uint8_t *)value, sizeof *value);
    return 0;
}

static int find_register(const struct target *target, unw_regnum_t number, unw_word_t *value)
{
#if defined(__x86_64__)
    struct frame frame = {target->address, target->image};
    uintptr_t start = number == UNW_X86_64_RBP ? unwind_function_start(target->walk, frame) : 0;
    *value = start ? frame_pointer_find(&target->walk->pages, start, target->stack) : 0;
#else
    (void)target, (void)number;
    *value = 0;
#endif
    return *value ? 0 : -UNW_EBADREG;
}

static int read_register(unw_addr_space_t unused, unw_regnum_t number, unw_word_t *value, int write,
                         void *context)
{
    (void)unused;
    const struct target *target = context;
    const mcontext_t *machine = &target->walk->context->uc_mcontext;
    tell_of_word(target, NULL);
#if defined(__x86_64__)
    static const int places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    if (write || number < 0 || number > UNW_X86_64_RIP)
        return -UNW_EBADREG;
    *value = (unw_word_t)machine->gregs[places[number]];
#else
    if (write || number < 0 || number > UNW_AARCH64_PC)
        return -UNW_EBADREG;
    if (number < UNW_AARCH64_SP)
        *value = machine->regs[number];
    else
        *value = number == UNW_AARCH64_SP ? machine->sp : machine->pc;
#endif
    return *value || !target->walk->pages.copies ? 0 : find_register(target, number, value);
}

static enum status open_library(void)
{
    const struct import imports[] = {
        {SPELL(unw_create_addr_space), &unw.create_addr_space},
        {SPELL(unw_set_caching_policy), &unw.set_caching_policy},
        {SPELL(unw_set_cache_size), &unw.set_cache_size},
        {SPELL(unw_flush_cache), &unw.flush_cache},
        {SPELL(unw_init_remote), &unw.init_remote},
        {SPELL(unw_step), &unw.step},
        {SPELL(unw_get_reg), &unw.get_reg},
        {SPELL(unw_set_reg), &unw.set_reg},
        {SPELL(UNW_OBJ(dwarf_search_unwind_table)), &unw.search_table},
        {0},
    };
    /* libunwind-x86_64.so.8 lies beside libunwind.so.8. */
    static const char local[] = PMPIPROF_LIBUNWIND_FILE;
    const char *suffix = strstr(basename(local), ".so");
    char path[sizeof local + 16];
    snprintf(path, sizeof path, "%.*s-" SPELL(UNW_TARGET) "%s", (int)(suffix - local), local,
             suffix);
    return loader_open(path, imports);
}

static void load(void)
{
    unw_accessors_t accessors = {.find_proc_info = find_function,
                                 .put_unwind_info = release_function,
                                 .get_dyn_info_list_addr = find_generated_code,
                                 .access_mem = read_memory,
                                 .access_reg = read_register};
    if (open_library() == STATUS_OK && !(space = unw.create_addr_space(&accessors, 0)))
        status_no_memory();
    if (!space) {
        snprintf(problem, sizeof problem, "%s", status_message());
        return;
    }
    unw.set_caching_policy(space, UNW_CACHE_GLOBAL);
    unw.set_cache_size(space, CACHED_RULES, 0);
}

/* libunwind opens a pipe for good, which must not take the place of a standard stream that the
 * program has closed. To read or write a placeholder fails as it does with a closed one. */
static void load_past_standard_streams(void)
{
    int held[STDERR_FILENO + 1], count = 0;
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && (held[count] = open("/", O_PATH | O_CLOEXEC)) >= 0)
            count++;
    load();
    while (count)
        close(held[--count]);
}

enum status unwind_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_past_standard_streams);
    return space ? STATUS_OK : status_fail(STATUS_SYSTEM, "%s", problem);
}

static void aim_at(struct target *target, uintptr_t address)
{
    if (target->image && address >= target->image->start && address < target->image->end)
        return;
    bool replaced = false;
    target->image = images_find(&target->walk->pages, address, &replaced);
    if (replaced)
        unw.flush_cache(space, 0, 0);
}

/* As unw_step, from the frame that has this address and stack pointer. */
static int step(unw_cursor_t *cursor, struct target *target, uintptr_t address, uintptr_t stack)
{
    int more = unw.step(cursor);
    if (!HAS_LINK_REGISTER || more <= 0)
        return more;
    bool steps = target->steps;
    target->steps = false;
    unw_word_t found = 0, next_stack = 0;
    unw.get_reg(cursor, UNW_REG_IP, &found);
    unw.get_reg(cursor, UNW_REG_SP, &next_stack);
    uintptr_t next = signed_return_strip(found);
    /* The cursor takes the address, though the write to the stack is refused. */
    if (next != found)
        unw.set_reg(cursor, UNW_REG_IP, next);
    target->steps = steps;
    /* Where rules fail, libunwind tries the link register, which may be what led here. */
    return next == address && next_stack == stack ? -UNW_EBADFRAME : more;
}

void unwind_stack(struct walk *walk)
{
    struct target target = {.walk = walk};
    unw_cursor_t cursor;
    walk->count = 0;
    walk->skipped = walk->ended = false;
    int more = unw.init_remote(&cursor, space, &target) == 0;
    for (unsigned depth = 0; more > 0 && walk->count < MOST_FRAMES; depth++) {
        unw_word_t address = 0, stack = 0;
        unw.get_reg(&cursor, UNW_REG_IP, &address);
        unw.get_reg(&cursor, UNW_REG_SP, &stack);
        address -= depth > 0; /* a return address may be in the next function */
        aim_at(&target, address);
        target.address = address;
        target.stack = stack;
        if ((!target.image && depth > 0) || depth - walk->count > MOST_SKIPPED)
            return;
        if (stack < walk->skip_below && walk->count == 0)
            walk->skipped = true;
        else
            walk->frames[walk->count++] = (struct frame){address, target.image};
        more = step(&cursor, &target, address + (depth > 0), stack);
    }
    walk->ended = more == 0;
}

uintptr_t unwind_function_start(struct walk *walk, struct frame frame)
{
    struct target target = {.walk = walk, .image = frame.image};
    unw_proc_info_t info = {0};
    return find_function(space, frame.address, &info, false, &target) == 0 ? info.start_ip : 0;
}

bool unwind_own_stack(const struct watcher *watcher, uintptr_t *outermost)
{
    ucontext_t context;
    struct walk walk;
    walk.context = &context;
    walk.pages = (struct pages){0};
    struct target target = {.walk = &walk, .watcher = watcher};
    unw_cursor_t cursor;
    if (getcontext(&context) != 0 || unw.init_remote(&cursor, space, &target) != 0)
        return false;
    unw_word_t address = 0, stack = 0;
    int more = 1;
    while (more > 0 && !target.lacks_rules) {
        target.steps = false;
        unw.get_reg(&cursor, UNW_REG_IP, &address);
        unw.get_reg(&cursor, UNW_REG_SP, &stack);
        target.steps = true;
        if (!(target.image = watcher->see_frame(watcher->context, address, stack)))
            return false;
        more = step(&cursor, &target, address, stack);
    }
    if (more != 0 || target.lacks_rules)
        return false;
    unw_proc_info_t info = {0};
    target.steps = false;
    *outermost = search_tables(address - 1, &info, false, &target) == 0 ? info.start_ip : 0;
    return true;
}

void unwind_forget_rules(void)
{
    unw.flush_cache(space, 0, 0);
}

#else

enum status unwind_load(void)
{
    return status_fail(STATUS_SYSTEM,
                       "this pmpiprof was built without libunwind for x86-64 or AArch64");
}

void unwind_stack(struct walk *walk)
{
    walk->count = 0;
    walk->skipped = walk->ended = false;
}

uintptr_t unwind_function_start(struct walk *walk, struct frame frame)
{
    (void)walk, (void)frame;
    return 0;
}

bool unwind_own_stack(const struct watcher *watcher, uintptr_t *outermost)
{
    (void)watcher;
    *outermost = 0;
    return false;
}

void unwind_forget_rules(void)
{
}

#endif
