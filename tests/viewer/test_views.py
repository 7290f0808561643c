"""The text views and the JSON export, on one real job and on one with many synthetic ranks."""

import json
import os
import pty
import re
import subprocess
import termios

import pytest

VIEWS = "summary tree flat sites ranks waits critical-path matrix sizes communicators files".split()
AWKWARD = 'say "%s"\\n\\x1b[31m\ufffd'


@pytest.fixture(scope="module")
def job(shared_job, build):
    shared_job.mpirun(3, build.compile("viewer/tour.c", "-O0", link=True))
    return shared_job


@pytest.fixture(scope="module")
def many(job, build):
    (job.folder / "many").mkdir()
    job.run(build.prefix / "tests/synthetic_spool", 1100, 20, "many/profile.spool")
    job.report("recover", "--quiet", "many")
    return "many"


def rows(text):
    """The cells of the first table in the text, with line numbers of sites left out."""
    lines = re.sub(r"(tour\.c):\d+", r"\1", text).split("\n\n")[0].splitlines()
    return [re.split(r"  +", line.strip()) for line in lines]


def table(job, *arguments):
    return rows(job.report(*arguments).stdout)


def seconds(text):
    number, unit = text.split()
    return float(number) * {"s": 1, "ms": 1e-3, "us": 1e-6}[unit]


def on_terminal(job, columns, *arguments, **env):
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (24, columns))
    env = job.env | {"TERM": "xterm", "NO_COLOR": ""} | env
    with subprocess.Popen([job.build.viewer, *arguments], stdout=slave, cwd=job.folder, env=env):
        os.close(slave)
        output = b""
        with open(master, "rb", buffering=0) as terminal, pytest.raises(OSError):
            while True:
                output += terminal.read(4096)
    return output.decode()


def test_tree_follows_paths(job):
    options = ["--filter", "isend", "--columns", "calls,bytes_sent", "--sort", "bytes_sent"]
    assert table(job, "tree", "--recorded", *options, "out") == [
        ["Path", "Calls", "Sent"],
        ["exchange", "3"],
        ["MPI_Isend at pass_on tour.c", "12", "24.0 KiB"],
        ["MPI_Isend at pass_on tour.c", "3"],
    ]


def test_sites_and_flat_join_paths(job):
    options = ["--metric", "bytes_sent", "--columns", "calls,min,max,max_rank", "--top", "1", "out"]
    values = ["15", "4.00 KiB", "12.0 KiB", "2"]
    assert table(job, "sites", *options)[1] == ["MPI_Isend at pass_on tour.c", *values]
    assert table(job, "flat", *options)[1] == ["MPI_Isend", *values]


def test_one_rank(job):
    options = ["--filter", "MPI_Recv", "--columns", "calls,bytes_received", "out"]
    assert table(job, "--rank", " 0 ", "FLAT", *options)[2] == ["MPI_Recv", "5", "12.0 KiB"]
    reports = [(job.folder / f"out/ranks/rank-{rank}.txt").read_text() for rank in range(3)]
    assert [AWKWARD in report for report in reports] == [False, False, True]
    assert re.search(r"Calls +Time +% run +Self .* Call min +Call max +Call stddev", reports[0])
    assert job.report("--rank", "1", "out").stdout == reports[1]


def test_ranks(job):
    listed = table(job, "ranks", "--node", "MPI_Isend", "--metric", "bytes_sent", "out")
    assert [(row[0], row[-1]) for row in listed[1:]] == [
        ("2", "12.0 KiB"),
        ("1", "8.00 KiB"),
        ("0", "4.00 KiB"),
    ]
    heading, host = table(job, "ranks", "--hosts", "out")
    assert (host[0], host[1]) == ("0-2", os.uname().nodename)
    assert host[heading.index("Received")] == "24.0 KiB"


