/* A whole profile as bytes and back, as the first release wrote and read it. */
#pragma once

#include "core/profile/encoding.h"

static inline enum status append_piece(void *context, const void *data, size_t size)
{
    struct bytes *bytes = context;
    put_raw(bytes, data, size);
    return bytes->failed ? status_no_memory() : STATUS_OK;
}

/* Replaces the content of `bytes`. */
static inline enum status profile_encode(const struct profile *profile, struct bytes *bytes)
{
    bytes_empty(bytes);
    return profile_encode_pieces(profile, append_piece, bytes);
}

/* The caller owns `*profile`, which is null on failure. */
static inline enum status profile_decode(const void *data, size_t size, struct profile **profile)
{
    struct parser parser = {0};
    *profile = profile_create();
    enum status status =
        *profile ? profile_decode_piece(*profile, &parser, data, size) : status_no_memory();
    if (!status && !parser_is_done(&parser))
        status = parser_fail();
    if (status) {
        profile_destroy(*profile);
        *profile = NULL;
    }
    return status;
}
