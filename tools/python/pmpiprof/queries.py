"""The results of `h5-report query` as pandas tables. Only it knows the findings' rules."""

from __future__ import annotations

import csv
import json
import os
import shutil
import subprocess
import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from .errors import ProfileError


def _viewer() -> str:
    """The one of this install, whose libraries may lie one or two folders below its prefix."""
    folders = [str(prefix / "bin") for prefix in list(Path(__file__).resolve().parents)[3:5]]
    found = shutil.which("h5-report", path=os.pathsep.join(folders)) or shutil.which("h5-report")
    if not found:
        raise ProfileError("findings, efficiencies and SQL need h5-report, which is not on PATH")
    return found


def _run(form: str, sql: str, paths: Sequence[str]) -> tuple[str, list[str]]:
    command = [_viewer(), "query", "--format", form, "--", sql, *paths]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    messages = [line.removeprefix("h5-report: ") for line in result.stderr.splitlines()]
    if result.returncode:
        raise ProfileError("\n".join(messages) or f"h5-report ended with {result.returncode}")
    return result.stdout, messages


def query(sql: str, paths: Sequence[str]) -> pd.DataFrame:
    answer, messages = _run("json", sql, paths)
    for message in messages:
        warnings.warn(message, stacklevel=3)
    rows = json.loads(answer)
    if rows:
        return pd.DataFrame(rows)
    # JSON without rows has no names of columns.
    return pd.DataFrame(columns=next(csv.reader(_run("csv", sql, paths)[0].splitlines())))
