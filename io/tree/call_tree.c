#include "io/tree/call_tree.h"

#include "io/text/labels.h"

void call_tree_label(const struct call_tree *tree, uint32_t row, GString *label)
{
    const struct node *nodes = call_tree_rows(tree)->nodes, *node = &nodes[row];
    bool is_before = node->kind == NODE_CODE_BEFORE;
    bool in_frame = node->parent != NONE && nodes[node->parent].kind == NODE_FRAME;
    if (is_before)
        g_string_append(label, "(code before ");
    if (node->kind == NODE_FRAME || (in_frame && (is_before || kind_is(node->kind, KIND_CALL)))) {
        g_string_append(label, node->name);
        if (node->site != NONE)
            label_place(g_string_append(label, " at "), tree->recorded, node->site);
    } else {
        label_group(label, tree->recorded, node);
    }
    if (is_before)
        g_string_append_c(label, ')');
}

void call_tree_label_function(const struct call_tree *tree, const struct node *frame,
                              GString *label)
{
    const struct tree_function *function = call_tree_function(tree, frame);
    g_string_append_len(label, function->name, (gssize)function->name_length);
    if (frame->site != NONE)
        label_place(g_string_append(label, " at "), tree->recorded, frame->site);
}
