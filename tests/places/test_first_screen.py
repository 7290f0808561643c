"""The summary and the views that it leads to name the user's code, and give advice that fits."""

import re

import pytest
from places.programs import flow, line_of, run_flow, view
from viewer.figures import assert_figures_are_quoted


def run(job, case, *flags, **options):
    program = job.build.compile("places/uneven.c", "-lm")
    job.mpirun(2, job.build.launcher, *flags, program, case, **options)


def first_finding(job):
    findings = view(job, "summary", "out")["findings"]
    return next(each for each in findings if each["kind"] != "shared_cores")


def share_of(label, text):
    (row,) = (row for row in text.splitlines() if label in row)
    return float(re.search(r"([\d.]+)%", row)[1])


@pytest.mark.unsanitized("the sampler is not run under a sanitizer")
def test_the_caller_of_a_mathematical_function_is_blamed(job):
    run(job, "sines", "--sample")
    finding = first_finding(job)
    assert (finding["where"], finding["rank"]) == ("assemble", 1)
    assert (
        f"function assemble uneven.c:{line_of('uneven', 'assemble')} (in main)" in finding["text"]
    )
    assert "Share that work out" in finding["text"]
    assert_figures_are_quoted(job, finding)


def test_a_rank_that_is_blocked_is_not_told_to_share_its_work(job):
    run(job, "inlined")
    text = first_finding(job)["text"]
    assert "often blocked" in text and "--sample" in text and "that work" not in text


@pytest.mark.unsanitized("the sampler is not run under a sanitizer")
def test_a_line_of_inlined_code_is_named_with_its_own_function(job):
    run(job, "inlined", "--sample")
    assert f"asleep in nap uneven.c:{line_of('uneven', 'nap')}" in first_finding(job)["text"]


def test_a_call_that_never_returned_is_no_other_code(job):
    run(job, "open_call", status=None)
    job.report("recover", "out")
    profile = job.profile()
    (call,) = profile["open"]
    share = 100 * call["seconds"] / (2 * profile["rank_totals"]["run_time"]["max"])
    summary = job.report("--all", "out").stdout
    for text in summary, job.report("tree", "out").stdout:
        assert share_of("calls that had not returned", text) == pytest.approx(share, abs=0.1)
    assert share_of("of it in MPI", summary) > share - 0.1 > 10
    shares = re.findall(r"(?m)^ *([\d.]+)% +[\d.]+ \w?s ", summary)
    assert sum(map(float, shares)) == pytest.approx(100, abs=1)

    own_share = 100 * call["seconds"] / profile["rank_details"][0]["run_time"]
    waiting, killed = (job.report("tree", "--all", "--rank", rank, "out").stdout for rank in "01")
    assert share_of("calls that had not returned", waiting) == pytest.approx(own_share, abs=0.1)
    assert "calls that had not returned" not in killed
    # Here every other row may be folded, or be no part of the run.
    folded = job.report("tree", "--rank", "0", "out").stdout
    assert share_of("calls that had not returned", folded) == pytest.approx(own_share, abs=0.1)


def test_a_site_in_a_library_has_the_line_that_reaches_it_most(job):
    run_flow(job, "library", 20, 0, 0, 60)
    origin = f", from velocity {flow('velocity ends')} and elsewhere"
    assert re.search(rf"MPI_Allreduce at .*{origin}", job.report("sites", "out").stdout)


def test_a_loop_may_be_in_any_caller(job):
    run(job, "deep_loop")
    assert re.search(
        r"loop around meet uneven.c:\d+, or in that around advance uneven.c:\d+ or further out\.$",
        first_finding(job)["text"],
    )


def test_a_narrow_table_keeps_the_call_and_the_users_line(job):
    run_flow(job, "library", 0, 0, 0, 60)
    line = f"from velocity {flow('velocity ends')}"
    table = job.report("--all", "out").stdout.split("% run")[1]
    assert f"  MPI_Allreduce in solver_norm, {line}\n" in table
    assert f"  code before MPI_Allreduce {line}\n" in table
