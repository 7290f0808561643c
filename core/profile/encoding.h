/* Profiles and ranks as compact bytes, for messages and the spool. A new node kind, metric or
 * table of a rank needs no change here. A new total, or field of the tree, does, and a new
 * SPOOL_VERSION.
 *
 * The decoders trust nothing: what they return keeps every rule of profile.h and rank.h that
 * concerns an index, and they allocate in proportion to the bytes that they are given. */
#pragma once

#include "core/bytes.h"
#include "core/profile/parts.h"
#include "core/profile/rank.h"

/* Replaces the content of `bytes`, and keeps its room. */
enum status rank_encode(const struct rank *rank, struct bytes *bytes);

/* Gives `put` a profile's bytes in pieces of about PIECE_SIZE, so that they are never
 * all in memory. Each ends with a whole part: see parts.h. Stops at the first failure. */
enum { PIECE_SIZE = 128 * 1024 };
enum status profile_encode_pieces(const struct profile *profile,
                                  enum status (*put)(void *context, const void *data, size_t size),
                                  void *context);

/* Adds the next piece, in which every entry keeps its number. `parser` starts zeroed, and `profile`
 * new. It is whole once parser_is_done(); after a failure it is fit only to be destroyed. */
enum status profile_decode_piece(struct profile *profile, struct parser *parser, const void *data,
                                 size_t size);

/* Replaces the content of `rank`, which starts zeroed, with a rank of `profile`. If it has rows, it
 * has a column for every metric. On failure `rank` is left cleared. */
enum status rank_decode(const void *data, size_t size, const struct profile *profile,
                        struct rank *rank);
