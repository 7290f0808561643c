#include "core/sample/system_call.h"

#include "core/compiler.h"
#include "core/thread_id.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What a call's first arguments are. */
enum subject { NOTHING, DESCRIPTOR, PATH, PATH_IN_FOLDER };

#define CALL(name, subject, cause)                \
    {                                             \
#name, SYS_##name, subject, BLOCK_##cause \
    }

/* A descriptor's type decides the cause where this has OTHER. */
static const struct known_call {
    char name[20];
    uint16_t number;
    uint8_t subject, cause;
} known_calls[] = {
#if defined(__x86_64__) || defined(__aarch64__)
    CALL(read, DESCRIPTOR, OTHER),
    CALL(write, DESCRIPTOR, OTHER),
    CALL(pread64, DESCRIPTOR, OTHER),
    CALL(pwrite64, DESCRIPTOR, OTHER),
    CALL(readv, DESCRIPTOR, OTHER),
    CALL(writev, DESCRIPTOR, OTHER),
    CALL(preadv, DESCRIPTOR, OTHER),
    CALL(pwritev, DESCRIPTOR, OTHER),
    CALL(preadv2, DESCRIPTOR, OTHER),
    CALL(pwritev2, DESCRIPTOR, OTHER),
    CALL(sendfile, DESCRIPTOR, OTHER),
    CALL(ioctl, DESCRIPTOR, OTHER),
    CALL(copy_file_range, DESCRIPTOR, FILE),
    CALL(lseek, DESCRIPTOR, FILE),
    CALL(fsync, DESCRIPTOR, FILE),
    CALL(fdatasync, DESCRIPTOR, FILE),
    CALL(sync_file_range, DESCRIPTOR, FILE),
    CALL(syncfs, DESCRIPTOR, FILE),
    CALL(ftruncate, DESCRIPTOR, FILE),
    CALL(fallocate, DESCRIPTOR, FILE),
    CALL(fstat, DESCRIPTOR, FILE),
    CALL(getdents64, DESCRIPTOR, FILE),
    CALL(flock, DESCRIPTOR, FILE_LOCK),
    CALL(fcntl, DESCRIPTOR, FILE_LOCK),
    CALL(close, NOTHING, FILE), /* its descriptor is gone before it blocks */
    CALL(sync, NOTHING, FILE),
    CALL(msync, NOTHING, FILE),
    CALL(io_submit, NOTHING, FILE),
    CALL(io_getevents, NOTHING, FILE),
    CALL(openat, PATH_IN_FOLDER, FILE),
    CALL(newfstatat, PATH_IN_FOLDER, FILE),
    CALL(statx, PATH_IN_FOLDER, FILE),
    CALL(faccessat, PATH_IN_FOLDER, FILE),
    CALL(mkdirat, PATH_IN_FOLDER, FILE),
    CALL(unlinkat, PATH_IN_FOLDER, FILE),
    CALL(renameat, PATH_IN_FOLDER, FILE),
    CALL(renameat2, PATH_IN_FOLDER, FILE),
    CALL(truncate, PATH, FILE),
    CALL(statfs, PATH, FILE),
    CALL(nanosleep, NOTHING, SLEEP),
    CALL(clock_nanosleep, NOTHING, SLEEP),
    CALL(rt_sigsuspend, NOTHING, OTHER),
    CALL(rt_sigtimedwait, NOTHING, OTHER),
    CALL(restart_syscall, NOTHING, OTHER),
    CALL(mmap, NOTHING, OTHER),
    CALL(munmap, NOTHING, OTHER),
    CALL(futex, NOTHING, LOCK),
    CALL(semop, NOTHING, LOCK),
    CALL(semtimedop, NOTHING, LOCK),
    CALL(wait4, NOTHING, CHILD),
    CALL(waitid, NOTHING, CHILD),
    CALL(clone, NOTHING, CHILD),
    CALL(ppoll, NOTHING, POLL),
    CALL(pselect6, NOTHING, POLL),
    CALL(epoll_pwait, NOTHING, POLL),
    CALL(accept, NOTHING, SOCKET),
    CALL(accept4, NOTHING, SOCKET),
    CALL(connect, NOTHING, SOCKET),
    CALL(recvfrom, NOTHING, SOCKET),
    CALL(recvmsg, NOTHING, SOCKET),
    CALL(sendto, NOTHING, SOCKET),
    CALL(sendmsg, NOTHING, SOCKET),
#endif
#if defined(__x86_64__)
    CALL(open, PATH, FILE),
    CALL(creat, PATH, FILE),
    CALL(stat, PATH, FILE),
    CALL(lstat, PATH, FILE),
    CALL(access, PATH, FILE),
    CALL(mkdir, PATH, FILE),
    CALL(rmdir, PATH, FILE),
    CALL(unlink, PATH, FILE),
    CALL(rename, PATH, FILE),
    CALL(pause, NOTHING, OTHER),
    CALL(vfork, NOTHING, CHILD),
    CALL(poll, NOTHING, POLL),
    CALL(select, NOTHING, POLL),
    CALL(epoll_wait, NOTHING, POLL),
#endif
    {"(page fault)", (uint16_t)NO_SYSTEM_CALL, NOTHING, BLOCK_PAGE},
};

