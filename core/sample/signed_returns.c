#include "core/sample/signed_returns.h"

#include "core/compiler.h"

enum { NO_OP = 0x00, NEGATE_STATE_WITH_PC = 0x2c, NEGATE_STATE = 0x2d };

/* By DWARF 5, section 7.24, with GNU's two. A digit stands for so many bytes, `n` for a number in
 * LEB128, and `b` for a block after its length. Null for an instruction of unknown length. */
static const char *operands_of(uint8_t opcode)
{
    enum { KIND = 0xc0, OFFSET = 0x80 };
    static const char *const operands[] = {
        [0x00] = "",  [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn", [0x06] = "n",
        [0x07] = "n", [0x08] = "n",  [0x09] = "nn", [0x0a] = "",   [0x0b] = "",   [0x0c] = "nn",
        [0x0d] = "n", [0x0e] = "n",  [0x0f] = "b",  [0x10] = "nb", [0x11] = "nn", [0x12] = "nn",
        [0x13] = "n", [0x14] = "nn", [0x15] = "nn", [0x16] = "nb", [0x2c] = "",   [0x2d] = "",
        [0x2e] = "n", [0x2f] = "nn",
    };
    if (opcode & KIND)
        return (opcode & KIND) == OFFSET ? "n" : "";
    return opcode < COUNT_OF(operands) ? operands[opcode] : NULL;
}

static uint64_t read_number(const uint8_t **at, const uint8_t *end)
{
    uint64_t number = 0;
    for (unsigned shift = 0; *at < end; shift += 7) {
        uint8_t byte = *(*at)++;
        number |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        if (!(byte & 0x80))
            break;
    }
    return number;
}

static const uint8_t *after_instruction(const uint8_t *at, const uint8_t *end)
{
    const char *operand = operands_of(*at++);
    if (!operand)
        return end;
    for (; *operand; operand++) {
        uint64_t length = *operand <= '9' ? (uint64_t)(*operand - '0') : read_number(&at, end);
        if (*operand != 'n')
            at = length < (uint64_t)(end - at) ? at + length : end;
    }
    return at;
}

void signed_returns_hide(struct frame_program *program, uintptr_t address, uint8_t *copy,
                         size_t size)
{
    if (address + size <= (uintptr_t)program->start || address >= (uintptr_t)program->end)
        return;
    const uint8_t *at = (uintptr_t)program->next <= address ? program->next : program->start;
    for (; at < program->end && (uintptr_t)at < address + size;
         at = after_instruction(at, program->end)) {
        if ((uintptr_t)at <= address)
            program->next = at;
        if ((uintptr_t)at >= address && (*at == NEGATE_STATE || *at == NEGATE_STATE_WITH_PC))
            copy[(uintptr_t)at - address] = NO_OP;
    }
}
