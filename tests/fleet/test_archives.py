"""h5-report fleet, and the other views of many profiles, over an archive of real jobs."""

import json
import os
import pwd
import re
import shutil
from html.parser import HTMLParser

import pytest
from harness import ROOT
from reading import by_layout

HOSTILE = "<img src=x onerror=alert(1)>&\x1b[2J"
DAY = "jobs/2025/03/01"


@pytest.fixture(scope="module")
def profiles(shared_job):
    job = shared_job
    program = job.build.compile("fleet/lopsided.c")
    shutil.copy(program, job.folder / HOSTILE)
    (job.folder / DAY).mkdir(parents=True)
    for number, ranks, path in [(41, 2, program), (42, 1, program), (43, 2, f"./{HOSTILE}")]:
        job.mpirun(ranks, job.build.launcher, path, 700, output=number, PBS_JOBID=number)
        shutil.copy(job.folder / f"{number}/profile.h5", job.folder / f"{DAY}/{number}.h5")
    return job.folder / "jobs"


@pytest.fixture
def day(job, profiles):
    shutil.copytree(profiles, job.folder / "jobs")
    return job.folder / DAY


def answer(job, *arguments, **options):
    return json.loads(job.report(*arguments, "--format", "json", **options).stdout)


def batch_jobs(job, sql="SELECT batch_job FROM runs", **options):
    return [row["batch_job"] for row in answer(job, "query", sql, "jobs", **options)]


def test_sql_has_the_summarys_findings_and_efficiencies(job, day):
    summary = answer(job, "summary", day / "41.h5")
    for operand in (day / "41.h5", "jobs"):
        run = answer(job, "query", "SELECT * FROM runs", operand)[0]
        assert {name: run[f"{name}_efficiency"] for name in summary["efficiency"]} == summary[
            "efficiency"
        ]
        assert (run["batch_job"], run["cores"]) == (41, 2)
        assert run["user"] == pwd.getpwuid(os.getuid()).pw_name
        rows = answer(job, "query", "SELECT * FROM findings WHERE run = 1", operand)
        keys = ("kind", "rank", "gain_seconds", "certain", "reliable", "text")
        assert rows and [[row[key] for key in (*keys, "location")] for row in rows] == [
            [finding[key] for key in (*keys, "where")] for finding in summary["findings"]
        ]
        assert run["lost_seconds"] == sum(row["gain_seconds"] for row in rows if row["is_main"])


def test_a_batch_job_is_found_by_number_and_by_text(job, day):
    for value in ("42", "'42'"):
        assert batch_jobs(job, f"SELECT batch_job FROM runs WHERE batch_job = {value}") == [42]


def test_the_loss_is_each_jobs_largest_sure_gain_on_all_its_cores(job, day):
    hours = lost = 0
    for path in day.iterdir():
        summary = answer(job, "summary", path)
        sure = [found for found in summary["findings"] if found["certain"] and found["reliable"]]
        hours += summary["ranks"] * summary["run_seconds"] / 3600
        lost += summary["ranks"] * max([0, *(found["gain_seconds"] for found in sure)]) / 3600
    fleet = answer(job, "fleet", "jobs")
    assert lost > 0 and (fleet["jobs"], fleet["skipped"]) == (3, [])
    assert (fleet["core_hours"], fleet["lost_core_hours"]) == pytest.approx((hours, lost))
    for part in ("programs", "users", "kinds", "worth_a_look"):
        assert sum(row["lost_core_hours"] for row in fleet[part]) == pytest.approx(lost)
    assert {row["name"]: row["jobs"] for row in fleet["programs"]} == {"lopsided": 2, HOSTILE: 1}
    assert answer(job, "fleet", "--afresh", "jobs") == fleet


@pytest.mark.unsanitized("it preloads a library before the sanitizer's")
@pytest.mark.parametrize("flag, cause", [("-DCRASH", "crashed"), ("-DSPIN", "does not end")])
def test_only_a_file_without_a_digest_needs_hdf5_and_cannot_end_the_view(job, day, flag, cause):
    broken = job.build.compile("viewer/broken_hdf5.c", "-shared", "-fPIC", flag)
    by_layout.write(day / "old.h5")
    fleet = answer(job, "fleet", "jobs", LD_PRELOAD=broken)
    assert fleet["jobs"] == 3 and re.fullmatch(f"{DAY}/old.h5 .*{cause}.*", *fleet["skipped"])


def test_a_changed_file_is_not_taken_for_its_digest(job, day):
    content = (day / "41.h5").read_bytes()
    # The first bytes are HDF5's signature.
    (day / "41.h5").write_bytes(b"x" + content[1:])
    assert batch_jobs(job) == [42, 43]
    (day / "41.h5").write_bytes(content[:-5])
    assert batch_jobs(job) == [41, 42, 43]


