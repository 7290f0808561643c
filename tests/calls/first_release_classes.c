/* Prints, for each MPI function named, the classes that a file of the first release gets. */
#include "core/profile/first_release.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    struct profile *profile = profile_create();
    for (int i = 1; i < argc; i++)
        profile_add_node(
            profile,
            &(struct node){.name = argv[i], .parent = NONE, .site = NONE, .kind = NODE_MPI});
    profile_supply_meaning(profile);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        fputs(profile->nodes[i].name, stdout);
        for (unsigned bit = 0; call_class_words[bit]; bit++)
            if (profile->nodes[i].classes >> bit & 1)
                printf(" %s", call_class_words[bit]);
        putchar('\n');
    }
    profile_destroy(profile);
    return 0;
}