static const struct known_call *find_known(long number)
{
    for (size_t i = 0; i < COUNT_OF(known_calls); i++)
        if ((int16_t)known_calls[i].number == number)
            return &known_calls[i];
    return NULL;
}

/* Only the type is asked for, from what the kernel has at hand, so no file server is. */
static enum block_cause cause_by_type(const char *link)
{
    enum { CONSOLES = 4, OWN_TERMINAL = 5, FIRST_PSEUDO_TERMINAL = 136, PSEUDO_TERMINALS = 8 };
    struct statx status;
    if (syscall(SYS_statx, AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_TYPE, &status) != 0)
        return BLOCK_OTHER;
    uint32_t driver = status.stx_rdev_major;
    switch (status.stx_mode & S_IFMT) {
    case S_IFREG:
    case S_IFDIR:
    case S_IFBLK:
        return BLOCK_FILE;
    case S_IFIFO:
        return BLOCK_PIPE;
    case S_IFSOCK:
        return BLOCK_SOCKET;
    case S_IFCHR:
        return driver == CONSOLES || driver == OWN_TERMINAL ||
                       driver - FIRST_PSEUDO_TERMINAL < PSEUDO_TERMINALS
                   ? BLOCK_TERMINAL
                   : BLOCK_DEVICE;
    default:
        return BLOCK_OTHER;
    }
}

/* Where a descriptor leads; empty unless that is a path. Gives the type too, if that is wanted. */
static void follow(pid_t thread, int descriptor, char file[PATH_MAX], enum block_cause *type)
{
    char link[THREAD_PATH_SIZE];
    char *end = kernel_thread_path(link, thread, descriptor == AT_FDCWD ? "cwd" : "fd/");
    if (descriptor != AT_FDCWD)
        kernel_put_number(end, (unsigned)descriptor);
    long length = syscall(SYS_readlinkat, AT_FDCWD, link, file, PATH_MAX - 1);
    file[length > 0 && *file == '/' ? length : 0] = '\0';
    if (type)
        *type = cause_by_type(link);
    /* Such as an eventfd, which newer kernels give the type of a file. */
    if (type && *type == BLOCK_FILE && !*file)
        *type = BLOCK_OTHER;
}

static void name_descriptor(struct system_call *call, pid_t thread, int descriptor)
{
    static const char *const streams[] = {"(standard input)", "(standard output)",
                                          "(standard error)"};
    follow(thread, descriptor, call->file, call->cause == BLOCK_OTHER ? &call->cause : NULL);
    if ((unsigned)descriptor < COUNT_OF(streams) && (!*call->file || call->cause == BLOCK_TERMINAL))
        stpcpy(call->file, streams[descriptor]);
}

