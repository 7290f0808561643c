#include "instrument/survey.h"

#include "core/array.h"
#include "core/compiler.h"

#include <stdlib.h>
#include <string.h>

bool take_raw(struct cursor *cursor, void *into, size_t size)
{
    if (!cursor_require(cursor, size <= (size_t)(cursor->end - cursor->next))) {
        memset(into, 0, size);
        return false;
    }
    memcpy(into, cursor->next, size);
    cursor->next += size;
    return true;
}

const Elf64_Phdr *survey_segment(const struct survey *survey, uint64_t address)
{
    for (unsigned i = 0; i < survey->segment_count; i++)
        if (address - survey->segments[i].p_vaddr < survey->segments[i].p_filesz)
            return &survey->segments[i];
    return NULL;
}

static size_t offset_in(const Elf64_Phdr *segment, uint64_t address)
{
    return segment->p_offset + (address - segment->p_vaddr);
}

struct cursor survey_bytes(const struct survey *survey, uint64_t address)
{
    const Elf64_Phdr *segment = survey_segment(survey, address);
    if (!segment)
        return cursor_over(NULL, 0);
    return cursor_over(survey->file + offset_in(segment, address),
                       segment->p_filesz - (address - segment->p_vaddr));
}

bool survey_is_code(const struct survey *survey, uint64_t address)
{
    const Elf64_Phdr *segment = survey_segment(survey, address);
    return segment && segment->p_flags & PF_X;
}

/* The value under a tag of the dynamic section, or 0. */
static uint64_t dynamic_value(const struct survey *survey, int64_t tag)
{
    struct cursor cursor = survey_bytes(survey, survey->dynamic);
    Elf64_Dyn entry;
    while (survey->dynamic && take_raw(&cursor, &entry, sizeof entry) && entry.d_tag != DT_NULL)
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    return 0;
}

void survey_mark(const struct survey *survey, uint8_t *bits, uint64_t address)
{
    const Elf64_Phdr *segment = survey_segment(survey, address);
    if (segment)
        bits[offset_in(segment, address) / 8] |= (uint8_t)(1U << offset_in(segment, address) % 8);
}

bool survey_is_marked(const struct survey *survey, const uint8_t *bits, uint64_t address)
{
    const Elf64_Phdr *segment = survey_segment(survey, address);
    return segment && bits[offset_in(segment, address) / 8] >> offset_in(segment, address) % 8 & 1;
}

bool survey_is_target(const struct survey *survey, uint64_t address)
{
    return survey_is_marked(survey, survey->targets, address);
}

static uint64_t offset_at(const uint8_t *bytes)
{
    int32_t offset;
    memcpy(&offset, bytes, sizeof offset);
    return (uint64_t)(int64_t)offset;
}

/* Every byte is taken for the start of an instruction. That misses none, whatever data lies among
 * them, and is far quicker than decoding. `taken` gets the addresses that a lea computes. */
static void mark_branches(struct survey *survey, const Elf64_Phdr *segment, uint8_t *taken)
{
    const uint8_t *code = survey->file + segment->p_offset;
    for (size_t at = 0; at + 5 <= segment->p_filesz; at++) {
        uint8_t last = code[at], before = at > 0 ? code[at - 1] : 0;
        bool is_branch = (last & 0xfe) == 0xe8 || (before == 0x0f && (last & 0xf0) == 0x80);
        bool is_lea = before == 0x8d && (last & 0xc7) == 0x05;
        if (!is_branch && !is_lea)
            continue;
        uint64_t target = segment->p_vaddr + at + 5 + offset_at(code + at + 1);
        survey_mark(survey, survey->targets, target);
        if (is_lea)
            survey_mark(survey, taken, target);
    }
}

/* A file that can lie anywhere has no address among its constants, where short texts look like
 * some.
 */
static bool may_hold_pointers(const struct survey *survey, const Elf64_Phdr *segment)
{
    return survey->is_fixed || segment->p_flags & PF_W ||
           segment == survey_segment(survey, dynamic_value(survey, DT_RELA)) ||
           segment == survey_segment(survey, dynamic_value(survey, DT_SYMTAB));
}

static void mark_pointers(struct survey *survey, const Elf64_Phdr *segment)
{
    uint64_t word;
    for (size_t at = -segment->p_vaddr % sizeof word; at + sizeof word <= segment->p_filesz;
         at += sizeof word) {
        memcpy(&word, survey->file + segment->p_offset + at, sizeof word);
        survey_mark(survey, survey->targets, word);
    }
}

