"""Call sites are named from the binaries, as they are when the job ends."""

import json
import shutil
import socket
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "programs/sites.cpp"
LINES = {text.split("// ")[-1]: i for i, text in enumerate(SOURCE.read_text().splitlines(), 1)}
NAMED = [
    ("step(int, int)", str(SOURCE), LINES["inlined"]),
    ("int grid::total<double>(int)", str(SOURCE), LINES["in a template"]),
]
INLINED = [
    ("meet", str(SOURCE), LINES["calls meet"]),
    ("grid::settle(int)", str(SOURCE), LINES["calls settle"]),
]
UNNAMED = [(None, None, None)] * 2


def make_app(job, *flags):
    program = job.build.compile(SOURCE, "-O2", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", *flags)
    return shutil.copy(program, job.folder / "app")


def sites(job, *arguments, **env):
    job.mpirun(1, job.build.launcher, "./app", *arguments, **env)
    sql = "SELECT function, file, line FROM nodes"
    sql += " WHERE name IN ('MPI_Barrier', 'MPI_Allreduce') ORDER BY name DESC"
    return [
        tuple(row.values())
        for row in json.loads(job.report("query", "-f", "json", sql, "out").stdout)
    ]


def inlined(job):
    sql = "SELECT name, level, i.function, call_file, call_line FROM inlined i"
    sql += " JOIN nodes USING (module, address) WHERE kind = 'mpi' ORDER BY level"
    rows = json.loads(job.report("query", "-f", "json", sql, "out").stdout)
    return [tuple(row.values()) for row in rows]


@pytest.mark.parametrize("flags", [(), ("-no-pie", "-gsplit-dwarf", "-Wl,--build-id=none")])
def test_the_function_as_compiled_and_the_line_of_the_call(job, flags):
    make_app(job, *flags)
    assert sites(job) == NAMED
    assert job.profile()["warnings"] == []
    assert inlined(job) == [("MPI_Barrier", level, *row) for level, row in enumerate(INLINED)]


def test_inlined_functions_in_json_and_pandas(job, pmpiprof):
    make_app(job)
    sites(job)
    [barrier] = job.profile().nodes("MPI_Barrier")
    assert [tuple(entry.values()) for entry in barrier["site"]["inlined"]] == INLINED
    table = pmpiprof.read(job.folder / "out").inlined
    rows = table[table.address == hex(barrier["site"]["offset"])]
    assert list(zip(rows.function, rows.call_file, rows.call_line)) == INLINED


def test_without_a_table_of_addresses_as_from_clang(job):
    job.run("objcopy", "--remove-section=.debug_aranges", make_app(job))
    assert sites(job) == NAMED


def test_a_separate_debug_file(job):
    job.run("objcopy", "--only-keep-debug", make_app(job), "app.debug")
    job.run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
    assert sites(job) == NAMED


def test_without_debug_information(job):
    job.run("strip", "--strip-debug", make_app(job))
    assert sites(job) == [(function, None, None) for function, _, _ in NAMED]


def test_stripped_and_no_server_is_asked(job):
    job.run("strip", make_app(job))
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        assert (
            sites(job, DEBUGINFOD_URLS=url, DEBUGINFOD_TIMEOUT=1, XDG_CACHE_HOME=job.tmp) == UNNAMED
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "app+0x" in job.report("query", "SELECT site FROM nodes", "out").stdout


@pytest.mark.parametrize(
    "command, cause",
    [
        ("rm app && mv other app", "rebuilt"),
        ("rm app && mkfifo app", "rebuilt"),
        ("rm app", "No such file"),
    ],
)
def test_a_binary_that_changed_during_the_job(job, command, cause):
    shutil.move(
        make_app(job, "-no-pie", "-gsplit-dwarf", "-Wl,--build-id=none"), job.folder / "other"
    )
    make_app(job)
    assert sites(job, command) == UNNAMED
    (warning,) = job.profile()["warnings"]
    assert str(job.folder / "app") in warning and cause in warning


def test_a_procedure_of_a_fortran_module(job):
    source = SOURCE.with_name("module.f90")
    shutil.copy(job.build.compile(source, "-O0"), job.folder / "app")
    assert sites(job) == [("grid::meet", str(source), 8)]
