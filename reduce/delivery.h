/* The last step of the exchange, which brings each rank's encoded values to a sink. For the files
 * of this folder alone. */
#pragma once

#include "reduce/family.h"
#include "reduce/sink.h"

struct delivery {
    const struct family *family;
    const struct exchange_sink *sink;
    struct share own;     /* zeroed if this rank has nothing to hand over */
    struct bytes *record; /* its values; they may be overwritten */
};

/* Every rank but 0 calls this. */
void delivery_send(const struct delivery *delivery);

/* Rank 0 goes on from `status`, and receives all there is even after a failure. Sets `*saved` to
 * the number of ranks that the sinks hold. It does not commit. */
enum status delivery_receive(const struct delivery *delivery, enum status status, uint32_t *saved);
