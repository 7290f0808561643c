"""Holds each part's includes and undefined symbols to the one-way dependencies."""

import json
import re
import shlex
import subprocess
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest
from harness import ROOT

PLUMBING = {"glib", "sqlite"}
# Each may also use itself and libc.
MAY_USE = {
    "core": {"loaded"},
    "merge": {"core"},
    "exchange": {"core", "merge", "mpi"},
    "spool": {"core"},
    "io": {"core", "hdf5", "libdw", "otf2", "c++", *PLUMBING},
    "instrument": {"core", "zydis", "c++"},
    "libpmpi": {"core", "merge", "exchange", "spool", "mpi", "loaded", "itt"},
    "tools": {"core", "merge", "spool", "io", "hwloc", *PLUMBING},
}
# The folders of a part, lowest first. Each may use only itself and those before it. A file that is
# named here has a place apart from its folder's.
ORDER = {
    "core": ". profile match waits live python read record meter sample paths event marks run",
    "io": ". spool text cali hdf5 rank_view rank_walk tree export otf2",
    "tools": """launcher analysis viewer viewer/views viewer/reports recover archive compare query
        html fleet viewer/views/export viewer/main manual""",
}
# A library's headers and its symbols. Those that are loaded at run time lend no symbol.
LIBRARIES = {
    "mpi": (r"mpi(-ext)?\.h", r"(?i)(__)?(p?mpi[a-z]?|ompi)_.*|mpi(priv|fcmb|rinitf)\w+"),
    "hdf5": (r"hdf5.*|H5.*", r"H5.*"),
    "libdw": (r"elfutils/.*|(dwarf|libelf|gelf)\.h", r"(dwfl|dwarf|dwelf|g?elf)_.*"),
    "c++": (r"cxxabi\.h", r"__cxa_demangle"),
    "glib": (r"(glib|gio).*", r"g_.*|glib_.*"),
    "sqlite": (r"sqlite3\.h", r"sqlite3_.*"),
    "zydis": (r"Zydis/.*", r"Zydis.*"),
    "itt": (r"ittnotify\.h", r"__itt_.*"),
    "otf2": (r"otf2/.*", r"OTF2_.*"),
    "hwloc": (r"hwloc\.h", r"hwloc_.*"),
    "loaded": (r"papi\.h|cupti\w*\.h|libunwind\.h", r""),
}
FROM_LINKER = r"_GLOBAL_OFFSET_TABLE_|__dso_handle|__ehdr_start|_DYNAMIC|__(start|stop)_\w+|_?etext"


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def symbols(*arguments):
    lines = output("nm", "--portability", *arguments).splitlines()
    return {re.split("[ @]", line)[0] for line in lines if line and not line.endswith(":")}


def symbols_of_each(objects, *flags):
    """With one run of nm, which is slow to start."""
    found = {path: set() for path in objects}
    for line in output("nm", "--portability", "--print-file-name", *flags, *objects).splitlines():
        path, _, symbol = line.rpartition(": ")
        found[Path(path)].add(re.split("[ @]", symbol)[0])
    return found


def needed(path):
    return set(re.findall(r"\(NEEDED\).*\[(.*?)\.so", output("readelf", "--dynamic", path)))


def includes(path):
    return re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', (ROOT / path).read_text(), re.M)


class Parts:
    """Sorts the files of a build into the parts of MAY_USE."""

    def __init__(self, prefix):
        self.objects, self.targets, self.object_of = defaultdict(list), {}, {}
        for entry in json.loads((prefix / "compile_commands.json").read_text()):
            words = shlex.split(entry["command"])
            path = Path(entry["directory"], words[words.index("-o") + 1])
            source = Path(entry["file"])
            source = source.relative_to(prefix if source.is_relative_to(prefix) else ROOT)
            self.targets[source.with_suffix("")] = re.findall(r"(\w+)\.dir/", str(path))[-1]
            if source.suffix == ".c" and self.of_file(source) in MAY_USE:
                self.objects[self.of_file(source)].append(path)
                self.object_of[source] = path
        self.owners = defaultdict(list)
        for part, objects in self.objects.items():
            for name in symbols("--extern-only", "--defined-only", *objects):
                self.owners[name].append(part)
        self.libc = set()
        for name in ("libc.so.6", "libm.so.6", "libc_nonshared.a", "libgcc.a"):
            flag = "--extern-only" if name.endswith(".a") else "--dynamic"
            self.libc |= symbols(flag, output("cc", f"-print-file-name={name}").strip())

    def of_file(self, path):
        if path.parts[0] == "reduce":
            return self.targets.get(path.with_suffix(""), "merge")
        return "spool" if path.is_relative_to("io/spool") else path.parts[0]

    def of_include(self, name):
        if (ROOT / name).is_file():
            return self.of_file(Path(name))
        found = [key for key, (headers, _) in LIBRARIES.items() if re.fullmatch(headers, name)]
        return found[0] if found else None

    def of_symbol(self, name, user):
        if name in self.libc or re.fullmatch(FROM_LINKER, name):
            return None
        found = [key for key, (_, names) in LIBRARIES.items() if re.fullmatch(names, name)]
        owners = self.owners.get(name, found or ["an unknown library"])
        return min(owners, key=lambda owner: owner not in {user, *MAY_USE[user]})