/* In code that can lie anywhere, a jump table has offsets from its own start, which a lea takes. */
static void mark_tables(struct survey *survey, const Elf64_Phdr *segment, const uint8_t *taken)
{
    uint64_t table = 0;
    for (size_t at = -segment->p_vaddr % 4; at + 4 <= segment->p_filesz; at += 4) {
        if (survey_is_marked(survey, taken, segment->p_vaddr + at))
            table = segment->p_vaddr + at;
        uint64_t target = table + offset_at(survey->file + segment->p_offset + at);
        if (table && survey_is_code(survey, target))
            survey_mark(survey, survey->targets, target);
        else
            table = 0;
    }
}

static bool mark_targets(struct survey *survey)
{
    uint8_t *taken = calloc(survey->size / 8 + 1, 1);
    survey->targets = calloc(survey->size / 8 + 1, 1);
    bool has_memory = taken && survey->targets;
    for (unsigned i = 0; has_memory && i < survey->segment_count; i++)
        if (survey->segments[i].p_flags & PF_X)
            mark_branches(survey, &survey->segments[i], taken);
    for (unsigned i = 0; has_memory && i < survey->segment_count; i++) {
        if (may_hold_pointers(survey, &survey->segments[i]))
            mark_pointers(survey, &survey->segments[i]);
        mark_tables(survey, &survey->segments[i], taken);
    }
    free(taken);
    return has_memory;
}

/* Empty if it is longer than any name that matters here. */
static const char *name_at(const struct survey *survey, uint64_t address)
{
    enum { LONGEST = 256 };
    struct cursor cursor = survey_bytes(survey, address);
    size_t room = (size_t)(cursor.end - cursor.next);
    return memchr(cursor.next, 0, room < LONGEST ? room : LONGEST) ? (const char *)cursor.next : "";
}

static enum import_role role_of(const char *name)
{
    static const char *const users[] = {"dlopen",     "dlmopen",        "dlsym",       "dlvsym",
                                        "setjmp",     "_setjmp",        "__sigsetjmp", "vfork",
                                        "getcontext", "dl_iterate_phdr"};
    for (size_t i = 0; i < COUNT_OF(users); i++)
        if (strcmp(name, users[i]) == 0)
            return IMPORT_USES_RETURN_ADDRESS;
    return strcmp(name, "__cyg_profile_func_enter") == 0 ? IMPORT_TIMES_CALLER : IMPORT_PLAIN;
}

static uint64_t definition_of(Elf64_Sym symbol)
{
    bool is_defined = symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
    return is_defined ? symbol.st_value : 0;
}

/* False if memory ran short. */
static bool note_imports(struct survey *survey, int64_t table_tag, int64_t size_tag)
{
    uint64_t symbols = dynamic_value(survey, DT_SYMTAB), names = dynamic_value(survey, DT_STRTAB);
    struct cursor cursor = survey_bytes(survey, dynamic_value(survey, table_tag));
    Elf64_Rela relocation;
    for (uint64_t left = dynamic_value(survey, size_tag) / sizeof relocation;
         left > 0 && take_raw(&cursor, &relocation, sizeof relocation); left--) {
        uint64_t type = ELF64_R_TYPE(relocation.r_info), number = ELF64_R_SYM(relocation.r_info);
        if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT)
            continue;
        Elf64_Sym symbol;
        struct cursor at_symbol = survey_bytes(survey, symbols + number * sizeof symbol);
        take_raw(&at_symbol, &symbol, sizeof symbol);
        struct import *grown = array_reserve(survey->imports, &survey->import_capacity,
                                             survey->import_count + 1, sizeof *grown);
        if (!grown)
            return false;
        survey->imports = grown;
        grown[survey->import_count++] =
            (struct import){relocation.r_offset, definition_of(symbol),
                            role_of(name_at(survey, names + symbol.st_name))};
    }
    return true;
}

static int compare_slots(const void *left, const void *right)
{
    return COMPARE(((const struct import *)left)->slot, ((const struct import *)right)->slot);
}

static bool read_imports(struct survey *survey)
{
    if (!note_imports(survey, DT_JMPREL, DT_PLTRELSZ) || !note_imports(survey, DT_RELA, DT_RELASZ))
        return false;
    if (survey->imports)
        qsort(survey->imports, survey->import_count, sizeof *survey->imports, compare_slots);
    return true;
}

