"""Which functions a pattern chooses, as pmpiprof --list-functions shows it."""

import random
import re
import shutil

import pytest
from choosing.listing import Listing

SOLVES = ["flow::solve(int, int)", "solve(int, double)"]
SWEEP = "flow::Grid<int, double>::sweep(int, double)"
SWEEPS = ["flow::Grid<char, char>::sweep(char, char)", SWEEP]
FILL = "unsigned long flow::fill<double, 3>(double)"
FILLS = ["unsigned long flow::fill<char, 4>(char)", FILL]


def vec(*members):
    return [f"flow::Vec::{member}" for member in members]


@pytest.fixture(scope="module")
def program(build):
    return build.compile("choosing/names.cpp")


@pytest.fixture(scope="module")
def clones(build):
    return build.compile("choosing/clones.c", "-O0")


@pytest.mark.parametrize(
    "patterns, expected",
    [
        ("flow::solve", SOLVES[:1]),
        ("::solve@executable", SOLVES[1:]),
        ("solve@names", SOLVES),
        ("solve(int,double)", SOLVES[1:]),
        ("  solve ( int , double ) , ", SOLVES[1:]),
        ("solve(int, *)@names", SOLVES),
        ("solve@names,!flow::*", SOLVES[1:]),
        ("! flow::* , solve@names", SOLVES[1:]),
        ("flow::solve plain_c", ["flow::solve(int, int)", "plain_c"]),
        ("plain_c(int)", ["plain_c"]),
        ("flow::solve;plain_c;", ["flow::solve(int, int)", "plain_c"]),
        ("plain_\u200bc\u00a0,\u00a0solve(int,\u202fdouble)", ["plain_c", SOLVES[1]]),
        ("pl[a-c]in_?", ["plain_c"]),
        ("_ZN4flow5solveEii", SOLVES[:1]),
        ("Grid::sweep", SWEEPS),
        ("Grid<int, double>::sweep,plain_c", [SWEEP, "plain_c"]),
        ("flow::Grid<*>::*", SWEEPS),
        ("flow::fill", FILLS),
        ("flow::fill<double,3>", [FILL]),
        (FILL, [FILL]),
        ("flow::label(void)", ["flow::label[abi:v2]()"]),
        ("flow::label[abi:v2]() [clone .isra.0]", ["flow::label[abi:v2]()"]),
        ("hidden", ["(anonymous namespace)::hidden(int)"]),
        ("(anonymous namespace)::h*@names", ["(anonymous namespace)::hidden(int)"]),
        ("scale(double *)@names", ["scale(double*)"]),
        ("scale(double*,*)@names", ["scale(double*, int)"]),
        ("Vec::Vec,Vec::~Vec", vec("Vec()", "~Vec()")),
        ("Vec::size()", vec("size() const")),
        ("Vec::size() const", vec("size() const")),
        ("Vec::operator[]", vec("operator[](int)")),
        ("*Vec::operator[](*)", vec("operator[](int)")),
        ("Vec::operator*", vec("operator*(double)")),
        ("*Vec::operator\\*", vec("operator*(double)")),
        ("Vec::operator?(double)", vec("operator*(double)", "operator+(double)")),
        ("Vec::operator<,Vec::operator>", vec("operator<(int)", "operator>(int)")),
        ("Vec::operator <<", vec("operator<<(int)")),
        ("Vec::operator,,Vec::operator()", vec("operator()(int, int) const", "operator,(int)")),
        ("Vec::operator unsigned long", vec("operator unsigned long()")),
    ],
)
def test_a_pattern_chooses_these_functions(program, job, patterns, expected):
    assert Listing(job, patterns, program).chosen == sorted(expected)


def test_flags_add_up(program, job):
    assert Listing(job, "::solve@names", "--instrument=flow::solve", program).chosen == SOLVES


