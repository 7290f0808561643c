/* Of an unwind table's bytes 0x2c and 0x2d, only those that are instructions are hidden. */
#include "core/sample/signed_returns.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { WORD = 8, SIZE = 48, START = 3, END = 43 };

// clang-format off
#define TABLE(sign, sign_with_pc) {                                                \
    0x2d, 0x2d, 0x2d,                   /* before the program */                   \
    sign,                                                                          \
    0x41, sign,                         /* advance_loc */                          \
    0x02, 0x2d, sign,                   /* advance_loc1 */                         \
    0x03, 0x2d, 0x2c,                   /* advance_loc2 */                         \
    0x04, 0x2d, 0x2d, 0x2d, 0x2d,       /* advance_loc4 */                         \
    0x0e, 0xad, 0x2d, sign_with_pc,     /* def_cfa_offset, with a long number */   \
    0x9e, 0x2d,                         /* offset */                               \
    0xde, sign,                         /* restore */                              \
    0x0c, 0x2d, 0x2d,                   /* def_cfa */                              \
    0x10, 0x2d, 0x03, 0x2d, 0x2d, 0x2d, /* expression */                           \
    0x0a, sign, 0x0b, sign,             /* remember_state and restore_state */     \
    0x0f, 0x01, 0x2d,                   /* def_cfa_expression */                   \
    0x00, sign,                                                                    \
    0x2d, 0x2d, 0x2d, 0x2d, 0x2d        /* after it */                             \
}
// clang-format on

static void words_read_in_any_order_lose_just_the_signing(void **state)
{
    (void)state;
    static const uint8_t table[SIZE] = TABLE(0x2d, 0x2c), hidden[SIZE] = TABLE(0, 0);
    struct frame_program program = {table + START, table + END, table + START};
    for (size_t first = 0; first <= SIZE - WORD; first++)
        for (size_t second = 0; second <= SIZE - WORD; second++) {
            uint8_t copy[WORD];
            memcpy(copy, table + first, WORD);
            signed_returns_hide(&program, (uintptr_t)(table + first), copy, WORD);
            memcpy(copy, table + second, WORD);
            signed_returns_hide(&program, (uintptr_t)(table + second), copy, WORD);
            assert_memory_equal(copy, hidden + second, WORD);
        }
}

static void nothing_is_hidden_after_what_has_no_known_end(void **state)
{
    (void)state;
    static const uint8_t tables[][WORD] = {
        {0x01, 0x2d, 0x2d, 0x2d, 0x2d, 0x2d, 0x2d, 0x2d}, /* set_loc */
        {0x3f, 0x2d, 0x2d, 0x2d, 0x2d, 0x2d, 0x2d, 0x2d}, /* a vendor's */
        {0x0f, 0xff, 0xff, 0xff, 0x7f, 0x2d, 0x2d, 0x2d}, /* a block past the end */
    };
    for (size_t i = 0; i < sizeof tables / WORD; i++) {
        struct frame_program program = {tables[i], tables[i] + WORD, tables[i]};
        uint8_t copy[WORD];
        memcpy(copy, tables[i], WORD);
        signed_returns_hide(&program, (uintptr_t)tables[i], copy, WORD);
        assert_memory_equal(copy, tables[i], WORD);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_read_in_any_order_lose_just_the_signing),
        cmocka_unit_test(nothing_is_hidden_after_what_has_no_known_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
