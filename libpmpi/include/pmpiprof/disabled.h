/* What pmpiprof.h has under PMPIPROF_DISABLE. Include that one. */
#ifndef PMPIPROF_DISABLED_H
#define PMPIPROF_DISABLED_H

#ifdef __GNUC__
#define PMPIPROF_INLINE_ static __inline__
#else
#define PMPIPROF_INLINE_ static inline
#endif

#define PMPIPROF_NOTHING_(function, parameters, used)   \
    PMPIPROF_INLINE_ int pmpiprof_##function parameters \
    {                                                   \
        used;                                           \
        return PMPIPROF_SUCCESS;                        \
    }

PMPIPROF_INLINE_ int pmpiprof_region_beginf(const char *format, ...) PMPIPROF_PRINTF_;
PMPIPROF_INLINE_ int pmpiprof_region_endf(const char *format, ...) PMPIPROF_PRINTF_;

PMPIPROF_NOTHING_(region_begin, (const char *name), (void)name)
PMPIPROF_NOTHING_(region_end, (const char *name), (void)name)
PMPIPROF_NOTHING_(region_beginf, (const char *format, ...), (void)format)
PMPIPROF_NOTHING_(region_endf, (const char *format, ...), (void)format)
PMPIPROF_NOTHING_(process_region_begin, (const char *name), (void)name)
PMPIPROF_NOTHING_(process_region_end, (const char *name), (void)name)
PMPIPROF_NOTHING_(loop_begin, (const char *name), (void)name)
PMPIPROF_NOTHING_(loop_end, (const char *name), (void)name)
PMPIPROF_NOTHING_(iteration_begin, (const char *loop), (void)loop)
PMPIPROF_NOTHING_(iteration_end, (const char *loop), (void)loop)
PMPIPROF_NOTHING_(interval_begin, (const char *name, pmpiprof_interval *interval),
                  ((void)name, (void)(interval && (*interval = 0))))
PMPIPROF_NOTHING_(interval_end, (pmpiprof_interval interval), (void)interval)
PMPIPROF_NOTHING_(counter_add, (const char *name, int64_t amount), ((void)name, (void)amount))
PMPIPROF_NOTHING_(metadata_set_string, (const char *key, const char *value),
                  ((void)key, (void)value))
PMPIPROF_NOTHING_(metadata_set_int, (const char *key, int64_t value), ((void)key, (void)value))
PMPIPROF_NOTHING_(metadata_set_uint, (const char *key, uint64_t value), ((void)key, (void)value))
PMPIPROF_NOTHING_(metadata_set_double, (const char *key, double value), ((void)key, (void)value))
PMPIPROF_NOTHING_(pause, (void), (void)0)
PMPIPROF_NOTHING_(resume, (void), (void)0)
PMPIPROF_NOTHING_(thread_pause, (void), (void)0)
PMPIPROF_NOTHING_(thread_resume, (void), (void)0)
PMPIPROF_NOTHING_(configure, (const char *settings), (void)settings)
PMPIPROF_NOTHING_(flush, (void), (void)0)
PMPIPROF_NOTHING_(no_callback_, (const char *name, void *context), ((void)name, (void)context))

PMPIPROF_INLINE_ int pmpiprof_callbacks_replace(const pmpiprof_callbacks *callbacks,
                                                pmpiprof_callbacks *previous)
{
    (void)callbacks;
    if (previous) {
        previous->region_begin = previous->region_end = pmpiprof_no_callback_;
        previous->context = 0;
    }
    return PMPIPROF_SUCCESS;
}

PMPIPROF_INLINE_ int pmpiprof_callbacks_observe(const pmpiprof_callbacks *callbacks,
                                                pmpiprof_callbacks *previous)
{
    return pmpiprof_callbacks_replace(callbacks, previous);
}

PMPIPROF_INLINE_ const char *pmpiprof_error_string(int code)
{
    return code == PMPIPROF_SUCCESS ? "success" : "error";
}

PMPIPROF_INLINE_ const char *pmpiprof_error_detail(void)
{
    return "";
}

#endif
