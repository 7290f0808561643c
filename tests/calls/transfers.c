/* Every one-sided operation, and every way to read or write a file. Two ranks. */
#include "tests/calls/tally.h"

#define IGNORE MPI_STATUS_IGNORE

static int out[64], in[64];
static MPI_Request request;

/* An operation and its form with a request. */
#define BOTH_FORMS(plain, with_request, sent, received, ...)                    \
    MOVES(sent, received, FORM(plain), __VA_ARGS__), MPI_Win_flush_all(window), \
        MOVES(sent, received, FORM(with_request), __VA_ARGS__, &request),       \
        MOVES(0, 0, MPI_Wait, &request, IGNORE), MPI_Win_flush_all(window)

static void one_sided(void)
{
    MPI_Win window;
    int *base, other = 1 - rank;
    MPI_Win_allocate(sizeof out, sizeof *out, MPI_INFO_NULL, WORLD, &base, &window);
    MPI_Win_lock_all(0, window);
    BOTH_FORMS(MPI_Put, MPI_Rput, 4, 0, out, 1, MPI_INT, other, 0, 1, MPI_INT, window);
    BOTH_FORMS(MPI_Get, MPI_Rget, 0, 8, in, 2, MPI_INT, other, 0, 2, MPI_INT, window);
    BOTH_FORMS(MPI_Accumulate, MPI_Raccumulate, 12, 0, out, 3, MPI_INT, other, 0, 3, MPI_INT,
               MPI_MAX, window);
    BOTH_FORMS(MPI_Get_accumulate, MPI_Rget_accumulate, 16, 16, out, 4, MPI_INT, in, 4, MPI_INT,
               other, 0, 4, MPI_INT, MPI_MAX, window);
    MOVES(0, 20, FORM(MPI_Get_accumulate), NULL, 7, MPI_DATATYPE_NULL, in, 5, MPI_INT, other, 0, 5,
          MPI_INT, MPI_NO_OP, window);
    MOVES(4, 4, MPI_Fetch_and_op, out, &in[8], MPI_INT, other, 8, MPI_MAX, window);
    MOVES(0, 4, MPI_Fetch_and_op, NULL, &in[9], MPI_INT, other, 9, MPI_NO_OP, window);
    MOVES(4, 4, MPI_Compare_and_swap, out, &out[1], &in[10], MPI_INT, other, 10, window);
    MOVES(0, 0, FORM(MPI_Put), out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

#define WRITE(function, count, ...) FILES(4 * (count), 0, FORM(function), __VA_ARGS__)
#define READ(function, count, ...) FILES(0, 4 * (count), FORM(function), __VA_ARGS__)
#define IWRITE(function, count, ...) \
    WRITE(function, count, __VA_ARGS__, &request), FILES(0, 0, MPI_Wait, &request, IGNORE)
#define IREAD(function, count, ...) \
    READ(function, 0, __VA_ARGS__, &request), FILES(0, 4 * (count), MPI_Wait, &request, IGNORE)

static void writes(MPI_File file)
{
    WRITE(MPI_File_write, 1, file, out, 1, MPI_INT, IGNORE);
    WRITE(MPI_File_write_all, 2, file, out, 2, MPI_INT, IGNORE);
    WRITE(MPI_File_write_at, 3, file, 0, out, 3, MPI_INT, IGNORE);
    WRITE(MPI_File_write_at_all, 4, file, 0, out, 4, MPI_INT, IGNORE);
    WRITE(MPI_File_write_shared, 5, file, out, 5, MPI_INT, IGNORE);
    WRITE(MPI_File_write_ordered, 6, file, out, 6, MPI_INT, IGNORE);
    IWRITE(MPI_File_iwrite, 7, file, out, 7, MPI_INT);
    IWRITE(MPI_File_iwrite_all, 8, file, out, 8, MPI_INT);
    IWRITE(MPI_File_iwrite_at, 9, file, 0, out, 9, MPI_INT);
    IWRITE(MPI_File_iwrite_at_all, 10, file, 0, out, 10, MPI_INT);
    IWRITE(MPI_File_iwrite_shared, 11, file, out, 11, MPI_INT);
    WRITE(MPI_File_write_all_begin, 12, file, out, 12, MPI_INT);
    FILES(0, 0, MPI_File_write_all_end, file, out, IGNORE);
    WRITE(MPI_File_write_at_all_begin, 13, file, 0, out, 13, MPI_INT);
    FILES(0, 0, MPI_File_write_at_all_end, file, out, IGNORE);
    WRITE(MPI_File_write_ordered_begin, 14, file, out, 14, MPI_INT);
    FILES(0, 0, MPI_File_write_ordered_end, file, out, IGNORE);
}

static void reads(MPI_File file)
{
    READ(MPI_File_read, 1, file, in, 1, MPI_INT, IGNORE);
    READ(MPI_File_read_all, 2, file, in, 2, MPI_INT, IGNORE);
    READ(MPI_File_read_at, 3, file, 0, in, 3, MPI_INT, IGNORE);
    READ(MPI_File_read_at_all, 4, file, 0, in, 4, MPI_INT, IGNORE);
    READ(MPI_File_read_shared, 5, file, in, 5, MPI_INT, IGNORE);
    READ(MPI_File_read_ordered, 6, file, in, 6, MPI_INT, IGNORE);
    IREAD(MPI_File_iread, 7, file, in, 7, MPI_INT);
    IREAD(MPI_File_iread_all, 8, file, in, 8, MPI_INT);
    IREAD(MPI_File_iread_at, 9, file, 0, in, 9, MPI_INT);
    IREAD(MPI_File_iread_at_all, 10, file, 0, in, 10, MPI_INT);
    IREAD(MPI_File_iread_shared, 11, file, in, 11, MPI_INT);
    READ(MPI_File_read_all_begin, 0, file, in, 12, MPI_INT);
    FILES(0, 48, MPI_File_read_all_end, file, in, IGNORE);
    READ(MPI_File_read_at_all_begin, 0, file, 0, in, 13, MPI_INT);
    FILES(0, 52, MPI_File_read_at_all_end, file, in, IGNORE);
    READ(MPI_File_read_ordered_begin, 0, file, in, 14, MPI_INT);
    FILES(0, 56, MPI_File_read_ordered_end, file, in, IGNORE);

    MPI_Offset end;
    MPI_File_get_size(file, &end);
    READ(MPI_File_read_at, 2, file, end - 8, in, 64, MPI_INT, IGNORE);
}

int main(int argc, char **argv)
{
    MPI_File file;
    MPI_Init(&argc, &argv);
    tally_open();
    one_sided();
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    writes(file);
    MPI_File_close(&file);
    MPI_Barrier(WORLD);
    MPI_File_open(WORLD, "data", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    reads(file);
    MPI_File_close(&file);
    return MPI_Finalize();
}
