"""Joins the files of page/ into one page, and writes it as C. Usage: embed.py FOLDER OUTPUT"""

import base64
import hashlib
import re
import sys
from pathlib import Path


def join_modules(folder: Path) -> str:
    """A page of one file cannot import, so the modules share one scope. main.js runs last."""
    files = sorted(folder.glob("*.js"), key=lambda file: (file.name == "main.js", file.name))
    script = "".join(file.read_text("utf-8") for file in files)
    return re.sub(r'^import [^;]*";\n|^export ', "", script, flags=re.MULTILINE)


def permit(text: str) -> str:
    """The source that allows this one element in a Content-Security-Policy."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def array(name: str, text: str) -> str:
    """Not a string, whose length C limits."""
    lines = (",".join(map(str, line)) for line in text.encode().splitlines(keepends=True))
    return f"const unsigned char {name}[] = {{\n" + ",\n".join(lines) + ",0};\n"


def main() -> None:
    folder, output = map(Path, sys.argv[1:])
    style, script = (folder / "page.css").read_text("utf-8"), join_modules(folder)
    parts = {
        "POLICY": f"script-src {permit(script)}; style-src {permit(style)}",
        "STYLE": style,
        "SCRIPT": script,
    }
    head, tail = (
        re.sub("@([A-Z]+)@", lambda found: parts[str(found[1])], half)
        for half in (folder / "page.html").read_text("utf-8").split("@DATA@")
    )
    texts = {"html_head": head, "html_tail": tail, "html_style": style}
    output.write_text("".join(array(name, text) for name, text in texts.items()))


if __name__ == "__main__":
    main()
