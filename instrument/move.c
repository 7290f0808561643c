#include "instrument/instruction.h"
#include "instrument/plan.h"

#include <string.h>

enum { JUMP = 0xe9, LONG_BRANCH = 0x80, DISTANCE_SIZE = 4 };

struct writer {
    uint8_t *code;
    size_t size;
    uint64_t address; /* at which `code` will run */
    bool is_out_of_reach;
};

static void put(struct writer *writer, const void *bytes, size_t size)
{
    memcpy(writer->code + writer->size, bytes, size);
    writer->size += size;
}

/* Fills in, at `place`, the distance from the end of the code so far. */
static void aim(struct writer *writer, size_t place, uint64_t target)
{
    int64_t distance = (int64_t)(target - (writer->address + writer->size));
    writer->is_out_of_reach |= distance != (int32_t)distance;
    memcpy(writer->code + place, &(int32_t){(int32_t)distance}, DISTANCE_SIZE);
}

static void put_aimed(struct writer *writer, const uint8_t *opcode, size_t size, uint64_t target)
{
    put(writer, opcode, size);
    writer->size += DISTANCE_SIZE;
    aim(writer, writer->size - DISTANCE_SIZE, target);
}

static void put_jump(struct writer *writer, uint64_t target)
{
    put_aimed(writer, (uint8_t[]){JUMP}, 1, target);
}

static void put_copy(struct writer *writer, const struct instruction *instruction,
                     const uint8_t *bytes)
{
    size_t start = writer->size;
    put(writer, bytes, instruction->end - instruction->address);
    if (instruction->distance_at)
        aim(writer, start + instruction->distance_at, instruction->refers_to);
}

/* The callee must return into the function, where the unwind tables and landing pads apply. So the
 * call becomes a push of the old return address, and a jump. */
static void put_call(struct writer *writer, const struct instruction *call, const uint8_t *bytes)
{
    enum { CALL_TO_JUMP = 0x30 }; /* in the ModRM byte, /2 becomes /4 */
    static const uint8_t push[] = {0xff, 0x35};
    size_t jump_size = call->is_direct ? PLAN_JUMP_SIZE : call->end - call->address;
    size_t jump_at = writer->size + sizeof push + DISTANCE_SIZE;
    put_aimed(writer, push, sizeof push, writer->address + jump_at + jump_size);
    if (call->is_direct) {
        put_jump(writer, call->target);
    } else {
        put_copy(writer, call, bytes);
        writer->code[jump_at + call->operand_at] ^= CALL_TO_JUMP;
    }
    put(writer, &call->end, sizeof call->end);
}

// NOLINTBEGIN(readability-non-const-parameter): `writer` writes to it
size_t plan_move(const struct plan *plan, uint64_t from, uint64_t to, uint8_t code[PLAN_MOST_MOVED])
// NOLINTEND(readability-non-const-parameter)
{
    struct writer writer = {.code = code, .address = to};
    struct instruction instruction = {.end = from};
    while (instruction.end < from + plan->size) {
        size_t done = instruction.end - from;
        const uint8_t *bytes = plan->bytes + done;
        if (!instruction_decode(cursor_over(bytes, plan->size - done), from + done, &instruction))
            return 0;
        if (instruction.flow == FLOW_CALL)
            put_call(&writer, &instruction, bytes);
        else if (instruction.flow == FLOW_BRANCH)
            put_aimed(&writer, (uint8_t[]){0x0f, LONG_BRANCH | instruction.condition}, 2,
                      instruction.target);
        else if (instruction.is_direct)
            put_jump(&writer, instruction.target);
        else
            put_copy(&writer, &instruction, bytes);
    }
    if (instruction.flow <= FLOW_BRANCH)
        put_jump(&writer, instruction.end);
    return writer.is_out_of_reach ? 0 : writer.size;
}
