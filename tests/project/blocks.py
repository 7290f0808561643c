"""Reads the blocks of code in the docs, and compares the output that they show with a real one."""

import re
import socket
from dataclasses import dataclass

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("tools/*/*.1.in"))]

FENCED = r"^ *```(?P<language>\w*)\n(?P<fenced>(?s:.*?))^ *```"
INDENTED = r"(?<=\n\n)(?P<indented>(?:    \S.*\n)+)"
OF_MAN_PAGE = r"^\.EX\n(?P<roff>(?s:.*?))^\.EE"

NUMBER = r"\d[\d,]*(?:\.\d+)?"
SIZE = rf"{NUMBER}\s+(?:[KMG]i)?B\b"

# What differs from one run to the next, and what stands for it.
VARYING = {
    r"; unreliable, as cores were shared": "",
    r"(?m)^\d\. (?=[A-Z])": "N. ",  # another finding may come first
    rf"{SIZE}/s": "RATE",
    rf"[~+-]?{NUMBER}\s+[num]?s\b": "TIME",
    rf"[<+-]?{NUMBER}%": "SHARE",
    r"(?<![\w.])\d+\.\d\d(?![\d.]|\s+(?:[KMG]iB|K)\b)": "RATIO",
}


@dataclass(frozen=True)
class Block:
    page: str
    language: str
    text: str

    def __str__(self):
        return f"{self.page}: {self.text.splitlines()[0]}"

    def transcript(self):
        """Pairs of a command and the output that is shown for it. None if it has no prompts."""
        if self.language or not self.text.startswith("$ "):
            return None
        return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", self.text, re.M)


def blocks_of(page):
    found, name = [], str(page.relative_to(ROOT))
    for match in re.finditer(f"{FENCED}|{INDENTED}|{OF_MAN_PAGE}", page.read_text(), re.M):
        if match["fenced"]:
            found.append(Block(name, match["language"], match["fenced"]))
        else:
            found.append(Block(name, "sh", match["indented"] or match["roff"].replace("\\-", "-")))
    return found


def steady_lines(text, varying):
    for pattern, stand_in in {**VARYING, **dict.fromkeys(varying, "")}.items():
        text = re.sub(pattern, stand_in, text)
    return [" ".join(line.split()) for line in text.splitlines() if line.strip() not in ("", "...")]


def lines_not_printed(shown, printed, varying=()):
    """The docs may leave lines out, and rows may come in any order. A paragraph may be wrapped
    elsewhere, so a line also counts if it and its neighbour are printed one after the other."""
    host = re.escape(socket.gethostname())
    wanted = steady_lines(shown, varying)
    lines = steady_lines(re.sub(rf"(?<= ){host}(?=\s)", "vm", printed), varying)
    flowing = f" {' '.join(lines)} "
    pairs = [f" {first} {second} " in flowing for first, second in zip(wanted, wanted[1:])]
    is_wrapped = [before or after for before, after in zip([False, *pairs], [*pairs, False])]
    return [line for line, wrapped in zip(wanted, is_wrapped) if line not in lines and not wrapped]


def json_keys(value):
    """Those of its objects, at any depth."""
    if isinstance(value, dict):
        return set(value) | json_keys(list(value.values()))
    return set().union(*map(json_keys, value)) if isinstance(value, list) else set()