def test_with_no_pattern_the_program_is_listed(build, program, job):
    listed = job.run(build.launcher, "--list-functions", program).stdout
    assert listed == Listing(job, "*@names", program).text and SWEEP in listed


def test_a_file_may_come_from_any_editor(program, job):
    text = "\ufeff# Hot\r\n\r\n\t'solve(int, double)'  # the slow one\r\nGrid::sweep\r\n!*<char*"
    (job.folder / "hot.txt").write_bytes(text.encode())
    assert Listing(job, "hot.txt", program, flag="--instrument-file").chosen == [SWEEP, SOLVES[1]]


def test_each_listed_name_is_a_pattern_for_itself(program, job):
    """The C++ library has thousands of real names."""
    files = program, job.run("c++", "-print-file-name=libstdc++.so").stdout.strip()
    names = sorted(set(Listing(job, "*@stdc++", *files).patched))
    assert len(names) > 2000
    some = random.Random(1).sample(names, 400)
    (job.folder / "some.txt").write_text("\n".join(some))
    chosen = set(Listing(job, "some.txt", *files, flag="--instrument-file").chosen)
    assert set(some) <= chosen
    # Versions of one function may differ only in their tags.
    assert len(chosen) < 1.1 * len(some)


def test_clones_count_as_their_function(clones, job):
    listing = Listing(job, "relax", clones)
    assert listing.patched == [
        "relax",
        "relax [clone .constprop.0.isra.0]",
        "relax [clone .isra.0]",
    ]
    assert list(listing.left_alone) == ["relax [clone .part.0]"]
    assert Listing(job, "check@clones", clones).patched == ["check [clone .part.0]"]


def test_aliases_are_one_function(clones, job):
    assert len(Listing(job, "first_name,second_name", clones).chosen) == 1
    assert Listing(job, "first_name,!second_name", clones).chosen == []


def test_an_indirect_function_stands_for_its_versions(clones, job):
    assert "indirect function" in Listing(job, "picked", clones).left_alone["picked"]
    versions = [re.sub(r"\.\d+", "", name) for name in Listing(job, "versioned", clones).chosen]
    assert versions == ["versioned [clone .avx2]", "versioned [clone .default]"]


def test_fortran_goes_by_its_source_in_any_case(build, clones, job):
    if not build.compiler(job.folder / "any.f90").exists():
        pytest.skip("needs a Fortran compiler")
    program = build.compile("choosing/names.f90")
    for patterns in "Ocean::Advect,Old_Style", "ADVECT,old_style_", "__ocean_MOD_*,OLD_S*E":
        assert Listing(job, patterns, program).chosen == ["ocean::advect", "old_style_"]
    assert "write OCEAN::*" in Listing(job, "OCEAN", program, status=1).errors
    nested = build.compile("choosing/names.f90", "-O0")
    assert Listing(job, "inner", nested).chosen == ["inner"]
    assert Listing(job, "Advect::Inner", nested, status=1).errors.endswith("alone: write inner\n")
    expected = ["_QMtidesPturn", "waves_mp_travel_"]
    assert Listing(job, "Waves::Travel,TIDES::*", clones).chosen == expected


@pytest.mark.parametrize(
    "pattern, explanation",
    [
        ("Grid::sewep", f"Nearest: {SWEEP}; {SWEEPS[0]}"),
        ("PLAIN_C", "Nearest: plain_c"),
        ("flow::solve(long)", "Nearest: flow::solve(int, int)"),
        ("Mesh::sweep", f"Nearest: {SWEEP}"),
        ("Gird::*", f"Nearest: {SWEEP}"),
        ("Grid", "class, namespace or module. For its functions, write Grid::*"),
        ("flow::Vec", "write flow::Vec::*"),
        ("Grid.sweep", f"Nearest: {SWEEP}"),
        ("Grid->sweep", f"Nearest: {SWEEP}"),
        ("void hidden(int count)", "Nearest: (anonymous namespace)::hidden(int)"),
        ("const char *flow::solve(int a)", "Nearest: flow::solve(int, int)"),
        ("advance(const char*, unsigned)", "Nearest: flow::advance(char const*, unsigned int)"),
        ("melted_away", "probably inlined"),
        ("quite_unlike_any", "No name is near"),
        ("plain_c@nanes", "is called nanes (did you mean names?). plain_c is in names"),
        ("getpid", "is in libc.so.6, and is left alone, because the profiler itself"),
    ],
)
def test_a_pattern_that_matches_nothing_is_explained(program, job, pattern, explanation):
    listing = Listing(job, f"flow::solve,{pattern}", program, status=1)
    (line,) = listing.errors.splitlines()
    assert line.startswith(f"pmpiprof: no function to instrument matches '{pattern}'. ")
    assert explanation in line and listing.chosen == SOLVES[:1]