def spoil(day):
    """Returns what is said of each."""
    (day / "cut.h5").write_bytes((day / "41.h5").read_bytes()[:999])
    (day / "empty.h5").touch()
    os.mkfifo(day / "pipe.h5")
    (day / "link.h5").symlink_to("41.h5")
    (day / "loop").symlink_to("..")
    (day / "44.h5.AbCdEf.tmp").touch()
    by_layout.damage_rows(by_layout.write(day / "rows.h5"))
    (day / "died").mkdir()
    (day / "died/job.txt").touch()
    (day / "45.h5.0000abcd.part").touch()
    (day / ".unfinished-0/job-1").mkdir(parents=True)
    (day / "notes.txt").touch()
    return {
        ".unfinished-0/job-1": "the job died",
        "44.h5.AbCdEf.tmp": "still being written",
        "45.h5.0000abcd.part": "still being written",
        "cut.h5": "cut short",
        "died": "did not reach MPI_Finalize",
        "empty.h5": "empty",
        "link.h5": "a link",
        "loop": "a link",
        "pipe.h5": "not a regular file",
        "rows.h5": "damaged",
    }


def test_bad_jobs_are_named_and_skipped(job, day):
    sound, causes = answer(job, "fleet", "jobs"), spoil(day)
    fleet = answer(job, "fleet", "jobs")
    assert fleet | {"skipped": []} == sound
    sql = "SELECT DISTINCT batch_job FROM runs JOIN rank_values USING (run) ORDER BY 1"
    result = job.report("query", "-f", "csv", sql, "jobs")
    assert result.stdout.split()[1:] == ["41", "42", "43"]
    text = job.report("fleet", "jobs").stdout.split("== Skipped ==\n")[1]
    for lines in (fleet["skipped"], result.stderr.splitlines(), text.splitlines()):
        assert len(lines) == len(causes)
        for line, (name, cause) in zip(lines, causes.items()):
            assert f"{DAY}/{name}" in line and cause in line


def test_a_bad_profile_among_named_ones_keeps_its_number(job, day):
    rows = answer(job, "query", "SELECT run FROM runs", day / "41.h5", "absent", day / "42.h5")
    assert rows == [{"run": 1}, {"run": 3}]


def test_no_user_can_hide_a_shared_archive(job, day):
    (job.folder / "jobs").chmod(0o1777)
    (job.folder / "jobs/profile.h5").touch()
    assert batch_jobs(job) == [41, 42, 43]


def test_a_copy_counts_once(job, day):
    shutil.copy(day / "41.h5", day / "copy.h5")
    fleet = answer(job, "fleet", "jobs")
    assert fleet["jobs"] == 3
    assert fleet["skipped"] == [f"{DAY}/copy.h5 is the same job as {DAY}/41.h5"]
    assert batch_jobs(job) == [41, 42, 43]
    assert len(answer(job, "query", "SELECT run FROM runs", day / "41.h5", day / "copy.h5")) == 2


def test_jobs_that_may_not_be_read_take_one_line(job, day):
    # Root reads any file, unless it gives up that right.
    plain = [] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    if plain and job.run(*plain, "true", status=None).returncode:
        pytest.skip("root cannot give up its rights here")
    for name in ("41.h5", "42.h5"):
        (day / name).chmod(0)
    (day / "empty.h5").touch()
    result = job.run(*plain, job.build.viewer, "query", "SELECT batch_job FROM runs", "jobs")
    damaged, closed = result.stderr.splitlines()
    assert "empty.h5" in damaged and closed == "h5-report: skipped 2 that you may not read"
    fleet = json.loads(job.run(*plain, job.build.viewer, "fleet", "-f", "json", "jobs").stdout)
    assert ["Permission denied" in line for line in fleet["skipped"]] == [False, True, True]


def test_a_job_that_died_is_counted_and_listed(job, day):
    shutil.copy(ROOT / "tests/reading/format1/died.h5", day)
    fleet = answer(job, "fleet", "jobs")
    assert fleet["jobs"] == 4
    assert [(row["profile"], row["parallel_efficiency"]) for row in fleet["incomplete"]] == [
        (f"{DAY}/died.h5", None)
    ]
    assert "died.h5" in job.report("fleet", "jobs").stdout.split("ended early")[1]


def test_calipers_files_count_but_are_not_judged(job, day):
    ours = answer(job, "fleet", "jobs")
    old = shutil.copytree(ROOT / "tests/reading/cali", day / "old")
    fleet = answer(job, "fleet", "jobs")
    assert (fleet["jobs"], fleet["unjudged_jobs"], fleet["skipped"]) == (5, 2, [])
    assert fleet["core_hours"] == pytest.approx(ours["core_hours"] + (2 * 8 + 4 * 10) / 3600)
    assert fleet["lost_core_hours"] == pytest.approx(ours["lost_core_hours"])
    text = job.report("fleet", old).stdout
    assert "2 jobs from .cali files" in text and "No job has a finding" not in text
    sql = "SELECT seconds, (SELECT count(*) FROM nodes WHERE run = runs.run) AS nodes FROM runs"
    assert answer(job, "query", sql, old) == [
        {"seconds": 8, "nodes": 6},
        {"seconds": 10, "nodes": 4},
    ]
    result = job.report("archive", "--archive", "jobs", old / "statistics.cali", status=2)
    assert "Copy it into the archive" in result.stderr
    shutil.copy(ROOT / "tests/reading/format1/died.h5", old / "profile.h5")
    assert answer(job, "fleet", "jobs")["unjudged_jobs"] == 0


