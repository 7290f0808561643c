"""The help, the man pages and the docs say the same."""

import fnmatch
import re

import pytest
from harness import ROOT

SETTINGS = ROOT / "docs/settings.md"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def words(text):
    return " ".join(text.split())


def flags_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def render(job, page):
    result = job.run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=2000n", page)
    assert result.stderr == ""
    return words(result.stdout)


@pytest.mark.parametrize("name", ["settings.md", "file-format.md", "query.md"])
def test_the_docs_have_the_current_tables(job, name):
    page = (ROOT / "docs" / name).read_text()
    emptied, count = re.subn(r"(?s)(<!-- \w+ begin.*?\n).*?(<!-- \w+ end)", r"\1\2", page)
    (job.folder / name).write_text(emptied)
    job.run(job.build.prefix / "tools/manual/write-manual", name, name)
    assert count and (job.folder / name).read_text() == page, "build the target update-docs"


def test_the_python_package_has_the_current_schema(job):
    current = job.run(job.build.prefix / "tools/manual/write-manual").stdout
    stored = (ROOT / "tools/python/pmpiprof/schema.json").read_text()
    assert stored == current, "build the target update-docs"


def test_the_help_and_the_docs_have_the_same_recipes(job):
    helped = job.run(job.build.launcher, "--help").stdout.split("Recipes, for --recipe:")[1]
    section = SETTINGS.read_text().split("<!-- recipes ")[1]
    rows = re.findall(r"^\| `(.*)` \| (.*) \| `(.*)` \|$", section, re.M)
    documented = " ".join(f"{name} {question} Sets {sets}." for name, question, sets in rows)
    assert rows and words(helped.split("\n\n")[0]) == documented


def test_the_architecture_names_each_function_that_is_defined_for_others():
    """test_exported.py holds exported.txt to the library."""
    section = (ROOT / "docs/architecture.md").read_text().split("## Interposed functions")[1]
    cells = re.findall(r"^\| (`.*?) \|", section.split("\n#")[0], re.M)
    patterns = set(re.findall(r"`(\S+)`", " ".join(cells))) - {"MPI_*", "mpi_*"}
    exported = re.findall(r"^\w+$", (ROOT / "tests/project/exported.txt").read_text(), re.M)
    passed_on = re.findall(r"EACH\((\w+)\)", (ROOT / "libpmpi/interpose/table.h").read_text())
    names = {name for name in exported + passed_on if not name.startswith("pmpiprof_")}
    assert [pattern for pattern in patterns if not fnmatch.filter(names, pattern)] == []
    assert {name for pattern in patterns for name in fnmatch.filter(names, pattern)} == names


def test_help_man_page_and_docs_agree(job):
    helped = job.run(job.build.launcher, "--help").stdout
    manual = render(job, job.build.prefix / "share/man/man1/pmpiprof.1")
    docs = SETTINGS.read_text()
    rows = re.findall(r"^\| `(--.*?)` \| `(PMPIPROF_\w+)` \| (.*) \|$", docs, re.M)
    assert ("--output PATH", "PMPIPROF_OUTPUT") in [row[:2] for row in rows]
    for flag, variable, meaning in rows:
        assert f"{flag} {meaning}" in words(helped)
        assert f"{flag}, {variable} {meaning}" in manual
    flags = set(re.findall(r"^  (?:-\w, )?(--\S+)", helped, re.M))
    assert flags == set(re.findall(r"^\| (?:`-\w`, )?`(--[^` ]+)", docs, re.M))
    assert {flag for flag in flags if flag not in manual} == set()


def test_each_program_has_a_man_page(job):
    for program in (job.build.launcher, job.build.viewer):
        page = job.build.prefix / f"share/man/man1/{program.name}.1"
        assert f"NAME {program.name} -" in render(job, page)


def test_the_index_lists_every_page_of_the_docs():
    index = (ROOT / "docs/README.md").read_text()
    assert {page.name for page in PAGES if f"({page.name})" not in index} == {"README.md"}


def test_the_viewers_help_and_the_docs_agree(job):
    views = re.findall(r"^  ([a-z][a-z-]*) ", job.report("--help").stdout, re.M)
    options = {view: flags_in(job.report(view, "--help").stdout) for view in views}
    docs = "".join(page.read_text() for page in PAGES)
    assert [
        view for view in views if f"`{view}`" not in (ROOT / "docs/reports.md").read_text()
    ] == []
    assert set().union(*options.values()) - flags_in(docs) == set()
    for view, rest in re.findall(r"(?:`|\$ )h5-report ([a-z][a-z-]*)\b([^`\n]*)", docs):
        assert flags_in(rest) <= options[view]


def headings(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    titles = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    for name, heading in re.findall(r"\]\(([^:#)]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not heading or heading in headings(target)


def test_the_docs_say_until_when_each_setting_can_change():
    table = (ROOT / "core/settings_table.c").read_text()
    deadlines = dict(re.findall(r"FIELD\((\w+)\), \.deadline = (\w+)", table))
    section = (ROOT / "docs/api.md").read_text().split("| Can change |")[1].split("| All others")[0]
    documented = {
        name: "UNTIL_FIRST_EVENT" if "first marker" in until else "UNTIL_THE_END"
        for names, until in re.findall(r"^\| (`.*?) \| (.*) \|$", section, re.M)
        for name in re.findall(r"`(\w+)`", names)
    }
    assert documented == deadlines
