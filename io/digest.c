#include "io/digest.h"

#include <math.h>

/* A record is its texts and its numbers. A digest is its edition, the job's record, those of its
 * findings and hosts, and its metrics. In another byte order the edition does not match. */
#define RECORD "(aayad)"
#define DIGEST "(u" RECORD "a" RECORD "a" RECORD "aay)"
enum { EDITION = 1 };

/* No real figure comes near it, and products of a few such stay finite. */
static const double largest_number = 0x1p62;

#define JOB(member) offsetof(struct digest, member)
const struct digest_field digest_job_fields[] = {
    {"program", DIGEST_TEXT, JOB(program)},
    {"command", DIGEST_TEXT, JOB(command)},
    {"date", DIGEST_TEXT, JOB(date)},
    {"job_size", DIGEST_WHOLE, JOB(job_size)},
    {"rank_count", DIGEST_WHOLE, JOB(rank_count)},
    {"host_count", DIGEST_WHOLE, JOB(host_count)},
    {"complete", DIGEST_FLAG, JOB(complete)},
    {"seconds", DIGEST_REAL, JOB(seconds)},
    {"user", DIGEST_TEXT, JOB(user)},
    {"batch_job", DIGEST_TEXT, JOB(batch_job)},
    {"cores", DIGEST_WHOLE, JOB(cores)},
    {"lost_seconds", DIGEST_REAL, JOB(lost_seconds)},
    {"energy_joules", DIGEST_REAL, JOB(energy_joules)},
    {"parallel_efficiency", DIGEST_REAL, JOB(parallel)},
    {"load_balance_efficiency", DIGEST_REAL, JOB(load_balance)},
    {"communication_efficiency", DIGEST_REAL, JOB(communication)},
    {"serialization_efficiency", DIGEST_REAL, JOB(serialization)},
    {"transfer_efficiency", DIGEST_REAL, JOB(transfer)},
    {"openmp_efficiency", DIGEST_REAL, JOB(openmp)},
    {"", DIGEST_TEXT, JOB(job)},
    {"", DIGEST_TEXT, JOB(executable)},
    {"", DIGEST_TEXT, JOB(directory)},
    {"", DIGEST_TEXT, JOB(recording)},
    {"", DIGEST_REAL, JOB(bytes_sent)},
    {"", DIGEST_WHOLE, JOB(roles)},
    {0},
};

#define FINDING(member) offsetof(struct digest_finding, member)
const struct digest_field digest_finding_fields[] = {
    {"kind", DIGEST_TEXT, FINDING(kind)},
    {"rank", DIGEST_WHOLE, FINDING(rank)},
    {"location", DIGEST_TEXT, FINDING(location)},
    {"gain_seconds", DIGEST_REAL, FINDING(gain)},
    {"gain_is_bound", DIGEST_FLAG, FINDING(gain_is_bound)},
    {"certain", DIGEST_FLAG, FINDING(certain)},
    {"reliable", DIGEST_FLAG, FINDING(reliable)},
    {"text", DIGEST_TEXT, FINDING(text)},
    {"", DIGEST_TEXT, FINDING(title)},
    {0},
};

static const struct digest_field host_fields[] = {
    {"", DIGEST_TEXT, offsetof(struct digest_host, name)},
    {"", DIGEST_WHOLE, offsetof(struct digest_host, ranks)},
    {"", DIGEST_REAL, offsetof(struct digest_host, useful)},
    {0},
};

const char *digest_field_text(const struct digest_field *field, const void *record)
{
    return G_STRUCT_MEMBER(const char *, record, field->offset);
}

double digest_field_number(const struct digest_field *field, const void *record)
{
    return G_STRUCT_MEMBER(double, record, field->offset);
}

/* Not g_intern_string(), whose memory grows with the square of their number. */
const char *digest_text(const char *text)
{
    static GStringChunk *texts;
    if (!texts)
        texts = g_string_chunk_new(1 << 16);
    return g_string_chunk_insert_const(texts, text);
}

static void forget_fields(const struct digest_field *fields, void *record)
{
    for (const struct digest_field *field = fields; field->name; field++) {
        if (field->type == DIGEST_TEXT)
            G_STRUCT_MEMBER(const char *, record, field->offset) = digest_text("");
        else
            G_STRUCT_MEMBER(double, record, field->offset) = NAN;
    }
}

struct digest *digest_create(void)
{
    struct digest *digest = g_new(struct digest, 1);
    forget_fields(digest_job_fields, digest);
    digest->findings = g_array_new(FALSE, FALSE, sizeof(struct digest_finding));
    digest->hosts = g_array_new(FALSE, FALSE, sizeof(struct digest_host));
    digest->metrics = g_ptr_array_new();
    return digest;
}