@pytest.mark.parametrize("form", ["text", "html"])
def test_the_hours_of_a_job_that_died_are_a_lower_bound(job, day, form):
    bound = re.compile(r"Of at least|Core-hours, at least")
    assert not bound.search(job.report("fleet", "-f", form, "jobs").stdout)
    shutil.copy(ROOT / "tests/reading/format1/died.h5", day)
    assert len(bound.findall(job.report("fleet", "-f", form, "jobs").stdout)) == 2


def test_days_choose_jobs(job, day):
    whole = answer(job, "fleet", "jobs")
    days = ("--since", f" {whole['first_date'][:10]} ", "--until", whole["last_date"][:10])
    assert answer(job, "fleet", *days, "jobs") == whole
    for option, text, cause in [
        ("--until", "2001/01/01", "no job of jobs started"),
        ("--since", "2999-01-01", "no job of jobs started"),
        ("--since", "2025-02-30", "takes a day"),
    ]:
        assert cause in job.report("fleet", option, text, "jobs", status=2).stderr


def test_nothing_to_show_is_an_error(job, day):
    for path in day.iterdir():
        path.write_bytes(b"text")
    for view in (["fleet"], ["query", "SELECT 1"], ["scaling"]):
        result = job.report(*view, "jobs", status=2)
        assert result.stderr.count("not an HDF5 file") == 3 and not result.stdout
        assert "absent" in job.report(*view, "absent", status=2).stderr


def test_no_job_is_overwritten(job, day):
    assert "profile itself" in job.report("fleet", "jobs", "-o", day / "42.h5", status=2).stderr


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.text += text


def test_users_text_stays_text(job, day):
    (day / "43.h5").rename(day / "$(touch made); <script>.h5")
    (day / "<script>\x1b.h5").touch()
    shown = HOSTILE.replace("\x1b", r"\x1b")
    text = job.report("fleet", "jobs").stdout
    job.report("fleet", "jobs", "-o", "fleet.html")
    page = Page((job.folder / "fleet.html").read_text())
    assert shown in text and shown in page.text and "\x1b" not in text + page.text
    assert "table" in page.tags and not page.tags & {"img", "script"}
    commands = re.findall("See: (.*)", text)
    assert any("touch" in command for command in commands)
    for command in commands:
        job.run("sh", "-c", command, PATH=f"{job.build.viewer.parent}:{os.environ['PATH']}")
    assert not (job.folder / "made").exists()


def test_scaling_and_the_page_take_an_archive(job, day):
    (day / "43.h5").write_bytes(b"")
    shutil.copy(ROOT / "tests/reading/format1/died.h5", day)
    for view in (["scaling"], ["export", "--format", "html"]):
        result = job.report(*view, "jobs")
        assert result.stdout == job.report(*view, f"{DAY}/41.h5", f"{DAY}/42.h5").stdout
        assert "43.h5 is empty" in result.stderr and "died.h5: the job did not" in result.stderr


def test_more_jobs_than_descriptors_with_a_planted_host_and_program(job, day):
    job.run(job.build.prefix / "tests/synthetic_archive", day / "42.h5", "many", 60)
    limited = ("sh", "-c", 'ulimit -n 30 && exec "$@"', "sh", job.build.viewer)
    result = job.run(*limited, "query", "-f", "csv", "SELECT count(*) FROM ranks", "many")
    assert result.stdout.split()[1:] == ["60"]
    small = job.folder / "small.h5"
    small.write_bytes(b"The digests alone are read.")
    job.run(job.build.prefix / "tests/synthetic_archive", small, "more", 2000)
    text = job.report("fleet", "more").stdout
    assert re.findall(r"^(.*): \d+% slower (\w+)", text, re.M) == [
        ("p3 of u3", "since"),
        ("node0007", "than"),
    ]
    assert "circle" in Page(job.report("fleet", "-f", "html", "more").stdout).tags


def test_pandas_has_findings_efficiencies_and_archives(job, day, monkeypatch):
    monkeypatch.syspath_prepend(job.build.prefix / "lib/python")
    pmpiprof = __import__("pmpiprof")
    summary = answer(job, "summary", day / "41.h5")
    with pmpiprof.read(day / "41.h5") as profile:
        assert profile.efficiency.dropna().to_dict() == summary["efficiency"]
        assert list(profile.findings["text"]) == [found["text"] for found in summary["findings"]]
    with pmpiprof.read(by_layout.write(job.folder / "plain.h5")) as profile:
        assert profile.findings.query("is_main")["gain_seconds"].empty
        assert profile.efficiency.isna().all()
    (day / "empty.h5").touch()
    with pytest.warns(UserWarning, match="empty.h5 is empty"):
        runs = pmpiprof.query("-- all\nSELECT * FROM runs", job.folder / "jobs")
    assert list(runs["batch_job"]) == [41, 42, 43]
    with pytest.raises(pmpiprof.ProfileError, match="no such column"):
        pmpiprof.query("SELECT nothing_known FROM runs", job.folder / "jobs")
