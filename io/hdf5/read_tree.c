/* Reads modules, sites and nodes. Each keeps the index that it has in the file. */
#include "io/hdf5/reader.h"
#include "io/text/headings.h"

#include <string.h>

/* An entry that was there already gets an earlier index. */
static bool require_new(struct input *input, uint32_t added, const struct table_schema *table,
                        uint64_t entry)
{
    return require_memory(input, added != NONE) &&
           input_require(input, added == entry, table->name, entry);
}

static void read_modules(struct input *input, struct profile *profile)
{
    struct input_table *table =
        input_table_open(input, &module_table, module_table.name, ANY_LENGTH);
    struct module_record record;
    for (uint64_t i = 0; input_table_entry(table, i, &record); i++) {
        uint32_t added = profile_add_module(profile, record.module.path, record.module.build_id);
        if (!require_new(input, added, &module_table, i))
            return;
        uint32_t kind = word_number(module_kind_words, record.kind);
        profile->modules[i].rank = profile->first_rank;
        profile->modules[i].kind = kind == NONE ? MODULE_LIBRARY : kind;
    }
}

static void read_inlined(struct input *input, struct profile *profile)
{
    if (!input_has(input, site_table.name, "inlined_count"))
        return;
    struct input_table *table =
        input_table_open(input, &inlined_table, inlined_table.name, ANY_LENGTH);
    struct inlined inlined;
    for (uint64_t i = 0; input_table_entry(table, i, &inlined); i++)
        require_memory(input, profile_add_inlined(profile, inlined));
}

static void read_sites(struct input *input, struct profile *profile)
{
    struct input_table *table = input_table_open(input, &site_table, site_table.name, ANY_LENGTH);
    struct site_record record = {0};
    for (uint64_t i = 0; input_table_entry(table, i, &record); i++) {
        struct site site = record.site;
        bool valid = is_index_or_none(site.module, profile->module_count) &&
                     is_index_or_none(site.caller, i) &&
                     (uint64_t)site.first_inlined + site.inlined_count <= profile->inlined_count;
        if (!input_require(input, valid, site_table.name, i))
            return;
        site.function = profile_keep_text(profile, site.function);
        site.file = profile_keep_text(profile, site.file);
        if (require_memory(input, site.function && site.file) &&
            require_new(input, profile_add_site(profile, &site), &site_table, i))
            profile->sites[i] = site;
    }
}

static bool is_valid_node(const struct profile *profile, const struct node *node)
{
    if (!is_index_or_none(node->site, profile->site_count) ||
        node->ranks_present > profile->rank_count)
        return false;
    return is_index_or_none(node->parent, profile->node_count) &&
           profile_allows_parent(profile, node);
}

static void read_nodes(struct input *input, struct profile *profile)
{
    struct input_table *table = input_table_open(input, &node_table, node_table.name, ANY_LENGTH);
    struct node_record record;
    for (uint64_t i = 0; input_table_entry(table, i, &record); i++) {
        struct node *node = &record.node;
        node->kind = kind_of_word(record.kind, record.in_tree);
        node->classes = classes_of_words(record.classes);
        if (kind_is(node->kind, KIND_PART)) {
            node->parent = record.part_of;
            node->number = 0;
        }
        /* Nodes of two unknown kinds may have all else in common. */
        if (node->kind == NODE_OTHER || node->kind == NODE_OTHER_FLAT)
            node->number += (uint64_t)g_str_hash(record.kind) << 32;
        if (input_require(input, is_valid_node(profile, node), node_table.name, i) &&
            require_new(input, profile_add_node(profile, node), &node_table, i))
            profile->nodes[i].ranks_present = node->ranks_present;
    }
}

static void read_sizes(struct input *input, struct profile *profile)
{
    struct input_table *table = input_table_open(input, &size_table, size_table.name, ANY_LENGTH);
    struct size_record record;
    for (uint64_t i = 0; input_table_entry(table, i, &record); i++) {
        bool valid = record.node < profile->node_count && record.size_class < SIZE_CLASSES;
        if (input_require(input, valid, size_table.name, i) &&
            require_memory(input, profile_open_sizes(profile, record.node)))
            profile->nodes[record.node].sizes[record.size_class] = record.count;
    }
}

void read_file_tree(struct profile_file *file)
{
    read_modules(file->input, file->profile);
    read_inlined(file->input, file->profile);
    read_sites(file->input, file->profile);
    read_nodes(file->input, file->profile);
    read_sizes(file->input, file->profile);
}