/* An empty path stands for the descriptor itself. */
static void name_path(struct system_call *call, pid_t thread, int folder, uintptr_t path,
                      struct pages *pages)
{
    char start[2] = {0};
    if (!memory_copy(pages, path, start, 1))
        return;
    if (*start == '.' && memory_copy(pages, path, start, 2) && start[1] == '/')
        path += 2;
    if (*start != '/')
        follow(thread, folder, call->file, NULL);
    size_t length = strlen(call->file);
    if (*start && length > 1 && length < PATH_MAX - 1)
        call->file[length++] = '/';
    while (length < PATH_MAX - 1 && memory_copy(pages, path++, &call->file[length], 1) &&
           call->file[length])
        length++;
    call->file[length] = '\0';
}

static void describe(struct system_call *call, const struct known_call *known, pid_t thread,
                     const uint64_t *arguments, struct pages *pages)
{
    stpcpy(call->name, known->name);
    call->cause = known->cause;
    *call->file = '\0';
    if (known->subject == DESCRIPTOR)
        name_descriptor(call, thread, (int)arguments[0]);
    else if (known->subject == PATH)
        name_path(call, thread, AT_FDCWD, arguments[0], pages);
    else if (known->subject == PATH_IN_FOLDER)
        name_path(call, thread, (int)arguments[0], arguments[1], pages);
}

/* With no descriptors, these only wait for their timeout. */
static bool only_sleeps(const char *name, const uint64_t *arguments)
{
    if (strstr(name, "select"))
        return (int)arguments[0] == 0;
    return !strstr(name, "epoll") && arguments[1] == 0;
}

void system_call_describe(struct system_call *call, pid_t thread, const struct kernel_call *made,
                          struct pages *pages)
{
    const struct known_call *known = find_known(made->number);
    if (!known) {
        kernel_put_number(stpcpy(call->name, "system call "), (unsigned)made->number);
        call->cause = BLOCK_OTHER;
        *call->file = '\0';
        return;
    }
    describe(call, known, thread, made->arguments, pages);
    if (call->cause == BLOCK_POLL && only_sleeps(call->name, made->arguments))
        call->cause = BLOCK_SLEEP;
    /* To ask for the path's type could block, behind this very call. */
    if (known->subject >= PATH && kernel_thread_opens_pipe(thread))
        call->cause = BLOCK_PIPE;
}

#if defined(__x86_64__)

/* The call's result has replaced its number, so that is taken from the instruction that set it. */
static const struct known_call *call_before(const uint8_t *system_call, size_t reach)
{
    enum { MOVE_TO_EAX = 0xb8, MOVE_SIZE = 5 };
    static const uint8_t clear_eax[] = {0x31, 0xc0};
    if (memcmp(system_call - sizeof clear_eax, clear_eax, sizeof clear_eax) == 0)
        return find_known(0);
    for (const uint8_t *at = system_call - MOVE_SIZE; at >= system_call - reach; at--)
        if (at[0] == MOVE_TO_EAX && at[2] <= 1 && !at[3] && !at[4])
            return find_known(at[1] | at[2] << 8);
    return NULL;
}

bool system_call_just_made(struct system_call *call, const ucontext_t *context, struct pages *pages)
{
    enum { REACH = 16 };
    static const uint8_t instruction[] = {0x0f, 0x05};
    const greg_t *registers = context->uc_mcontext.gregs;
    uint8_t code[REACH + sizeof instruction];
    /* That instruction leaves the address after it in rcx. */
    if (registers[REG_RCX] != registers[REG_RIP] ||
        !memory_copy(pages, (uintptr_t)registers[REG_RIP] - sizeof code, code, sizeof code) ||
        memcmp(code + REACH, instruction, sizeof instruction) != 0)
        return false;
    const struct known_call *known = call_before(code + REACH, REACH);
    if (!known)
        return false;
    const uint64_t arguments[] = {(uint64_t)registers[REG_RDI], (uint64_t)registers[REG_RSI]};
    describe(call, known, thread_id(), arguments, pages);
    return call->cause == BLOCK_FILE || (*call->file == '(');
}

#else

bool system_call_just_made(struct system_call *call, const ucontext_t *context, struct pages *pages)
{
    (void)call, (void)context, (void)pages;
    return false;
}

#endif
