"""The code between two calls is named by its function and its lines."""

import csv
import io

import pytest
from harness import TESTS
from places.programs import build_with_solver, line_of, view


def line(mark):
    return line_of("shapes", mark)


def at(mark):
    return f"shapes.c:{line(mark)}"


def places_of(job, output, *flags):
    rows = view(job, "critical-path", "--all", *flags, output)["code"]
    return {row["where"]: row["place"] for row in rows}


@pytest.fixture(scope="module")
def run(shared_job, build):
    shared_job.mpirun(2, build.launcher, build_with_solver(build, "shapes"))
    return shared_job


@pytest.fixture(scope="module")
def places(run):
    return places_of(run, "out")


def text_before(places, mark):
    (place,) = (place for where, place in places.items() if where.endswith(at(mark)))
    return place["text"]


def test_two_calls_in_one_function(places):
    place = places[f"MPI_Barrier at straight {at('straight to')}"]
    assert place["text"] == f"in straight, {at('straight from')}-{line('straight to')}"
    assert (place["function"], place["from_line"], place["to_line"]) == (
        "straight",
        line("straight from"),
        line("straight to"),
    )
    assert place["file"].endswith("places/shapes.c")


def test_a_function_that_was_inlined(places):
    expected = f"in inlined, {at('inlined from')}-{line('inlined to')}"
    assert text_before(places, "inlined to") == expected


def test_two_calls_in_different_functions(places):
    assert text_before(places, "enters") == (
        f"in main, {at('calls leaves')}-{line('calls enters')}; it starts at leaves "
        f"{at('leaves')} and ends at enters {at('enters')}"
    )


def test_a_loop_may_be_that_of_a_caller(places):
    assert text_before(places, "halo first") == (
        f"in halo, from {at('halo last')} round a loop to {at('halo first')}, or in the loop "
        f"around main {at('calls halo')}"
    )
    assert text_before(places, "alone") == (
        f"in the loop around alone {at('alone')}, or in that around main {at('calls alone')}"
    )


def test_of_several_predecessors_the_one_with_most_time_is_named(places):
    assert text_before(places, "joins") == f"in branches, {at('seldom')}-{line('joins')}"


def test_the_ends_of_the_run(places):
    assert text_before(places, "first") == f"in main, {at('init')}-{line('first')}"
    expected = f"after the last call, MPI_Barrier at main {at('last')}"
    assert places["MPI_Finalize"]["text"] == expected


def test_code_in_a_library_is_named_by_its_callees_and_the_users_line(places):
    place = places[f"MPI_Allreduce in solver_norm, from main {at('calls the library')}"]
    assert place["text"] == (
        f"in solver_run, from solver_exchange to solver_norm, under main {at('calls the library')}"
    )
    assert "file" not in place


def test_without_debug_information_the_callees_are_named(job, build):
    job.mpirun(2, build.launcher, build_with_solver(build, "shapes", "-g0"))
    texts = {place["text"] for place in places_of(job, "out").values() if place}
    assert "in main, from leaves to enters" in texts
    assert "in solver_run, from solver_exchange to solver_norm, under main" in texts


def test_without_paths_only_calls_in_one_function_have_lines(job, build):
    job.mpirun(2, build.launcher, "--no-call-paths", build_with_solver(build, "shapes"))
    places = places_of(job, "out")
    expected = f"in straight, {at('straight from')}-{line('straight to')}"
    assert text_before(places, "straight to") == expected
    assert text_before(places, "enters") == f"after MPI_Barrier at leaves {at('leaves')}"


def test_the_option_chooses_the_users_own_code(run):
    def allreduce(choice):
        wheres = places_of(run, "out", "--own-code", choice)
        (where,) = (where for where in wheres if "Allreduce" in where)
        return where

    by_default = f"MPI_Allreduce in solver_norm, from main {at('calls the library')}"
    assert allreduce(" Executable ,\n") == allreduce("*/places/SHAPES.*") == by_default
    assert allreduce("executable,solv*").startswith("MPI_Allreduce at solver+0x")
    assert "shapes" not in allreduce("none")
    folder = TESTS / "places"
    for choice in (folder, f"{folder}/", "places/", "./places/shapes.c", "tests/places/*", " "):
        assert allreduce(choice) == by_default, choice


def test_a_pattern_that_matches_nothing_gets_a_warning(run, build):
    assert run.report("tree", "--own-code", "None, solver,,shapes.c", "out").stderr == ""
    assert "'laces/'" in run.report("tree", "--own-code", "solver,laces/", "out").stderr
    command = [build.launcher, "--own-code", "executable,sovler", "--output", "typo"]
    run.mpirun(1, *command, build_with_solver(build, "shapes"))
    (warning,) = run.profile("typo")["warnings"]
    assert "'sovler', which matches no library" in warning


def test_the_setting_is_stored_with_the_profile(job, build):
    job.mpirun(2, build.launcher, "--own-code", "solver", build_with_solver(build, "shapes"))
    assert not [where for where in places_of(job, "out") if "from main" in where]
    assert [where for where in places_of(job, "out", "--own-code", "executable") if "from" in where]


def test_the_pairs_add_up_to_the_time_before_their_calls(run):
    sql = """SELECT SUM(p.time) AS pairs, v.time_before AS whole FROM predecessors p
             JOIN rank_values v ON v.rank = p.rank AND v.node = p.node GROUP BY p.rank, p.node"""
    rows = list(csv.DictReader(io.StringIO(run.report("query", "-f", "csv", sql, "out").stdout)))
    assert len(rows) >= 2 * 9
    for row in rows:
        assert float(row["pairs"]) == pytest.approx(float(row["whole"]), abs=1e-3)
