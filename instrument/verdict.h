/* Why a function is left alone. */
#pragma once

/* Each reason follows "NAME is left alone, because". Only a run gives those from VERDICT_CHANGED
 * on. */
#define VERDICTS(X)                                                                              \
    X(SAFE, "")                                                                                  \
    X(TOO_SHORT, "it is shorter than the 5 bytes of a jump")                                     \
    X(NOT_CODE, "its symbol does not point at code")                                             \
    X(NO_UNWIND_ENTRY, "it has no unwind entry to show how it uses the stack")                   \
    X(NOT_CALLED, "it is a part of another function, or an entry point that nothing calls")      \
    X(UNDECODABLE, "it holds data or unknown instructions")                                      \
    X(ENTERED_MIDWAY, "code may jump into its first 5 bytes")                                    \
    X(LOOPS_TO_START, "it loops back to its first instruction, which would count as a call")     \
    X(UNMOVABLE, "an instruction in its first 5 bytes cannot be moved")                          \
    X(USES_RETURN_ADDRESS, "it uses its return address, or jumps to a function that does")       \
    X(SWITCHES_STACKS, "it switches stacks, or does not return as functions do")                 \
    X(OWN_CODE, "the profiler itself depends on it")                                             \
    X(UNDER_ALLOCATOR, "it may run while malloc holds a lock, and the profiler may allocate")    \
    X(TIMED_ALREADY, "it was built with -finstrument-functions, and so is timed already")        \
    X(CHANGED, "its code in memory differs from its file, as under a debugger's breakpoint")     \
    X(RUNNING, "other threads were running or might wake, and it cannot be patched in one step") \
    X(SHADOW_STACK, "the process runs with a shadow stack")                                      \
    X(NO_ROOM, "there is no free memory within 2 GiB of it")                                     \
    X(FORBIDDEN, "the system does not let the process change its code")

enum verdict {
#define X(name, reason) VERDICT_##name,
    VERDICTS(X)
#undef X
        VERDICT_COUNT
};

static inline const char *verdict_reason(enum verdict verdict)
{
    static const char *const reasons[] = {
#define X(name, reason) reason,
        VERDICTS(X)
#undef X
    };
    return reasons[verdict];
}
