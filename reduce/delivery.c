/* Without shares, one stream goes up each edge of the tree, with the values of the subtree's ranks
 * in order. With shares, each of which is the start of a subtree, there are these:
 *
 *   up    on the edges within a share: the values, which its lowest rank saves
 *   up    a receipt for each share of the subtree
 *   down  the set of shares that were not saved
 *   up    the values of the ranks of those shares, which rank 0 saves instead
 *
 * So in a healthy job the last stream is empty. */
#include "reduce/delivery.h"

#include "reduce/stream.h"

struct receipt {
    uint64_t share, saved;
    struct share content;
};

/* Of the subtree. Like the streams, these need no allocation. */
static struct shares shares;
static uint64_t saved_by_writer[MOST_SHARES];

/* Values on their way into the sink. */
struct saving {
    const struct exchange_sink *sink;
    enum status (*put)(struct saving *saving, const struct bytes *record);
    enum status status;
    uint32_t count;
    uint64_t unsaved, left; /* the shares that rank 0 has yet to open, and ranks of the open one */
};

static void send_values(const struct delivery *delivery, bool with_own)
{
    const struct family *family = delivery->family;
    struct outlet outlet = outlet_open(family->comm, family->parent);
    if (with_own && delivery->own.ranks)
        outlet_write_record(&outlet, delivery->record->data, delivery->record->size);
    for (int i = 0; i < family->child_count; i++) {
        struct inlet inlet = inlet_open(family->comm, family->children[i]);
        inlet_close(&inlet, &outlet);
    }
    outlet_close(&outlet);
}

static void save(struct saving *saving, const struct bytes *record)
{
    if (!saving->status) {
        saving->status = saving->put(saving, record);
        saving->count++;
    }
}

/* Saves what comes from the children below rank `end`. */
static void save_children(struct saving *saving, const struct family *family, int64_t end,
                          struct bytes *record)
{
    for (int i = 0; i < family->child_count && family->children[i] < end; i++) {
        struct inlet inlet = inlet_open(family->comm, family->children[i]);
        while (!saving->status && inlet_read_record(&inlet, record))
            save(saving, record);
        if (!saving->status && record->failed)
            saving->status = status_no_memory();
        inlet_close(&inlet, NULL);
    }
}

static enum status put_rank(struct saving *saving, const struct bytes *record)
{
    return saving->sink->put_rank(saving->sink->context, record->data, record->size);
}

static uint32_t own_share(const struct delivery *delivery)
{
    return (uint32_t)delivery->family->id / delivery->sink->share_size;
}

/* Returns how many ranks it saved. The rank's own values stay, since rank 0 may ask for them. */
static uint32_t write_share(const struct delivery *delivery, enum status status)
{
    const struct exchange_sink *sink = delivery->sink;
    struct saving saving = {.sink = sink, .put = put_rank, .status = status};
    struct bytes record = {0};
    if (!status)
        saving.status = sink->open_share(sink->context, own_share(delivery));
    if (delivery->own.ranks)
        save(&saving, delivery->record);
    save_children(&saving, delivery->family, (int64_t)delivery->family->id + sink->share_size,
                  &record);
    bytes_clear(&record);
    bool failed = status || sink->close_share(sink->context, !saving.status) || saving.status;
    return failed ? 0 : saving.count;
}

static void collect_receipts(const struct delivery *delivery, uint32_t saved)
{
    const struct family *family = delivery->family;
    shares_start(&shares, (uint32_t)family->size, delivery->sink->share_size);
    for (uint32_t i = 0; i < shares.count; i++)
        saved_by_writer[i] = i == own_share(delivery) ? saved : 0;
    shares.each[own_share(delivery)] = delivery->own;
    for (int i = 0; i < family->child_count; i++) {
        struct inlet inlet = inlet_open(family->comm, family->children[i]);
        struct receipt receipt;
        while (inlet_read(&inlet, &receipt, sizeof receipt) && receipt.share < shares.count) {
            saved_by_writer[receipt.share] += receipt.saved;
            share_add(&shares.each[receipt.share], &receipt.content);
        }
        inlet_close(&inlet, NULL);
    }
}

