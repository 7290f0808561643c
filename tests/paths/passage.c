/* A plugin that calls back, from a frame of ROOM bytes. */
#ifndef ROOM
#define ROOM 16
#endif

void pass(void (*callback)(void))
{
    char room[ROOM];
    __asm__ volatile("" : : "r"(room) : "memory");
    callback();
    __asm__ volatile("" : : "r"(room) : "memory");
}
