/* The formats are .eh_frame and .eh_frame_hdr of the Linux Standard Base, and DWARF's call frame
 * instructions. */
#include "instrument/frame_rules.h"

enum { RETURN_COLUMN = 16 };

/* Encodings of pointers. */
enum { NATIVE = 0, UNSIGNED_4 = 3, UNSIGNED_8 = 4, SIGNED_4 = 11, SIGNED_8 = 12, FORM = 15 };
enum { FROM_HERE = 0x10, FROM_HEADER = 0x30 };

enum {
    CFA_NOP,
    CFA_ADVANCE_1 = 2,
    CFA_ADVANCE_2,
    CFA_ADVANCE_4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEFINE,
    CFA_DEFINE_REGISTER,
    CFA_DEFINE_OFFSET,
    CFA_DEFINE_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_SIGNED,
    CFA_DEFINE_SIGNED,
    CFA_DEFINE_OFFSET_SIGNED,
    CFA_VALUE_OFFSET,
    CFA_VALUE_OFFSET_SIGNED,
    CFA_VALUE_EXPRESSION,
    CFA_ARGUMENTS_SIZE = 0x2e,
    /* These have an operand in their low six bits. */
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0
};

static uint64_t take_fixed(struct cursor *cursor, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size && cursor_require(cursor, cursor->next < cursor->end); i++)
        number |= (uint64_t)*cursor->next++ << 8 * i;
    return number;
}

static uint64_t take_offset(struct cursor *cursor)
{
    return (uint64_t)(int64_t)(int32_t)take_fixed(cursor, 4);
}

/* In two's complement. */
static uint64_t take_signed_number(struct cursor *cursor)
{
    const unsigned char *start = cursor->next;
    uint64_t number = take_number(cursor);
    size_t bits = 7 * (size_t)(cursor->next - start);
    bool is_negative = !cursor->failed && bits < 64 && cursor->next[-1] & 0x40;
    return is_negative ? number | UINT64_MAX << bits : number;
}

static uint64_t take_encoded(struct cursor *cursor, unsigned encoding)
{
    unsigned form = encoding & FORM;
    if (form == SIGNED_4)
        return take_offset(cursor);
    cursor_require(cursor,
                   form == NATIVE || form == UNSIGNED_4 || form == UNSIGNED_8 || form == SIGNED_8);
    return take_fixed(cursor, form == UNSIGNED_4 ? 4 : 8);
}

static struct cursor take_part(struct cursor *cursor, uint64_t size)
{
    if (!cursor_require(cursor, size <= (size_t)(cursor->end - cursor->next)))
        return *cursor;
    cursor->next += size;
    return cursor_over(cursor->next - size, size);
}

static void skip_block(struct cursor *cursor)
{
    take_part(cursor, take_number(cursor));
}

static void note_saved(struct frame_rules *rules, uint64_t column, uint64_t factored)
{
    if (column == RETURN_COLUMN)
        rules->rule.is_elsewhere = factored * (uint64_t)rules->data_factor != (uint64_t)-8;
}

/* An instruction about where one register is. */
static void place_register(struct frame_rules *rules, unsigned code)
{
    struct cursor *program = &rules->program;
    uint64_t column = take_number(program);
    if (column == RETURN_COLUMN)
        rules->rule.is_elsewhere = code != CFA_RESTORE_EXTENDED;
    if (code == CFA_OFFSET_EXTENDED)
        note_saved(rules, column, take_number(program));
    else if (code == CFA_OFFSET_SIGNED)
        note_saved(rules, column, take_signed_number(program));
    else if (code == CFA_EXPRESSION || code == CFA_VALUE_EXPRESSION)
        skip_block(program);
    else if (code == CFA_REGISTER || code == CFA_VALUE_OFFSET || code == CFA_VALUE_OFFSET_SIGNED)
        take_number(program);
}

static void follow_plain(struct frame_rules *rules, unsigned code)
{
    struct cursor *program = &rules->program;
    struct frame_rule *rule = &rules->rule;
    if (code == CFA_DEFINE || code == CFA_DEFINE_SIGNED || code == CFA_DEFINE_REGISTER)
        rule->base = take_number(program);
    switch (code) {
    case CFA_NOP:
    case CFA_DEFINE_REGISTER:
        break;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        rules->next_change +=
            take_fixed(program, 1U << (code - CFA_ADVANCE_1)) * rules->code_factor;
        break;
    case CFA_DEFINE:
    case CFA_DEFINE_OFFSET:
        rule->offset = (int64_t)take_number(program);
        break;
    case CFA_DEFINE_SIGNED:
    case CFA_DEFINE_OFFSET_SIGNED:
        rule->offset = (int64_t)(take_signed_number(program) * (uint64_t)rules->data_factor);
        break;
    case CFA_DEFINE_EXPRESSION:
        rule->base = DWARF_COMPUTED;
        skip_block(program);
        break;
    case CFA_REMEMBER_STATE:
        if (cursor_require(program, rules->remembered_count < MOST_REMEMBERED))
            rules->remembered[rules->remembered_count++] = *rule;
        break;
    case CFA_RESTORE_STATE:
        if (cursor_require(program, rules->remembered_count > 0))
            *rule = rules->remembered[--rules->remembered_count];
        break;
    case CFA_ARGUMENTS_SIZE:
        take_number(program);
        break;
    default:
        if (cursor_require(program, code >= CFA_OFFSET_EXTENDED && code <= CFA_VALUE_EXPRESSION))
            place_register(rules, code);
    }
}

