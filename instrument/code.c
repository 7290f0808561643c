#include "instrument/code.h"

#include <string.h>

static const uint8_t branch_mark[] = {0xf3, 0x0f, 0x1e, 0xfa}; /* endbr64 */

bool code_decode(const struct survey *survey, uint64_t address, struct instruction *instruction)
{
    return instruction_decode(survey_bytes(survey, address), address, instruction);
}

uint64_t code_past_branch_mark(const struct survey *survey, uint64_t address)
{
    uint8_t bytes[sizeof branch_mark];
    struct cursor cursor = survey_bytes(survey, address);
    take_raw(&cursor, bytes, sizeof bytes);
    return address + (memcmp(bytes, branch_mark, sizeof bytes) == 0 ? sizeof bytes : 0);
}

struct import code_import(const struct survey *survey, struct instruction instruction)
{
    if (instruction.is_direct &&
        (!code_decode(survey, code_past_branch_mark(survey, instruction.target), &instruction) ||
         instruction.flow != FLOW_JUMP))
        return (struct import){0};
    return instruction.distance_at ? survey_import(survey, instruction.refers_to)
                                   : (struct import){0};
}