@pytest.fixture(scope="module")
def parts(build):
    return Parts(build.prefix)


def climbs_out(path, name):
    """Only installed headers use "..", to find each other whatever the include path is."""
    installed = ROOT / "libpmpi/include"
    ends = (ROOT / path, (ROOT / path.parent / name).resolve())
    return ".." in name and not all(end.is_relative_to(installed) for end in ends)


@pytest.mark.parametrize("part", MAY_USE)
def test_includes(parts, part):
    files = [path.relative_to(ROOT) for path in ROOT.glob("[!b]*/**/*.[ch]")]
    files = [path for path in files if parts.of_file(path) == part]
    assert files
    wrong = [
        f"{path} includes {name}"
        for path in files
        for name in includes(path)
        if climbs_out(path, name) or parts.of_include(name) not in {None, part, *MAY_USE[part]}
    ]
    assert wrong == []


@pytest.mark.parametrize("part", MAY_USE)
def test_undefined_symbols(parts, part):
    used = {name: parts.of_symbol(name, part) for name in symbols("-u", *parts.objects[part])}
    assert used
    allowed = {None, part, *MAY_USE[part]}
    assert {name: owner for name, owner in used.items() if owner not in allowed} == {}


def uses_within(parts, top):
    """For each unit of a top folder, the other units there that it uses, each with a reason.

    A unit is a .c file with its .h, and is named by their path without the suffix.
    """
    files = [path.relative_to(ROOT) for path in sorted((ROOT / top).rglob("*.[ch]"))]
    objects = {path: parts.object_of[path] for path in files if path in parts.object_of}
    assert objects
    defined = symbols_of_each(objects.values(), "--extern-only", "--defined-only")
    undefined = symbols_of_each(objects.values(), "-u")
    definers = defaultdict(list)
    for path, compiled in objects.items():
        for name in defined[compiled]:
            definers[name].append(path)
    uses = defaultdict(dict)
    for path in files:
        used = {Path(name): "an include" for name in includes(path) if Path(name) in files}
        for name in undefined[objects[path]] if path in objects else ():
            used |= dict.fromkeys(definers[name], name)
        for other, reason in used.items():
            if other.with_suffix("") != path.with_suffix(""):
                uses[path.with_suffix("")][other.with_suffix("")] = reason
    return uses


def uses_against(order, uses):
    places = [Path(place) for place in order.split()]

    def level(unit):
        inside = unit.relative_to(unit.parts[0])
        return places.index(inside if inside in places else inside.parent)

    return [
        f"{unit} uses {other} by {reason}"
        for unit, others in uses.items()
        for other, reason in others.items()
        if level(other) > level(unit)
    ]


def find_circle(uses):
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        units = error.args[1][::-1]
        return [f"{a} uses {b} by {uses[a][b]}" for a, b in zip(units, units[1:])]
    return []


@pytest.fixture(scope="module")
def uses(parts):
    return {top: uses_within(parts, top) for top in ORDER}


@pytest.mark.parametrize("top", ORDER)
def test_a_folder_uses_only_those_before_it(uses, top):
    assert uses_against(ORDER[top], uses[top]) == []


@pytest.mark.parametrize("top", ORDER)
def test_no_files_form_a_circle(uses, top):
    assert find_circle(uses[top]) == []


def test_a_use_in_the_wrong_direction_is_found(uses):
    store, reader = Path("core/live/store"), Path("core/read/read")
    run = Path("core/run/run")
    assert uses["core"][run][reader] == "live_read_mapped"
    assert uses["core"][reader][Path("core/live/format")] == "an include"
    wrong = uses["core"] | {reader: {store: "a call"}, store: {reader: "a call back"}}
    back = "core/live/store uses core/read/read by a call back"
    assert uses_against(ORDER["core"], wrong) == [back]
    assert sorted(find_circle(wrong)) == [back, "core/read/read uses core/live/store by a call"]


def test_no_name_is_defined_by_two_parts(parts):
    """The linker would take either from the static libraries, in silence."""
    shared = {name: owners for name, owners in parts.owners.items() if len(owners) > 1}
    never_linked_together = ({"libpmpi", "tools"}, {"libpmpi", "io"})
    assert [
        name for name, owners in shared.items() if set(owners) not in never_linked_together
    ] == []


def test_the_library_needs_libc_alone(build):
    assert {name for name in needed(build.library) if not name.startswith("ld-linux")} == {"libc"}


def test_the_programs_need_no_mpi(build):
    assert needed(build.launcher) - {"libm"} == {"libc"}
    assert [line for line in output("ldd", build.viewer).split() if line.startswith("libmpi")] == []


def test_the_top_level_has_only_its_folders():
    if not (ROOT / ".git").exists():
        pytest.skip("only git knows which folders are the project's")
    files = output("git", "-c", f"safe.directory={ROOT}", "-C", ROOT, "ls-files").splitlines()
    folders = {file.split("/")[0] for file in files if "/" in file}
    assert folders == set(
        ".ci cmake core docs examples instrument io libpmpi reduce tests tools".split()
    )
