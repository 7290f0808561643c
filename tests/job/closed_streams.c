/* With standard input and output closed, says whether a first region left them so. */
#include <fcntl.h>
#include <pmpiprof.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    pmpiprof_region_begin("work");
    for (int stream = STDIN_FILENO; stream <= STDOUT_FILENO; stream++)
        fprintf(stderr, "%s\n", fcntl(stream, F_GETFD) < 0 ? "closed" : "open");
    return pmpiprof_region_end("work");
}
