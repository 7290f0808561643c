#include "libpmpi/job/executable.h"

#include "core/compiler.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Each list has options with a space on both sides. */
static const struct interpreter {
    const char *name;   /* a version may follow it */
    const char *valued; /* the next word is their value */
    const char *code;   /* the program's text follows, so there is no script */
} interpreters[] = {
    {"python", " -W -X --check-hash-based-pycs ", " -c "},
    {"pypy", " -W -X --jit ", " -c "},
    {"julia", " -t --threads -p --procs -J --sysimage -L --load -C ", " -e --eval -E --print "},
    {"perl", " -I ", " -e -E "},
    {"ruby", " -I -r ", " -e "},
    {"lua", " -l ", " -e "},
    {"tclsh", " -encoding ", ""},
};

static const struct interpreter *find_interpreter(const char *program)
{
    for (size_t i = 0; i < COUNT_OF(interpreters); i++) {
        size_t length = strlen(interpreters[i].name);
        if (strncmp(program, interpreters[i].name, length) == 0 &&
            !program[length + strspn(program + length, "0123456789.")])
            return &interpreters[i];
    }
    return NULL;
}

static bool is_listed(const char *option, const char *list)
{
    char spaced[64];
    snprintf(spaced, sizeof spaced, " %s ", option);
    return strstr(list, spaced);
}

/* A module, as in "-m solver", counts as a script. The module mpi4py only starts the next one. */
static const char *find_script(const struct interpreter *interpreter, const char *words,
                               size_t length)
{
    bool is_value = true; /* the first word is the interpreter */
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        if (is_value) {
            is_value = false;
            continue;
        }
        if (is_listed(word, interpreter->code))
            return NULL;
        if (word[0] != '-' && !is_listed(word, " mpi4py mpi4py.run "))
            return word;
        is_value = is_listed(word, interpreter->valued) || is_listed(word, " -rc ");
    }
    return NULL;
}

void executable_name(const char *program, const char *words, size_t length, char *name, size_t size)
{
    const struct interpreter *interpreter = find_interpreter(program);
    const char *script = interpreter ? find_script(interpreter, words, length) : NULL;
    if (script)
        snprintf(name, size, "%s %s", program, basename(script));
    else
        snprintf(name, size, "%s", program);
}