struct import survey_import(const struct survey *survey, uint64_t slot)
{
    if (!survey->imports)
        return (struct import){0};
    const struct import *found = bsearch(&(struct import){.slot = slot}, survey->imports,
                                         survey->import_count, sizeof *found, compare_slots);
    return found ? *found : (struct import){0};
}

static uint32_t word_at(const struct survey *survey, uint64_t address, uint32_t if_none)
{
    uint32_t word;
    struct cursor cursor = survey_bytes(survey, address);
    return take_raw(&cursor, &word, sizeof word) ? word : if_none;
}

/* Only the hash tables tell. In GNU's, the last symbol ends the chain that starts last. */
static uint64_t count_symbols(const struct survey *survey)
{
    uint64_t table = dynamic_value(survey, DT_GNU_HASH);
    if (!table)
        return word_at(survey, dynamic_value(survey, DT_HASH) + 4, 0);
    uint64_t bucket_count = word_at(survey, table, 0), first = word_at(survey, table + 4, 0);
    uint64_t buckets = table + 16 + 8 * (uint64_t)word_at(survey, table + 8, 0), last = 0;
    struct cursor cursor = survey_bytes(survey, buckets);
    uint32_t start;
    for (uint64_t i = 0; i < bucket_count && take_raw(&cursor, &start, sizeof start); i++)
        last = start > last ? start : last;
    while (last >= first && !(word_at(survey, buckets + 4 * (bucket_count + last - first), 1) & 1))
        last++;
    return last + 1;
}

void survey_each_export(const struct survey *survey,
                        void (*visit)(const char *name, uint64_t address, void *context),
                        void *context)
{
    uint64_t symbols = dynamic_value(survey, DT_SYMTAB), names = dynamic_value(survey, DT_STRTAB);
    struct cursor cursor = survey_bytes(survey, symbols);
    Elf64_Sym symbol;
    for (uint64_t left = symbols ? count_symbols(survey) : 0;
         left > 0 && take_raw(&cursor, &symbol, sizeof symbol); left--)
        if (definition_of(symbol))
            visit(name_at(survey, names + symbol.st_name), symbol.st_value, context);
}

static bool add_segment(struct survey *survey, Elf64_Phdr segment)
{
    if (segment.p_type == PT_GNU_EH_FRAME)
        survey->frame_header = segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC)
        survey->dynamic = segment.p_vaddr;
    if (segment.p_type != PT_LOAD || segment.p_filesz == 0)
        return true;
    if (survey->segment_count == MOST_SEGMENTS || segment.p_offset > survey->size ||
        segment.p_filesz > survey->size - segment.p_offset)
        return false;
    survey->segments[survey->segment_count++] = segment;
    return true;
}

/* Returns the problem, or null. */
static const char *read_headers(struct survey *survey)
{
    static const char damaged[] = "its file is damaged or cut short";
    Elf64_Ehdr header;
    struct cursor cursor = cursor_over(survey->file, survey->size);
    if (!take_raw(&cursor, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        (header.e_type != ET_EXEC && header.e_type != ET_DYN))
        return "it is no program or shared library";
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return "it is for another processor than x86-64";
    if (header.e_phoff > survey->size || header.e_phentsize != sizeof(Elf64_Phdr))
        return damaged;
    survey->is_fixed = header.e_type == ET_EXEC;
    survey->entry = header.e_entry;
    cursor.next = survey->file + header.e_phoff;
    for (unsigned i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (!take_raw(&cursor, &segment, sizeof segment) || !add_segment(survey, segment))
            return damaged;
    }
    return NULL;
}

struct survey *survey_read(const void *file, size_t size, const char **problem)
{
    static const char no_memory[] = "memory ran short";
    struct survey *survey = malloc(sizeof *survey);
    if (!survey) {
        *problem = no_memory;
        return NULL;
    }
    *survey = (struct survey){.file = file, .size = size};
    *problem = read_headers(survey);
    if (!*problem && !(read_imports(survey) && mark_targets(survey)))
        *problem = no_memory;
    if (!*problem)
        return survey;
    survey_free(survey);
    return NULL;
}

void survey_free(struct survey *survey)
{
    if (!survey)
        return;
    free(survey->imports);
    free(survey->targets);
    free(survey->under_allocator);
    free(survey);
}
