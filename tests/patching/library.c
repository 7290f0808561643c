/* A library that may start a thread before main. POOL=busy keeps that thread in
 * f_five_instructions, and the other values name the ways in which it may sleep. */
#include "tests/patching/patched.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

void f_five_instructions(void);
void f_one_instruction(void);

__asm__(".text\n"
        ".p2align 4\n.globl f_five_instructions\n.type f_five_instructions, @function\n"
        "f_five_instructions: .cfi_startproc\nnop\nnop\nnop\nnop\nnop\nret\n.cfi_endproc\n"
        ".size f_five_instructions, . - f_five_instructions\n"
        ".p2align 4\n.globl f_one_instruction\n.type f_one_instruction, @function\n"
        "f_one_instruction: .cfi_startproc\nmov $1, %eax\nret\n.cfi_endproc\n"
        ".size f_one_instruction, . - f_one_instruction\n");

static void *work(void *pool)
{
    while (strcmp(pool, "busy") == 0) {
        f_five_instructions();
        f_one_instruction();
    }
    sem_t never;
    char byte;
    int ends[2];
    REQUIRE(sem_init(&never, 0, 0) == 0 && pipe(ends) == 0);
    if (strcmp(pool, "waiting") == 0)
        sem_wait(&never);
    if (strcmp(pool, "timed") == 0)
        sem_timedwait(&never, &(struct timespec){.tv_sec = time(NULL) + 3600});
    if (strcmp(pool, "reading") == 0)
        sink = (int)read(ends[0], &byte, 1);
    pause();
    return NULL;
}

__attribute__((constructor)) static void start_pool(void)
{
    char *pool = getenv("POOL");
    pthread_t thread;
    if (pool)
        REQUIRE(pthread_create(&thread, NULL, work, pool) == 0);
}
