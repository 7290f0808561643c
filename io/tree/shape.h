/* Which rows a call tree has, and which recorded nodes lead to each. */
#pragma once

#include "io/tree/call_tree.h"

/* Fills in all of the tree but its values. Its profile and its arrays are there, and empty. */
enum status shape_make(struct call_tree *tree);