def test_matrix(job):
    heat, pairs = job.report("matrix", "out").stdout.split("\n\n")[:2]
    assert heat.splitlines()[2:5] == ["   0 |  ##  |", "   1 |    ##|", "   2 |##    |"]
    assert [row[:4] for row in rows(pairs)[1:]] == [
        ["2", "0", "5", "12.0 KiB"],
        ["1", "2", "5", "8.00 KiB"],
        ["0", "1", "5", "4.00 KiB"],
    ]
    only = table(job, "matrix", "--rank", "1", "out")
    assert [row[:2] for row in only[1:]] == [["1", "2"], ["0", "1"]]


def test_sizes(job):
    assert [row[:3] for row in table(job, "sizes", "--filter", "MPI_Isend", "out")[2:]] == [
        ["0 B", "3", "20.0%"],
        ["1 to <2 KiB", "4", "26.7%"],
        ["2 to <4 KiB", "8", "53.3%"],
    ]


def test_communicators(job):
    options = ["--filter", "part", "--sort", "size", "--columns", "size,ranks,bytes_sent", "out"]
    assert table(job, "communicators", *options)[1:] == [
        ["part", "2", "2", "16 B"],
        ["part", "1", "1", "8 B"],
    ]


def test_communicators_state_the_time_that_none_of_them_has(job, build):
    program = build.compile("viewer/faults.c", "-O0", "-D_GNU_SOURCE", link=True)
    job.mpirun(1, program, "file_io", output="files only")
    listed = table(job, "flat", "--filter", "write_at", "--columns", "time", "files only")
    text = job.report("communicators", "files only").stdout
    unlisted = re.search(r"Not listed: (.*) in other MPI calls", text)[1]
    assert seconds(unlisted) >= seconds(listed[1][1])


def test_the_view_may_follow_the_profile(job):
    assert job.report("out", "tree", "--all").stdout == job.report("tree", "--all", "out").stdout


def test_files(job):
    text = job.report("files", "--sort", "rate", "--columns", "bytes_written,rate", "out").stdout
    site, written, rate = rows(text)[1]
    assert (site, written) == ("MPI_File_write_at at write_file tour.c", "6.00 KiB")
    assert rate.endswith("B/s")
    assert "6.00 KiB written and 0 B read" in text


@pytest.mark.parametrize("view", VIEWS)
def test_a_pipe_gets_no_escape_and_a_terminal_no_long_line(job, many, view):
    assert "\033" not in job.report(view, "--all", "out").stdout
    for profile in "out", many:
        for line in on_terminal(job, 60, view, profile, NO_COLOR="1").splitlines():
            assert "\033" not in line
            assert len(line) <= 60 or "See: " in line


def test_a_summary_with_many_findings_fits_one_screen(job, build):
    program = build.compile("viewer/faults.c", "-O0", "-D_GNU_SOURCE", link=True)
    logged = job.mpirun(2, program, "several", output="several").stderr
    assert job.report("--all", "several").stdout.count("See: ") >= 3
    for text in logged, on_terminal(job, 80, "several", NO_COLOR="1"):
        assert len(text.splitlines()) <= 24
        assert "\n1. " in text and "% run" in text


def test_a_terminal_gets_colour_but_not_from_names(job):
    text = on_terminal(job, 200, "tree", "out")
    assert "\033[1m" in text and "\033[31m" not in text and AWKWARD in text


def test_json_keeps_names_and_ignores_the_locale(job):
    text = job.report("export", "out", LC_ALL="de_DE.UTF-8").stdout
    assert text == job.report("export", "--format", " JSON", "out/profile.h5", LC_ALL="C").stdout
    profile = job.profile()
    assert [node["id"] for node in profile["nodes"]] == list(range(len(profile["nodes"])))
    assert profile.per_rank('say "%s"\n\033[31m\ufffd') == [0, 0, 1]
    assert profile["metadata"]["pmpiprof"]["program"] == "tour"
    assert [rank["bytes_sent"] for rank in profile["rank_details"]] == [4104, 8200, 12296]


def test_json_of_one_rank_goes_to_a_file(job):
    job.report("export", "--rank", "1", "--output", "one.json", "out")
    profile = json.loads((job.folder / "one.json").read_text())
    assert profile["rank_ids"] == [1]
    assert profile["messages"] == [{"from": 1, "to": 2, "count": 5, "bytes": 8192}]
    assert not [node for node in profile["nodes"] if node["name"].startswith("say")]


