/* Where each release of CPython keeps what a walk of its frames reads, on 64-bit Linux. The numbers
 * come from its headers, and tests/python/print_layout.c prints a row for a new release. */
#pragma once

#include <stdint.h>

/* Offsets in bytes. One that a release lacks is 0. */
struct python_layout {
    uint16_t minor; /* of Python 3 */

    uint16_t thread_next, thread_id;
    uint16_t thread_frame; /* the innermost frame, or a record on the C stack that has it */
    uint16_t record_frame;

    uint16_t frame_previous, frame_code;
    uint16_t frame_position; /* a number before 3.11, and then an address in the code */
    uint16_t frame_is_entry, frame_owner;
    uint16_t first_shim_owner; /* no offset: frames with this owner or a higher one run no code */

    uint16_t code_file, code_name, code_first_line, code_lines;
    uint16_t code_instructions, code_first_traceable;

    uint16_t ascii_characters, wide_characters;
};

/* The same in all releases. */
enum { PYTHON_TYPE = 8, PYTHON_LENGTH = 16, PYTHON_BYTES = 32, PYTHON_TEXT_STATE = 32 };
enum { PYTHON_WIDTH_SHIFT = 2, PYTHON_COMPACT = 1 << 5, PYTHON_ASCII = 1 << 6 };

/* Null for a release that is not known. */
const struct python_layout *python_layout(unsigned major, unsigned minor);