static void send_receipts(const struct family *family)
{
    struct outlet outlet = outlet_open(family->comm, family->parent);
    for (uint32_t i = 0; i < shares.count; i++) {
        const struct receipt receipt = {i, saved_by_writer[i], shares.each[i]};
        if (receipt.content.ranks)
            outlet_write(&outlet, &receipt, sizeof receipt);
    }
    outlet_close(&outlet);
}

static uint64_t receive_unsaved(const struct family *family)
{
    uint64_t unsaved;
    struct inlet inlet = inlet_open(family->comm, family->parent);
    bool came = inlet_read(&inlet, &unsaved, sizeof unsaved);
    inlet_close(&inlet, NULL);
    return came ? unsaved : 0;
}

static void send_unsaved(const struct family *family, uint64_t unsaved)
{
    for (int i = family->child_count - 1; i >= 0; i--) {
        struct outlet outlet = outlet_open(family->comm, family->children[i]);
        outlet_write(&outlet, &unsaved, sizeof unsaved);
        outlet_close(&outlet);
    }
}

void delivery_send(const struct delivery *delivery)
{
    const struct family *family = delivery->family;
    uint32_t size = delivery->sink->share_size;
    bool is_writer = size && (uint32_t)family->id % size == 0;
    if (!is_writer)
        send_values(delivery, true);
    if (!size)
        return;
    collect_receipts(delivery, is_writer ? write_share(delivery, STATUS_OK) : 0);
    send_receipts(family);
    uint64_t unsaved = receive_unsaved(family);
    send_unsaved(family, unsaved);
    send_values(delivery, unsaved >> own_share(delivery) & 1);
}

/* The receipts say where one share ends and the next begins. */
static enum status put_for_writer(struct saving *saving, const struct bytes *record)
{
    const struct exchange_sink *sink = saving->sink;
    enum status status = STATUS_OK;
    if (!saving->left) {
        if (!saving->unsaved)
            return status_fail(STATUS_SYSTEM, "a message of the reduction was lost");
        uint32_t share = (uint32_t)__builtin_ctzll(saving->unsaved);
        saving->unsaved &= saving->unsaved - 1;
        saving->left = shares.each[share].ranks;
        status = sink->open_share(sink->context, share);
    }
    if (!status)
        status = put_rank(saving, record);
    return status || --saving->left ? status : sink->close_share(sink->context, true);
}

/* A writer on another host may have a folder of the same name that is not rank 0's. */
static void check_receipts(struct saving *saving)
{
    const struct exchange_sink *sink = saving->sink;
    for (uint32_t i = 0; !saving->status && i < shares.count; i++) {
        uint64_t ranks = shares.each[i].ranks;
        if (!ranks || (saved_by_writer[i] == ranks && sink->finds_share(sink->context, i)))
            saving->count += (uint32_t)ranks;
        else
            saving->unsaved |= UINT64_C(1) << i;
    }
}

enum status delivery_receive(const struct delivery *delivery, enum status status, uint32_t *saved)
{
    const struct exchange_sink *sink = delivery->sink;
    struct saving saving = {
        .sink = sink, .put = sink->share_size ? put_for_writer : put_rank, .status = status};
    if (sink->share_size) {
        collect_receipts(delivery, write_share(delivery, status));
        check_receipts(&saving);
        send_unsaved(delivery->family, saving.unsaved);
    }
    if (delivery->own.ranks && (!sink->share_size || saving.unsaved & 1))
        save(&saving, delivery->record);
    save_children(&saving, delivery->family, INT64_MAX, delivery->record);
    if (saving.left)
        sink->close_share(sink->context, false);
    *saved = saving.count;
    if (saving.status || !sink->share_size)
        return saving.status;
    return sink->put_shares(sink->context, &shares);
}
