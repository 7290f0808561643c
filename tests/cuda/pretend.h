/* What a program asks of the pretended driver, and what that tells the pretended CUPTI. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum pretend_kind { PRETEND_KERNEL, PRETEND_COPY, PRETEND_PEER_COPY, PRETEND_FILL, PRETEND_OTHER };

struct pretend_work {
    enum pretend_kind kind;
    int direction; /* CUPTI's number */
    const char *name;
    uint32_t device, stream, correlation, runtime_correlation;
    uint64_t bytes;
    uint64_t start, length; /* a date in nanoseconds; with 0, the record has no times */
    bool is_running;        /* only a forced flush hands it over, with no end */
    bool is_garbled;        /* its kind is not written */
};

enum pretend_mishap {
    PRETEND_DROP,      /* seven records are lost */
    PRETEND_FATAL,     /* CUPTI shuts itself down */
    PRETEND_STUCK,     /* no flush returns any more */
    PRETEND_EMPTY_NOW, /* returns once all records have been handed over */
};

struct pretend_tool {
    void (*call)(const char *name, bool enters, uint32_t correlation);
    void (*work)(const struct pretend_work *work);
    void (*mishap)(enum pretend_mishap mishap);
};

extern const struct pretend_tool *pretend_tool; /* null unless CUPTI has a subscriber */

/* As cuInit, for a program that does not show that it uses CUDA. */
void pretend_start(void);
void pretend_make_context(void);

/* `name` is CUPTI's, such as "cudaMemcpy_v3020". Returns the call's correlation id. */
uint32_t pretend_enter(const char *name);
void pretend_exit(const char *name, uint32_t correlation);
uint32_t pretend_call(const char *name);

void pretend_work(struct pretend_work work);
void pretend_mishap(enum pretend_mishap mishap);
uint64_t pretend_date(void);

/* Of the pretended runtime: what <<< >>> does for a kernel that takes so long. */
void pretend_launch(const char *name, void *stream, uint64_t nanoseconds);

#ifdef __cplusplus
}
#endif
