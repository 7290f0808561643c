#include "instrument/choose/symbol_table.h"

#include "core/array.h"
#include "instrument/choose/debug_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *read_section(struct symbol_table *table, struct binary binary, const char *name)
{
    const Elf64_Shdr *section = binary_section_named(binary, name);
    struct phrase contents = binary_contents(binary, section);
    if (!contents.length)
        return NULL;
    struct phrase names = binary_strings(binary, section->sh_link);
    size_t count = contents.length / sizeof(Elf64_Sym);
    table->symbols = array_create(count, sizeof *table->symbols);
    if (!table->symbols)
        return strerror(ENOMEM);
    for (size_t i = 0; i < count; i++) {
        Elf64_Sym entry;
        memcpy(&entry, contents.start + i * sizeof entry, sizeof entry);
        int type = ELF64_ST_TYPE(entry.st_info);
        if ((type == STT_FUNC || type == STT_GNU_IFUNC) && entry.st_shndx != SHN_UNDEF &&
            entry.st_name && entry.st_name < names.length)
            table->symbols[table->count++] =
                (struct symbol){names.start + entry.st_name, entry.st_value, entry.st_size,
                                ELF64_ST_BIND(entry.st_info) == STB_LOCAL, type == STT_GNU_IFUNC};
    }
    return NULL;
}

const char *symbol_table_read(struct symbol_table *table, const char *path, bool is_program)
{
    *table = (struct symbol_table){.path = path, .is_program = is_program};
    const char *problem = binary_open(path, &table->file);
    if (problem)
        return problem;
    if (binary_section_named(table->file, ".symtab"))
        return read_section(table, table->file, ".symtab");
    table->debug_file = debug_file_open(table->file, path);
    if (table->debug_file.bytes)
        return read_section(table, table->debug_file, ".symtab");
    table->is_stripped = true;
    return read_section(table, table->file, ".dynsym");
}

void symbol_table_free(struct symbol_table *table)
{
    free(table->symbols);
    binary_close(&table->file);
    binary_close(&table->debug_file);
    *table = (struct symbol_table){0};
}

bool symbol_table_debug_mentions(const struct symbol_table *table, const char *word)
{
    struct binary binary = table->debug_file.bytes ? table->debug_file : table->file;
    struct phrase strings = binary_contents(binary, binary_section_named(binary, ".debug_str"));
    size_t size = strlen(word) + 1;
    for (size_t at = 0; at < strings.length; at += size) {
        const char *found = memmem(strings.start + at, strings.length - at, word, size);
        if (!found || found == strings.start || !found[-1])
            return found;
        at = (size_t)(found - strings.start);
    }
    return false;
}
