#include "core/recipes.h"

#include "core/compiler.h"
#include "core/spelling.h"

const struct recipe recipes[] = {
    {"runtime-report", "report=tree", "How long does each region take?"},
    {"mpi-report", "report=sites", "Which MPI calls take the time?"},
    {"mpi-callers", "callers=3, report=sites", "Who calls the functions that call MPI?"},
    {"loop-report", "report=loops", "Do iterations get slower?"},
    {"sample-report", "sample, report=samples", "Where does code without regions spend its time?"},
    {"event-trace", "trace", "What happens when, on each rank?"},
    {"resources", "cpu, memory", "Does a region compute, wait, or fault pages in?"},
    {"cycles", "papi=PAPI_TOT_INS,PAPI_TOT_CYC", "How many instructions does a cycle do?"},
};

const size_t recipe_count = COUNT_OF(recipes);

const struct recipe *recipe_find(const char *name, size_t length)
{
    for (size_t i = 0; i < recipe_count; i++)
        if (spelling_matches(name, length, recipes[i].name))
            return &recipes[i];
    return NULL;
}

const char *recipe_name(size_t index)
{
    return index < recipe_count ? recipes[index].name : NULL;
}