def test_many_ranks_are_folded(job, many):
    assert len(list((job.folder / many / "ranks").iterdir())) == 1024
    text = job.report("ranks", many).stdout
    assert len(rows(text)) == 34 and "Folded: 1,068 ranks" in text
    assert len(table(job, "ranks", "--all", many)) == 1101
    assert "A cell adds up 35 by 35 ranks" in job.report("matrix", many).stdout


def test_reports_of_ranks_that_are_gone_are_removed(job):
    for name in "rank-7.txt", "notes.txt":
        (job.folder / "out/ranks" / name).touch()
    job.report("recover", "out")
    names = sorted(path.name for path in (job.folder / "out/ranks").iterdir())
    assert names == ["notes.txt", "rank-0.txt", "rank-1.txt", "rank-2.txt"]


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("tre out", "Did you mean tree?"),
        ("tree --sort tme out", "Did you mean time?"),
        ("flat --metric bytes_snt out", "Did you mean bytes_sent?"),
        ("tree --columns calls,maxx out", "Did you mean max?"),
        ("tree --rank 3 out", "has no rank 3: it has ranks 0-2"),
        ("tree --rank -1 out", "--rank takes a whole number"),
        ("tree --depth 0 out", "--depth takes a whole number from 1"),
        ("ranks --node absent out", "no name or call site holds 'absent'"),
        ("ranks --metric time out", "--metric needs --node"),
        ("tree --deep out", "Try: h5-report tree --help"),
        ("tree", "too few arguments"),
        ("export out out", "does not take several profiles"),
        ("export --output out/profile.h5 out", "is the profile itself"),
        ("export --output absent/x.json out", "cannot write absent/x.json"),
        ("export --output /dev/full out", "No space left"),
        ("tmp", "tmp has no profile.h5, and is not the output folder"),
    ],
)
def test_a_bad_request_is_refused(job, arguments, message):
    result = job.report(*arguments.split(), status=2)
    assert message in result.stderr and not result.stdout


def test_a_folder_that_was_not_recovered_gives_the_command(job):
    (job.folder / "dead job").mkdir()
    (job.folder / "dead job/profile.spool").touch()
    for name in "dead job", "dead job/profile.h5":
        assert "Try: h5-report recover 'dead job'\n" in job.report("tree", name, status=2).stderr


@pytest.mark.parametrize(
    "flag, message", [("-DCRASH", "reading it crashed"), ("-DSPIN", "reading it does not end")]
)
def test_a_failure_inside_hdf5_names_the_file(job, build, flag, message):
    broken = build.compile("viewer/broken_hdf5.c", "-shared", "-fPIC", flag)
    stderr = job.report("out", status=2, LD_PRELOAD=broken).stderr
    assert "out/profile.h5" in stderr and message in stderr


def test_the_manual_has_every_view_and_option(job, build):
    page = (build.prefix / "share/man/man1/h5-report.1").read_text().replace("\\-", "-")
    for view in re.findall(r"^  ([a-z][a-z-]*) ", job.report("--help").stdout, re.MULTILINE):
        section = page.split(f"h5-report {view} [OPTION]")[1].split("\n.S")[0]
        options = re.findall(r"^  (?:-., )?(--[a-z-]+)", job.report(view, "--help").stdout, re.M)
        assert len(options) > 1
        assert {option for option in options if option not in section} <= {"--help"}


@pytest.mark.parametrize(
    "words, expected",
    [
        ("si", "sites sizes"),
        ("tree --d", "--depth"),
        ("export --format j", "json"),
        ("tree out --sort = bytes_re", "bytes_received bytes_read"),
    ],
)
def test_bash_completes(job, build, words, expected):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _h5_report; '
    script += 'echo "${COMPREPLY[@]}"'
    completion = build.prefix / "share/bash-completion/completions/h5-report"
    result = job.run("bash", "-c", script, completion, build.viewer, *words.split())
    assert result.stdout.strip() == expected
