"""Writes h5-report's manual page: the template, with what the program's own --help says."""

import re
import subprocess
import sys
from pathlib import Path


def escape(text: str) -> str:
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")


def help_of(program: str, *view: str) -> str:
    return subprocess.check_output([program, *view, "--help"], encoding="utf-8")


def describe(paragraph: str) -> list[str]:
    """A paragraph with an indented line is a table or an example, and keeps its layout."""
    lines = [escape(line) for line in paragraph.splitlines()]
    if re.search(r"^ ", paragraph, re.MULTILINE):
        return [".PP", ".EX", *lines, ".EE"]
    return [".PP", *lines]


def section(program: str, view: str) -> list[str]:
    usage, *paragraphs = help_of(program, view).strip().split("\n\n")
    lines = [".SS " + escape(usage.split("\n")[1].strip().replace("OPTION…]", "OPTION]..."))]
    for paragraph in paragraphs:
        if paragraph.startswith("Application Options:"):
            for flags, meaning in re.findall(r"^  (-.*?)  +(.*)$", paragraph, re.MULTILINE):
                lines += [".TP", ".B " + escape(flags), escape(meaning)]
        elif not paragraph.startswith("Help Options:"):
            lines += describe(paragraph)
    return lines


def main(program: str, template: str, page: str) -> None:
    views = re.findall(r"^  ([a-z][a-z-]*) ", help_of(program), re.MULTILINE)
    text = "\n".join(line for view in views for line in section(program, view))
    Path(page).parent.mkdir(parents=True, exist_ok=True)
    Path(page).write_text(Path(template).read_text().replace("@VIEWS@", text), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
