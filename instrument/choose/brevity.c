#include "instrument/choose/brevity.h"

#include <Zydis/Zydis.h>

/* Longer code may take a microsecond without any loop. */
enum { MOST_BYTES = 4096 };

enum mark { UNSEEN, ON_THE_WAY, BRIEF };

struct walk {
    ZydisDecoder decoder;
    struct phrase code;
    unsigned char marks[MOST_BYTES]; /* by offset */
};

static struct phrase code_of(struct binary file, const struct symbol *function)
{
    size_t count;
    const Elf64_Phdr *segments = binary_segments(file, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = function->address - segments[i].p_vaddr;
        if (segments[i].p_type == PT_LOAD && offset < segments[i].p_filesz)
            return binary_range(file, segments[i].p_offset + offset, function->size);
    }
    return (struct phrase){0};
}

static bool may_take_long(const ZydisDecodedInstruction *instruction)
{
    ZydisInstructionCategory category = instruction->meta.category;
    return category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_SYSCALL ||
           category == ZYDIS_CATEGORY_STRINGOP;
}

/* Compilers put rare cases last and jump back from them, so only a circle shows a loop. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_BYTES
static bool is_brief_from(struct walk *walk, uint64_t at)
{
    if (at >= walk->code.length)
        return false;
    if (walk->marks[at] != UNSEEN)
        return walk->marks[at] == BRIEF;
    walk->marks[at] = ON_THE_WAY;
    ZydisDecodedInstruction instruction;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&walk->decoder, NULL, walk->code.start + at,
                                                    walk->code.length - at, &instruction)) ||
        may_take_long(&instruction))
        return false;
    uint64_t next = at + instruction.length;
    bool jumps = instruction.meta.category == ZYDIS_CATEGORY_UNCOND_BR;
    if ((jumps || instruction.meta.category == ZYDIS_CATEGORY_COND_BR) &&
        !(instruction.raw.imm[0].is_relative &&
          is_brief_from(walk, next + (uint64_t)instruction.raw.imm[0].value.s)))
        return false;
    if (!jumps && instruction.meta.category != ZYDIS_CATEGORY_RET && !is_brief_from(walk, next))
        return false;
    walk->marks[at] = BRIEF;
    return true;
}

bool brevity_is_certain(struct binary file, const struct symbol *function)
{
    struct walk walk = {.code = code_of(file, function)};
    ZydisDecoderInit(&walk.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return walk.code.length <= MOST_BYTES && is_brief_from(&walk, 0);
}
