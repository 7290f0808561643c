#include "tools/launcher/child.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool start(char **command, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions))
        return false;
    bool started =
        !posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) &&
        !posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
        !posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) &&
        !posix_spawnp(child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

void child_each_line(char **command, void (*visit)(char *line, void *context), void *context)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return;
    pid_t child;
    bool started = start(command, ends[1], &child);
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    for (char line[2 * PATH_MAX]; output && fgets(line, sizeof line, output);) {
        line[strcspn(line, "\n")] = '\0';
        visit(line, context);
    }
    if (output)
        fclose(output);
    else
        close(ends[0]);
    if (started)
        waitpid(child, NULL, 0);
}
