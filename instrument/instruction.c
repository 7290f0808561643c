#include "instrument/instruction.h"

#include <Zydis/Decoder.h>

enum { RSP = 4, RBP = 5 }; /* as ModRM and SIB number them */
enum { PLAIN_MEMORY = 0, IN_REGISTER = 3 };

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return FLOW_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
        return FLOW_TRAP;
    default:
        if (decoded->meta.category == ZYDIS_CATEGORY_RET)
            return FLOW_RETURN;
        return decoded->raw.imm[0].is_relative ? FLOW_BRANCH : FLOW_ON;
    }
}

static bool has_plain_operands(const ZydisDecodedInstruction *decoded)
{
    return decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
           decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM;
}

/* The register that the operand is or starts from, as ModRM numbers it; or NO_REGISTER. */
static unsigned operand_register(const ZydisDecodedInstruction *decoded)
{
    if (!has_plain_operands(decoded))
        return NO_REGISTER;
    const ZydisDecodedInstructionRaw *raw = &decoded->raw;
    unsigned number = decoded->attributes & ZYDIS_ATTRIB_HAS_SIB ? raw->sib.base : raw->modrm.rm;
    return raw->modrm.mod == PLAIN_MEMORY && number == RBP ? NO_REGISTER : number + 8U * raw->rex.B;
}

static void find_memory(const ZydisDecodedInstruction *decoded, struct instruction *instruction)
{
    static const uint8_t in_dwarf[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    const ZydisDecodedInstructionRaw *raw = &decoded->raw;
    if (!(decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM) || raw->modrm.mod == IN_REGISTER)
        return;
    if (raw->modrm.mod == PLAIN_MEMORY && raw->modrm.rm == RBP && raw->disp.size == 32) {
        instruction->distance_at = raw->disp.offset;
        instruction->refers_to = instruction->end + (uint64_t)raw->disp.value;
    }
    unsigned base = operand_register(decoded);
    bool has_index =
        decoded->attributes & ZYDIS_ATTRIB_HAS_SIB && (raw->sib.index != RSP || raw->rex.X);
    if (base != NO_REGISTER && !has_index && !instruction->is_lea &&
        decoded->mnemonic != ZYDIS_MNEMONIC_NOP) {
        instruction->base = in_dwarf[base];
        instruction->offset = raw->disp.value;
    }
}

/* A compiler may restore it from a register, after a call with arguments on the stack. */
static bool loads_stack_pointer(const ZydisDecodedInstruction *decoded)
{
    enum { MOVE_FROM_OPERAND = 0x8b };
    if (!has_plain_operands(decoded) || decoded->opcode_map != ZYDIS_OPCODE_MAP_DEFAULT)
        return false;
    bool is_first = decoded->raw.modrm.reg == RSP && !decoded->raw.rex.R;
    bool is_second = decoded->raw.modrm.mod == IN_REGISTER && operand_register(decoded) == RSP;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_XCHG)
        return is_first || is_second;
    return is_first && decoded->opcode == MOVE_FROM_OPERAND &&
           decoded->raw.modrm.mod != IN_REGISTER;
}

static bool is_movable(const ZydisDecodedInstruction *decoded, enum flow flow)
{
    if (decoded->meta.category == ZYDIS_CATEGORY_SYSCALL ||
        decoded->meta.category == ZYDIS_CATEGORY_INTERRUPT || decoded->address_width != 64 ||
        decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return false;
    if (flow == FLOW_BRANCH) /* loop, jrcxz and xbegin have no like of a longer reach */
        return (decoded->opcode & 0xf0) == 0x70 || (decoded->opcode & 0xf0) == 0x80;
    /* A moved call pushes its return address before it reads its operand. */
    return flow != FLOW_TRAP && (flow != FLOW_CALL || operand_register(decoded) != RSP);
}

bool instruction_decode(struct cursor bytes, uint64_t address, struct instruction *instruction)
{
    enum { NEAR_RETURN = 0xc3 };
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes.next,
                                                    (size_t)(bytes.end - bytes.next), &decoded)))
        return false;
    enum flow flow = flow_of(&decoded);
    uint64_t end = address + decoded.length, immediate = decoded.raw.imm[0].value.u;
    bool is_direct = decoded.raw.imm[0].is_relative;
    *instruction = (struct instruction){
        .address = address,
        .end = end,
        .flow = flow,
        .is_direct = is_direct,
        .is_movable = is_movable(&decoded, flow),
        .is_lea = decoded.mnemonic == ZYDIS_MNEMONIC_LEA,
        .pops = decoded.mnemonic == ZYDIS_MNEMONIC_POP,
        .loads_stack_pointer = loads_stack_pointer(&decoded),
        .is_odd_return = flow == FLOW_RETURN && decoded.opcode != NEAR_RETURN,
        .condition = decoded.opcode & 0x0f,
        .target = is_direct ? end + immediate : 0,
        .operand_at = decoded.raw.modrm.offset,
        .constant = !is_direct && decoded.raw.imm[0].size >= 32 ? immediate : 0,
        .base = NO_REGISTER,
    };
    find_memory(&decoded, instruction);
    return true;
}
