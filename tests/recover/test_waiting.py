"""What the analysis of waiting may take in a recovery. tests/waits checks its figures."""

import re

from recover.mortals import Mortal
from recover.test_many import multiply, peak_kib_to_recover

FEW_STEPS, MANY_STEPS = 4000, 30000  # an excerpt holds all of the first, and not of the second


def recover(job, *flags, folder="out"):
    job.report("recover", *flags, folder)
    profile = job.profile(folder)
    return profile, [text for text in profile["warnings"] if "waiting" in text]


def test_the_warning_says_how_much_memory_it_takes(job):
    with Mortal(job, "finish", groups=[(1, ["--trace"])], steps=MANY_STEPS) as mortal:
        mortal.reach("ending")
    memory = "0"
    for outcome, measured in ("was not analysed: that", []), ("is estimated: .*", [False]):
        profile, (warning,) = recover(job, "--wait-memory", memory)
        assert [total["measured"] for total in profile["wait_totals"]] == measured
        assert {entry["rank"] for entry in profile["history"]} == {0}
        pattern = rf"the waiting {outcome} may take (\d+) MiB, .* allows {memory}"
        memory = re.fullmatch(pattern, warning)[1]
    profile, warnings = recover(job, "--wait-memory", memory)
    assert ([total["measured"] for total in profile["wait_totals"]], warnings) == ([True], [])
    said = job.report("recover", "--wait-memory", "lots", "out", status=2).stderr
    assert "--wait-memory takes a whole number" in said


def test_a_job_that_is_too_large_takes_no_memory_for_it(job):
    with Mortal(job, "finish", groups=[(1, [])], steps=FEW_STEPS) as mortal:
        mortal.reach("ending")
    few = peak_kib_to_recover(job, 2, "--wait-memory", 60)
    many = peak_kib_to_recover(job, 40, "--wait-memory", 60)
    assert many - few < 12_000
    assert any("was not analysed" in text for text in job.profile("40")["warnings"])
    assert "unless a warning gives another reason" in job.report("waits", "40").stdout


def test_a_job_without_logs_gets_no_warning(job):
    with Mortal(job, "finish", groups=[(1, ["--waits=off"])]) as mortal:
        mortal.reach("ending")
    assert recover(job, "--wait-memory", 0, folder=multiply(job, 3))[1] == []