void digest_destroy(struct digest *digest)
{
    if (!digest)
        return;
    g_array_unref(digest->findings);
    g_array_unref(digest->hosts);
    g_ptr_array_unref(digest->metrics);
    g_free(digest);
}

const struct digest_finding *digest_main_finding(const struct digest *digest)
{
    const struct digest_finding *largest = NULL;
    for (unsigned i = 0; i < digest->findings->len; i++) {
        const struct digest_finding *finding =
            &g_array_index(digest->findings, struct digest_finding, i);
        if (finding->certain > 0 && finding->reliable > 0 &&
            finding->gain > (largest ? largest->gain : 0))
            largest = finding;
    }
    return largest;
}

static GVariant *encode_record(const struct digest_field *fields, const void *record)
{
    g_auto(GVariantBuilder) texts = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aay"));
    g_auto(GVariantBuilder) numbers = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("ad"));
    for (const struct digest_field *field = fields; field->name; field++) {
        if (field->type == DIGEST_TEXT)
            g_variant_builder_add(&texts, "^ay", digest_field_text(field, record));
        else
            g_variant_builder_add(&numbers, "d", digest_field_number(field, record));
    }
    return g_variant_new(RECORD, &texts, &numbers);
}

static GVariant *encode_records(const struct digest_field *fields, GArray *records)
{
    g_auto(GVariantBuilder) all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" RECORD));
    size_t size = g_array_get_element_size(records);
    for (unsigned i = 0; i < records->len; i++)
        g_variant_builder_add_value(&all, encode_record(fields, records->data + i * size));
    return g_variant_builder_end(&all);
}

GBytes *digest_encode(const struct digest *digest)
{
    GVariant *parts[] = {
        g_variant_new_uint32(EDITION),
        encode_record(digest_job_fields, digest),
        encode_records(digest_finding_fields, digest->findings),
        encode_records(host_fields, digest->hosts),
        g_variant_new_bytestring_array((const char *const *)digest->metrics->pdata,
                                       digest->metrics->len),
    };
    g_autoptr(GVariant) whole = g_variant_ref_sink(g_variant_new_tuple(parts, G_N_ELEMENTS(parts)));
    return g_variant_get_data_as_bytes(whole);
}

static const char *decode_text(GVariant *texts, size_t index)
{
    if (index >= g_variant_n_children(texts))
        return digest_text("");
    g_autoptr(GVariant) text = g_variant_get_child_value(texts, index);
    return digest_text(g_variant_get_bytestring(text));
}

static void decode_record(GVariant *stored, const struct digest_field *fields, void *record)
{
    g_autoptr(GVariant) texts = g_variant_get_child_value(stored, 0);
    g_autoptr(GVariant) array = g_variant_get_child_value(stored, 1);
    size_t next_text = 0, next_number = 0, count;
    const double *numbers = g_variant_get_fixed_array(array, &count, sizeof *numbers);
    for (const struct digest_field *field = fields; field->name; field++) {
        if (field->type == DIGEST_TEXT) {
            G_STRUCT_MEMBER(const char *, record, field->offset) = decode_text(texts, next_text++);
            continue;
        }
        double number = next_number < count ? numbers[next_number++] : NAN;
        bool plausible = number >= -1 && number <= largest_number;
        G_STRUCT_MEMBER(double, record, field->offset) = plausible ? number : NAN;
    }
}

static void decode_records(GVariant *stored, const struct digest_field *fields, GArray *records)
{
    g_array_set_size(records, (unsigned)g_variant_n_children(stored));
    size_t size = g_array_get_element_size(records);
    for (unsigned i = 0; i < records->len; i++) {
        g_autoptr(GVariant) record = g_variant_get_child_value(stored, i);
        decode_record(record, fields, records->data + i * size);
    }
}

struct digest *digest_decode(GBytes *bytes)
{
    g_autoptr(GVariant) whole =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(DIGEST), bytes, FALSE));
    if (!g_variant_is_normal_form(whole))
        return NULL;
    g_autoptr(GVariant) job = NULL, findings = NULL, hosts = NULL, metrics = NULL;
    guint32 edition;
    g_variant_get(whole, "(u@r@a*@a*@a*)", &edition, &job, &findings, &hosts, &metrics);
    if (edition != EDITION)
        return NULL;
    struct digest *digest = digest_create();
    decode_record(job, digest_job_fields, digest);
    decode_records(findings, digest_finding_fields, digest->findings);
    decode_records(hosts, host_fields, digest->hosts);
    for (size_t i = 0; i < g_variant_n_children(metrics); i++)
        g_ptr_array_add(digest->metrics, (char *)decode_text(metrics, i));
    return digest;
}