def test_a_class_that_chooses_only_its_constructors_is_pointed_out(program, job):
    listing = Listing(job, "Vec", program)
    assert listing.chosen == vec("Vec()") and "whole class, write Vec::*" in listing.errors
    assert Listing(job, "Vec::Vec,Vec(),Vec::*,plain_c", program).errors == ""


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_stripped_program_needs_its_own_debug_file(build, clones, job, build_id):
    shutil.copy(build.compile("choosing/names.cpp", f"-Wl,--build-id={build_id}"), job.folder)
    job.run("objcopy", "--only-keep-debug", "names", "names.debug")
    job.run("objcopy", "--strip-all", "--add-gnu-debuglink=names.debug", "names")
    assert Listing(job, "plain_c", "./names").patched == ["plain_c"]
    job.run("objcopy", "--only-keep-debug", clones, "names.debug")
    assert "names is stripped" in Listing(job, "relax", "./names", status=1).errors


def test_a_function_with_no_symbol_goes_by_its_address(program, job):
    address = re.search(r"0*(\w+) T plain_c", job.run("nm", program).stdout)[1]
    job.run("strip", program, "-o", "bare")
    assert Listing(job, f"bare+0x{address}", "./bare").patched == [f"bare+0x{address}"]
    assert Listing(job, f"bare+0x{int(address, 16) + 1:x}", "./bare").patched == []


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--instrument", "solve(int,*"], "'solve(int', which has a bracket that is not closed"),
        (["--instrument", "@libflow"], "write *@LIBRARY"),
        (["--instrument", "solve@"], "names no library"),
        (["--instrument", "a,!"], "names no function"),
        (["--instrument", "'a,b'"], "has a stray quote"),
        (["--instrument", "!std::*"], "every pattern excludes"),
        (["--instrument", "a" * 4096], "at most 4095 bytes"),
        (["--instrument", "a," * 1001], "over 1000 patterns"),
        (["--instrument-file", "absent"], "cannot read absent: No such file"),
        (["--instrument-file", "/dev/zero"], "is not text"),
        (["--instrument-file", "/dev/null"], "there is no pattern in /dev/null"),
        (["--list-functions", "/etc/passwd"], "is no program or library"),
    ],
)
def test_bad_input_is_refused_before_the_program_starts(build, job, flags, message):
    run = job.run(build.launcher, *flags, "echo", "started", status=2)
    assert message in run.stderr and run.stdout == ""


def test_a_damaged_library_does_no_harm(build, program, job):
    whole = build.compile("choosing/plugin.c", "-shared", "-fPIC").read_bytes()
    chance = random.Random(2)
    names = [f"./damaged{number}.so" for number in range(20)]
    for name in names:
        damaged = bytearray(whole)
        # The tables of symbols, their names and the sections come last.
        for _ in range(60):
            damaged[-chance.randrange(1, 4000)] = chance.choice([0, 255, chance.randrange(256)])
        (job.folder / name).write_bytes(damaged)
    listing = Listing(job, "*@damaged*,unknown_name", program, *names, status=1)
    assert "# In all" in listing.text and "\x1b" not in listing.text