struct frame_rule frame_rules_at(struct frame_rules *rules, uint64_t address)
{
    struct cursor *program = &rules->program;
    while (rules->next_change <= address && program->next < program->end) {
        unsigned code = *program->next & 0xc0, operand = *program->next & 0x3f;
        program->next++;
        if (code == CFA_ADVANCE)
            rules->next_change += operand * rules->code_factor;
        else if (code == CFA_OFFSET)
            note_saved(rules, operand, take_number(program));
        else if (code == CFA_RESTORE)
            rules->rule.is_elsewhere &= operand != RETURN_COLUMN;
        else
            follow_plain(rules, operand);
    }
    return rules->rule;
}

static struct cursor record_at(const struct survey *survey, uint64_t address)
{
    struct cursor cursor = survey_bytes(survey, address);
    return take_part(&cursor, take_fixed(&cursor, 4));
}

struct common_entry {
    unsigned encoding; /* of the addresses of code */
    bool has_extras;
};

/* Leaves the entry's instructions in `rules->program`. */
static struct common_entry read_common_entry(struct frame_rules *rules, struct cursor cursor)
{
    struct common_entry common = {NATIVE, false};
    cursor_require(&cursor, take_fixed(&cursor, 4) == 0);
    uint64_t version = take_fixed(&cursor, 1);
    struct cursor letters = cursor;
    while (take_fixed(&cursor, 1))
        continue;
    rules->code_factor = take_number(&cursor);
    rules->data_factor = (int64_t)take_signed_number(&cursor);
    uint64_t column = take_number(&cursor), letter = take_fixed(&letters, 1);
    common.has_extras = letter == 'z';
    cursor_require(&cursor, (version == 1 || version == 3) && column == RETURN_COLUMN &&
                                (common.has_extras || !letter));
    struct cursor extras = take_part(&cursor, common.has_extras ? take_number(&cursor) : 0);
    while (common.has_extras && (letter = take_fixed(&letters, 1))) {
        rules->is_signal_frame |= letter == 'S';
        unsigned encoding = letter == 'S' ? 0 : (unsigned)take_fixed(&extras, 1);
        if (letter == 'R')
            common.encoding = encoding;
        else if (letter == 'P')
            take_encoded(&extras, encoding);
        else
            cursor_require(&extras, letter == 'S' || letter == 'L');
    }
    cursor_require(&cursor, !extras.failed && (common.encoding & ~FORM & ~FROM_HERE) == 0);
    rules->program = cursor;
    return common;
}

static bool read_entry(const struct survey *survey, uint64_t address, struct frame_rules *rules)
{
    struct cursor cursor = record_at(survey, address);
    *rules = (struct frame_rules){.rule = {.base = DWARF_COMPUTED, .is_elsewhere = true}};
    struct common_entry common =
        read_common_entry(rules, record_at(survey, address + 4 - take_fixed(&cursor, 4)));
    frame_rules_at(rules, 0);
    if (rules->program.failed)
        return false;
    rules->start = take_encoded(&cursor, common.encoding);
    rules->start += common.encoding & FROM_HERE ? address + 8 : 0;
    rules->end = rules->start + take_encoded(&cursor, common.encoding);
    if (common.has_extras)
        skip_block(&cursor);
    rules->program = cursor;
    rules->next_change = rules->start;
    frame_rules_at(rules, rules->start);
    return !rules->program.failed;
}

/* Column 0 of the header's table has where code starts, and column 1 where its entry is. */
static uint64_t table_cell(const struct survey *survey, struct cursor table, size_t row, int column)
{
    table.next += 8 * row + 4 * (size_t)column;
    return survey->frame_header + take_offset(&table);
}

bool frame_rules_find(const struct survey *survey, uint64_t address, struct frame_rules *rules)
{
    struct cursor header = survey_bytes(survey, survey->frame_header);
    uint8_t forms[4];
    take_raw(&header, forms, sizeof forms);
    take_encoded(&header, forms[1]);
    size_t low = 0, high = take_fixed(&header, 4);
    struct cursor table = take_part(&header, 8 * high);
    if (table.failed || !high || forms[0] != 1 || forms[2] != UNSIGNED_4 ||
        forms[3] != (FROM_HEADER | SIGNED_4))
        return false;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(table_cell(survey, table, middle, 0) <= address ? &low : &high) = middle;
    }
    return read_entry(survey, table_cell(survey, table, low, 1), rules) &&
           address >= rules->start && address < rules->end;
}
