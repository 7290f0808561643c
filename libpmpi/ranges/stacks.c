#include "libpmpi/ranges/stacks.h"

#include "core/array.h"
#include "core/event/ranges.h"
#include "core/marks/marks.h"
#include "core/record/recorder.h"
#include "core/thread_exit.h"
#include "libpmpi/forward/forward.h"
#include "libpmpi/ranges/attach.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEPT = 2 * DEPTH_LIMIT };

/* Ranges past its capacity are only counted. */
struct stack {
    visit_token *tokens;
    size_t depth, capacity;
};

struct stacks {
    struct stack *each;
    size_t count;
};

static THREAD_LOCAL struct stacks own;

static enum range_source source_of(uint32_t stack)
{
    return stack == STACK_OF_ROCTX ? RANGE_OF_ROCTX : RANGE_OF_NVTX;
}

/* What a tool marks while we pass a region on to it is an echo. */
static bool is_recorded(const char *name)
{
    return name && !forward_is_in_tool && ranges_are_welcome() && ranges_are_wanted();
}

static void free_stacks(void *unused)
{
    (void)unused;
    struct stacks old = own;
    own = (struct stacks){0};
    for (size_t i = 0; i < old.count; i++)
        free(old.each[i].tokens);
    free(old.each);
}

static bool add_stack(uint32_t number)
{
    static struct thread_exit hook = {.call = free_stacks};
    size_t count = own.count;
    struct stack *each = array_reserve(own.each, &own.count, number + 1UL, sizeof *each);
    if (!each)
        return false;
    memset(each + count, 0, (own.count - count) * sizeof *each);
    own.each = each;
    thread_exit_arrange(&hook, &own);
    return true;
}

static void grow(struct stack *stack)
{
    visit_token *tokens =
        array_reserve(stack->tokens, &stack->capacity, stack->depth + 1, sizeof *tokens);
    stack->tokens = tokens ? tokens : stack->tokens;
}

/* Returns whether the stack exists. The program's allocator may push ranges itself. */
static NEVER_INLINE bool make_room(uint32_t number)
{
    static THREAD_LOCAL bool is_allocating;
    if (is_allocating)
        return number < own.count;
    int saved_errno = errno;
    is_allocating = true;
    struct stack *stack = number < own.count || add_stack(number) ? &own.each[number] : NULL;
    if (stack && stack->depth == stack->capacity && stack->depth < MOST_KEPT)
        grow(stack);
    is_allocating = false;
    errno = saved_errno;
    return stack;
}

int stacks_push(uint32_t number, const char *name)
{
    if (forward_is_in_tool)
        return 0;
    bool has_room = number < own.count && own.each[number].depth < own.each[number].capacity;
    if (!has_room && !make_room(number))
        return -1;
    size_t level = own.each[number].depth++;
    if (level < own.each[number].capacity) {
        visit_token token = is_recorded(name) ? range_begin(name, source_of(number)) : 0;
        own.each[number].tokens[level] = token;
    }
    return (int)level;
}

int stacks_pop(uint32_t number)
{
    if (forward_is_in_tool)
        return 0;
    if (number >= own.count || own.each[number].depth == 0) {
        if (is_recorded("") && recorder_started())
            recorder_warn("%s popped a range that was not pushed on that thread; it was ignored",
                          number == STACK_OF_ROCTX ? "ROCTX" : "NVTX");
        return -1;
    }
    struct stack *stack = &own.each[number];
    size_t level = --stack->depth;
    if (level < stack->capacity)
        range_end(stack->tokens[level], source_of(number));
    return (int)level;
}

void stacks_mark(uint32_t stack, const char *name)
{
    if (is_recorded(name))
        range_end(range_begin(name, source_of(stack)), source_of(stack));
}

uint64_t stacks_start(uint32_t stack, const char *name)
{
    uint64_t id = 0;
    if (is_recorded(name))
        interval_begin_from(name, source_of(stack), &id);
    return id;
}
