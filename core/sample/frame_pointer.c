/* The word above rbp is the return address. A frame's variables may hold stale ones, so the search
 * starts above the room that the prologue makes, and checks the call before each address. */
#include "core/sample/frame_pointer.h"

#include "core/sample/images.h"
#include "core/sample/stubs.h"
#include "core/thunks.h"

#include <string.h>

enum { WORD = 8, ALIGNMENT = 16, PROLOGUE_SIZE = 48, FARTHEST = 256 << 10 };

enum caller { NO_CALL, CALLS_ANOTHER, CALLS_INDIRECTLY, CALLS_IT };

static const uint8_t branch_mark[] = {0xf3, 0x0f, 0x1e, 0xfa}; /* endbr64 */

static int32_t number_at(const uint8_t *code)
{
    int32_t number;
    memcpy(&number, code, sizeof number);
    return number;
}

/* What the prologue puts below rbp: its pushes, and its first `sub $N, %rsp`. */
static uintptr_t least_size(struct pages *pages, uintptr_t function)
{
    static const uint8_t set_rbp[] = {0x48, 0x89, 0xe5};
    uint8_t code[PROLOGUE_SIZE];
    const uint8_t *end = code + sizeof code - 7;
    const uint8_t *at = stubs_copy_unpatched(pages, function, code, sizeof code)
                            ? memmem(code, (size_t)(end - code), set_rbp, sizeof set_rbp)
                            : NULL;
    if (!at)
        return 0;
    uintptr_t size = 0;
    for (at += sizeof set_rbp; at < end; at += *at == 0x53 ? 1 : 2, size += WORD)
        if (at[0] != 0x53 && !(at[0] == 0x41 && (at[1] & 0xfc) == 0x54)) /* rbx, or r12 to r15 */
            break;
    for (; at < end && *at != 0xe8 && *at != 0xc3; at++) { /* up to a call or a return */
        if (at[0] == 0x48 && at[1] == 0x83 && at[2] == 0xec && at[3] < 0x80)
            return size + at[3];
        if (at[0] == 0x48 && at[1] == 0x81 && at[2] == 0xec && number_at(at + 3) > 0)
            return size + (uintptr_t)number_at(at + 3);
    }
    return size;
}

/* Where an entry of the procedure linkage table leads; any other address as it is. */
static uintptr_t past_linkage(struct pages *pages, uintptr_t address)
{
    uint8_t code[12];
    if (!memory_copy(pages, address, code, sizeof code))
        return address;
    size_t at = memcmp(code, branch_mark, sizeof branch_mark) == 0 ? sizeof branch_mark : 0;
    at += code[at] == 0xf2; /* bnd */
    if (code[at] == 0xff && code[at + 1] == 0x25)
        memory_copy(pages, address + at + 6 + (uintptr_t)number_at(code + at + 2), &address, WORD);
    return address;
}

/* Whether a `call *operand` ends at `end`. Its ModRM and SIB bytes give its length. */
static bool ends_indirect_call(const uint8_t *end)
{
    for (int length = 2; length <= 7; length++) {
        unsigned mode = end[1 - length] >> 6, base = end[1 - length] & 7;
        bool has_index = mode != 3 && base == 4;
        if (has_index && length > 2)
            base = end[2 - length] & 7;
        int offset = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
        if (end[-length] == 0xff && (end[1 - length] & 0x38) == 0x10 &&
            length == 2 + has_index + offset)
            return true;
    }
    return false;
}

static enum caller caller_at(struct pages *pages, uintptr_t address, uintptr_t function)
{
    uint8_t code[7];
    const uint8_t *end = code + sizeof code;
    if (address >> 47 || !memory_copy(pages, address - sizeof code, code, sizeof code))
        return NO_CALL;
    uintptr_t target = address + (uintptr_t)number_at(end - 4);
    if (end[-5] == 0xe8)
        return target == function || past_linkage(pages, target) == function ? CALLS_IT
                                                                             : CALLS_ANOTHER;
    bool replaced;
    return ends_indirect_call(end) && images_find(pages, address, &replaced) ? CALLS_INDIRECTLY
                                                                             : NO_CALL;
}

uintptr_t frame_pointer_find(struct pages *pages, uintptr_t function, uintptr_t stack)
{
    uintptr_t first = (stack + least_size(pages, function) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    uintptr_t guess = 0, saved[2];
    for (uintptr_t at = first; at < first + FARTHEST && memory_copy(pages, at, saved, sizeof saved);
         at += ALIGNMENT) {
        enum caller caller = caller_at(pages, thunks_resolve(saved[1]), function);
        if (caller == CALLS_IT)
            return at;
        /* Where it is expected, the call may be to a function that jumped to this one. */
        if (!guess && (caller == CALLS_INDIRECTLY || (caller == CALLS_ANOTHER && at == first)))
            guess = at;
    }
    return guess;
}
