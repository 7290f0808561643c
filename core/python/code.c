#include "core/python/code.h"

#include "core/hash.h"
#include "core/utf8.h"

#include <string.h>

enum { PIECE = 256, LONGEST = 1 << 24 };

/* The contents of a string or of bytes. */
struct span {
    uintptr_t start;
    size_t size;
    unsigned width; /* of a character */
};

static size_t length_of(struct python_memory *memory, uintptr_t object)
{
    size_t length = python_word(memory, object + PYTHON_LENGTH);
    memory->failed |= length > LONGEST;
    return memory->failed ? 0 : length;
}

/* Empty for an instance of a subclass, which keeps its characters elsewhere. */
static struct span text_at(struct python_memory *memory, uintptr_t address)
{
    uintptr_t text = python_word(memory, address);
    if (python_word(memory, text + PYTHON_TYPE) != python->text_type)
        return (struct span){.width = 1};
    unsigned state = python_byte(memory, text + PYTHON_TEXT_STATE);
    unsigned width = state >> PYTHON_WIDTH_SHIFT & 7;
    if (!(state & PYTHON_COMPACT) || (width != 1 && width != 2 && width != 4))
        return (struct span){.width = 1};
    const struct python_layout *layout = python->layout;
    text += state & PYTHON_ASCII ? layout->ascii_characters : layout->wide_characters;
    return (struct span){text, length_of(memory, python_word(memory, address)) * width, width};
}

static struct span lines_of(struct python_memory *memory, uintptr_t code)
{
    uintptr_t bytes = python_object(memory, code + python->layout->code_lines, python->bytes_type);
    return (struct span){bytes + PYTHON_BYTES, length_of(memory, bytes), 1};
}

/* This runs at every MPI call. No word's hash waits for that of another, as in hash_bytes(). */
static uint64_t hash_piece(const unsigned char *bytes, size_t size)
{
    uint64_t sum = 0, salt = 0, word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        sum += hash_add(salt += HASH_MULTIPLIER, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *bytes++;
    return hash_add(sum, word);
}

static uint64_t hash_span(struct python_memory *memory, uint64_t hash, struct span span)
{
    unsigned char spare[PIECE];
    for (size_t done = 0; done < span.size && !memory->failed; done += PIECE) {
        size_t size = span.size - done < PIECE ? span.size - done : PIECE;
        hash =
            hash_add(hash, hash_piece(python_read(memory, span.start + done, size, spare), size));
    }
    return hash_add(hash, span.size);
}

uint64_t python_code_hash(struct python_memory *memory, uintptr_t code)
{
    const struct python_layout *layout = python->layout;
    uint64_t hash = hash_add(0, (uint32_t)python_int(memory, code + layout->code_first_line));
    hash = hash_span(memory, hash, text_at(memory, code + layout->code_file));
    hash = hash_span(memory, hash, text_at(memory, code + layout->code_name));
    return hash_span(memory, hash, lines_of(memory, code));
}

/* Reads a table of lines from its start. */
struct table {
    struct python_memory *memory;
    uintptr_t next, end;
};

static bool has_more(const struct table *table)
{
    return table->next < table->end && !table->memory->failed;
}

static unsigned take_byte(struct table *table)
{
    return has_more(table) ? python_byte(table->memory, table->next++) : 0;
}

static int take_signed_byte(struct table *table)
{
    return (int)(take_byte(table) ^ 0x80) - 0x80;
}

/* In 3.9, a pair of bytes says how far the next line starts, and by how much its number differs. */
static int64_t lines_by_starts(struct table *table, int64_t offset)
{
    int64_t lines = 0;
    for (int64_t start = 0; has_more(table) && (start += take_byte(table)) <= offset;)
        lines += take_signed_byte(table);
    return lines;
}

/* In 3.10, the pair has the length of a run of instructions, and the step to its line. */
static int64_t lines_by_runs(struct table *table, int64_t offset)
{
    enum { NO_LINE = -128 };
    int64_t lines = 0;
    for (int64_t end = 0; has_more(table) && end <= offset;) {
        end += take_byte(table);
        int step = take_signed_byte(table);
        lines += step == NO_LINE ? 0 : step;
    }
    return lines;
}

/* Six bits in each byte, the lowest first. The very lowest is the sign. */
static int64_t take_step(struct table *table)
{
    enum { BITS = 6, MORE = 1 << BITS };
    int64_t number = 0;
    for (unsigned shift = 0, byte = MORE; byte & MORE && shift < 32; shift += BITS) {
        byte = take_byte(table);
        number |= (int64_t)(byte % MORE) << shift;
    }
    return number & 1 ? -(number >> 1) : number >> 1;
}

/* From 3.11, only an entry's first byte has its top bit set. It holds a form and a length. */
static int64_t lines_by_entries(struct table *table, int64_t offset)
{
    enum { SAME_LINE = 10, WITHOUT_COLUMNS = 13, NO_LINE = 15, FIRST_BYTE = 0x80 };
    int64_t lines = 0;
    for (int64_t end = 0; has_more(table) && end <= offset;) {
        unsigned byte = take_byte(table), form = byte >> 3 & 15;
        if (!(byte & FIRST_BYTE))
            continue;
        end += 2 * (int64_t)(byte % 8 + 1);
        if (form > SAME_LINE && form != NO_LINE)
            lines += form < WITHOUT_COLUMNS ? form - SAME_LINE : take_step(table);
    }
    return lines;
}

uint32_t python_code_line(struct python_memory *memory, uintptr_t code, int32_t offset)
{
    struct span span = lines_of(memory, code);
    struct table table = {memory, span.start, span.start + span.size};
    unsigned minor = python->layout->minor;
    int64_t line = python_int(memory, code + python->layout->code_first_line);
    line += minor == 9    ? lines_by_starts(&table, offset)
            : minor == 10 ? lines_by_runs(&table, offset)
                          : lines_by_entries(&table, offset);
    return line > 0 ? (uint32_t)line : 1; /* a module's first instruction is on line 0 */
}

static uint32_t character_at(struct python_memory *memory, uintptr_t address, unsigned width)
{
    uint32_t spare;
    const void *bytes = python_read(memory, address, width, &spare);
    if (width == 4)
        return *(const uint32_t *)bytes;
    return width == 2 ? *(const uint16_t *)bytes : *(const uint8_t *)bytes;
}

/* Python keeps a byte of a file's name that is not UTF-8 as an escape. */
static char *put_character(char *next, uint32_t character)
{
    enum { FIRST_ESCAPE = 0xdc80, LAST_ESCAPE = 0xdcff };
    if (character < FIRST_ESCAPE || character > LAST_ESCAPE)
        return utf8_put(next, character);
    *next = (char)character;
    return next + 1;
}

static void copy_text(struct python_memory *memory, struct span span, char *text, size_t size)
{
    enum { WIDEST = 4 };
    char *next = text;
    for (size_t i = 0; i < span.size && next + WIDEST < text + size; i += span.width)
        next = put_character(next, character_at(memory, span.start + i, span.width));
    *next = 0;
}

void python_code_file(struct python_memory *memory, uintptr_t code, char *text, size_t size)
{
    copy_text(memory, text_at(memory, code + python->layout->code_file), text, size);
}

void python_code_name(struct python_memory *memory, uintptr_t code, char *text, size_t size)
{
    copy_text(memory, text_at(memory, code + python->layout->code_name), text, size);
}
