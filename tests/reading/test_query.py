"""h5-report query."""

import json

import pytest
from reading import by_layout
from reading.by_layout import node


def rows(job, sql, *arguments):
    result = job.report("query", "--format", "json", sql, *arguments)
    return [tuple(row.values()) for row in json.loads(result.stdout)]


@pytest.mark.parametrize(
    "sql, expected",
    [
        (
            "SELECT path, depth, time, time_min, time_max_rank, time_stddev, ranks_present"
            " FROM nodes WHERE node = 3",
            [("main/refine", 1, 3, 0, 1, 1.5, 1)],
        ),
        (
            "SELECT site, function, file, line, module, address, bytes_sent"
            " FROM nodes WHERE kind = 'mpi'",
            [
                (
                    "send a.c:19 <- app+0x10",
                    "send",
                    "src/a.c",
                    19,
                    "/bin/app",
                    "0x20",
                    2**53 + 2001,
                )
            ],
        ),
        ("SELECT sum(self_time) FROM nodes WHERE in_tree", [(18,)]),
        ("SELECT rank, time, cycles FROM rank_values WHERE node = 1", [(0, 7, 700), (1, 6, None)]),
        ("SELECT count(*) FROM nodes JOIN Rank_Values USING (run, node)", [(9,)]),
        (
            "SELECT rank, host, run_time, core_wait_time FROM ranks",
            [(0, "a", 8, None), (1, "b", 10, None)],
        ),
        ("SELECT * FROM messages", [(1, 0, 1, 10, 2**53 + 1), (1, 1, 0, 20, 2000)]),
        (
            "SELECT min_bytes, max_bytes, count FROM message_sizes",
            [(0, 0, 1), (64, 127, 29), (2**34, None, 2)],
        ),
        ("SELECT * FROM positions", [(1, 1, 2, 0, 1, 0, 7, 0.5, None)]),
        (
            "SELECT value FROM metadata WHERE scope = 'program'",
            [(-5,), (str(2**64 - 1),), (0.25,)],
        ),
        ("SELECT text FROM warnings", [("No cycles (rank 1)",)]),
        ("SELECT program, job_size, complete, seconds FROM runs", [("app", 2, 1, 10)]),
        ("\ufeff select\r\n 1 AS a, 2 AS a ; -- done\r\n", [(1, 2)]),
        ("SELECT * FROM nodes WHERE 0", []),
        (
            "WITH RECURSIVE up(node) AS (SELECT 2"
            " UNION SELECT parent FROM nodes JOIN up USING (node))"
            " SELECT name FROM nodes JOIN up USING (node) ORDER BY node",
            [("main",), ("solve",), ("MPI_Send",)],
        ),
    ],
)
def test_tables(job, solver, sql, expected):
    assert rows(job, sql, solver) == expected


def test_several_runs_share_the_columns_of_their_metrics(job, solver):
    other = by_layout.write(
        job.folder / "other.h5", [node("main", energy=[3, 4], failed=[None] * 2)]
    )
    sql = "SELECT run, cycles, energy, failed FROM nodes WHERE path = 'main'"
    assert rows(job, sql, solver, other) == [(1, 900, None, None), (2, None, 7, None)]


def test_one_rank(job, solver):
    sql = "SELECT name, time, (SELECT max(rank) FROM rank_values) FROM nodes"
    sql += " WHERE depth < 2 AND in_tree"
    assert rows(job, sql, "--rank", 0, solver) == [("main", 8, 0), ("solve", 7, 0)]


def test_a_real_job(job, uneven):
    sql = "SELECT rank, v.calls FROM nodes JOIN rank_values v USING (node)"
    sql += " WHERE name = 'step' ORDER BY 1"
    assert rows(job, sql, uneven.parent) == [(0, 1), (1, 2), (2, 3)]


def test_rows_are_loaded_only_for_a_query_that_uses_them(job, solver):
    by_layout.damage_rows(solver)
    assert rows(job, "SELECT count(*) FROM nodes, ranks", solver) == [(10,)]
    assert "damaged" in job.report("query", "SELECT * FROM rank_values", solver, status=2).stderr


def test_names_stay_text(job):
    name = "'); DROP TABLE nodes; --\x1b[2J\n"
    metrics = {
        'x"); DROP TABLE ranks; --': [1, 1],
        "Path": [2, 2],
        "time_max": [3, 3],
        "run": [4, 4],
    }
    path = by_layout.write(job.folder / "names.h5", [node(name, **metrics)])
    sql = 'SELECT name, "x""); DROP TABLE ranks; --", metric_path, metric_time_max, metric_run'
    sql += " FROM nodes"
    assert rows(job, sql, path) == [(name, 2, 4, 6, 8)]
    for form in ("table", "csv"):
        assert r"--\x1b[2J\n" in job.report("query", "-f", form, sql, path).stdout


def test_table_and_csv(job, solver):
    sql = "SELECT name, time / 3 AS third, line FROM nodes WHERE node IN (2, 3)"
    table = "name        third  line\nMPI_Send  1.16667    19\nrefine          1     -\n"
    assert job.report("query", sql, solver).stdout == table
    job.report("query", sql, solver, "-o", "out.csv")
    csv = '"name","third","line"\n"MPI_Send",1.1666666666666667,19\n"refine",1,\n'
    assert (job.folder / "out.csv").read_text() == csv


def test_a_long_table_is_whole(job, solver):
    sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 20001)"
    sql += " SELECT i FROM n"
    words = job.report("query", sql, solver).stdout.split()
    assert [int(word) for word in words if word != "i"] == list(range(1, 20002))


@pytest.mark.parametrize(
    "sql, cause",
    [
        ("SELEC 1", "syntax error"),
        ("SELECT tme FROM nodes", "no such column: tme"),
        ("SELECT * FROM node", "no such table: node"),
        (" ", "it is empty"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("SELECT * FROM nodes WHERE name = :name", "parameter"),
        ("SELECT abs(-9223372036854775808)", "integer overflow"),
        ("DELETE FROM nodes", "can only read"),
        ("ATTACH 'made.db' AS other", "can only read"),
        ("VACUUM INTO 'made.db'", "can only read"),
        ("PRAGMA journal_mode = WAL", "can only read"),
        ("SELECT load_extension('made')", "not authorized"),
    ],
)
def test_bad_sql(job, solver, sql, cause):
    result = job.report("query", sql, solver, status=2)
    assert cause in result.stderr and not result.stdout
    assert not (job.folder / "made.db").exists()


def test_the_profile_is_not_overwritten(job, solver):
    assert (
        "the profile itself"
        in job.report("query", "SELECT 1", solver, "-o", solver, status=2).stderr
    )


def test_sql_may_start_with_comments(job, solver):
    sql = "-- saved query\r\n--second line\r\nSELECT 7 AS n;\r\n"
    assert job.report("query", "-f", "csv", sql, solver).stdout.split()[-1] == "7"


def test_swapped_arguments_get_the_order(job, solver):
    assert "SQL comes first" in job.report("query", solver, "SELECT 1", status=2).stderr
