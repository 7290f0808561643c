/* Units, safe text, tables and the JSON writer. */
#include "io/export/json_writer.h"
#include "io/text/safe.h"
#include "io/text/table.h"
#include "io/text/units.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <math.h>
#include <stdlib.h>

static void expect_owned(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    g_free(text);
}

static void units_round_to_three_digits(void **state)
{
    (void)state;
    assert_string_equal(units_time(812).text, "812 ns");
    assert_string_equal(units_time(999.6).text, "1.00 us");
    assert_string_equal(units_time(9.996e6).text, "10.0 ms");
    assert_string_equal(units_time(4.2e12).text, "4200 s");
    assert_string_equal(units_time(NAN).text, "-");
    assert_string_equal(units_bytes(1023).text, "1023 B");
    assert_string_equal(units_bytes(5.0 * (1 << 30)).text, "5.00 GiB");
    assert_string_equal(units_rate(1 << 20, 5e8).text, "2.00 MiB/s");
    assert_string_equal(units_percent(1, 2000).text, "<0.1%");
    assert_string_equal(units_percent(1, 0).text, "-");
    assert_string_equal(units_count((uint128)UINT64_MAX + 1).text, "18,446,744,073,709,551,616");
}

static void text_cannot_steer_a_terminal(void **state)
{
    (void)state;
    expect_owned(text_safe("a\033[2J\n\xff\xc2\x9b"), "a\\x1b[2J\\n\xef\xbf\xbd\\u009b");
    expect_owned(text_safe("größe %s"), "größe %s");
    assert_int_equal(text_width("a網格"), 5);
}

static void long_names_lose_their_least_telling_parts_first(void **state)
{
    (void)state;
    const char *name = "app::Mesh<std::vector<int> >::refine(int, double) mesh.cpp:42";
    expect_owned(text_shorten(name, 50), "app::Mesh<...>::refine(int, double) mesh.cpp:42");
    expect_owned(text_shorten(name, 20), "refine mesh.cpp:42");
    expect_owned(text_shorten("abcdefghijklmnop", 8), "ab...nop");
}

static void expect_table(int width, const char *expected)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    struct table *table = table_create();
    table_add_column(table, "Name", TABLE_TEXT);
    table_add_column(table, "Time", TABLE_NUMBER);
    table_add_optional_column(table, "Calls", TABLE_NUMBER, 1);
    table_add(table, "a region with quite a long name");
    table_add(table, "1.00 s");
    table_add(table, "1,000,000,000");
    table_print(table, &(struct page){.out = out, .width = width});
    table_destroy(table);
    fclose(out);
    assert_string_equal(text, expected);
    free(text);
}

static void a_table_fits_its_page_and_says_what_it_left_out(void **state)
{
    (void)state;
    expect_table(0, "Name                               Time          Calls\n"
                    "a region with quite a long name  1.00 s  1,000,000,000\n");
    expect_table(32, "Name                        Time\n"
                     "a region...e a long name  1.00 s\n"
                     "No room for: Calls. A wider\nwindow, or a pipe, shows them.\n");
}

static void json_is_exact_and_safe(void **state)
{
    (void)state;
    char *text = NULL;
    size_t size = 0;
    struct json_writer json = {.out = open_memstream(&text, &size)};
    json_open(&json, NULL, '[');
    json_put_text(&json, NULL, "\"\\\n</\xff");
    json_put_amount(&json, NULL, UNIT_NANOSECONDS, UINT64_MAX);
    json_put_amount(&json, NULL, UNIT_BYTES, UINT64_MAX);
    json_put_real(&json, NULL, 2);
    json_put_real(&json, NULL, INFINITY);
    json_close(&json, ']');
    fclose(json.out);
    assert_string_equal(text, "[\"\\\"\\\\\\u000a\\u003c/\xef\xbf\xbd\", 18446744073.709551615, "
                              "18446744073709551615, 2.0, null]");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_round_to_three_digits),
        cmocka_unit_test(text_cannot_steer_a_terminal),
        cmocka_unit_test(long_names_lose_their_least_telling_parts_first),
        cmocka_unit_test(a_table_fits_its_page_and_says_what_it_left_out),
        cmocka_unit_test(json_is_exact_and_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
