"""Holds a finding's figures to those of the command that it quotes."""

import re
import shlex

FIGURE = re.compile(r"(?<![\w.,:+])\d[\d.,]*(?:%| (?:[num]?s|[KMG]?i?B)\b|(?= times| calls?\b))")
LIMITS = {"1 KiB"}  # the rule's own, not measured


def assert_figures_are_quoted(job, finding):
    shown = " ".join(job.report(*shlex.split(finding["evidence"])[1:]).stdout.split())
    for figure in set(FIGURE.findall(finding["text"])) - LIMITS:
        assert re.search(rf"(?<![\d.,]){re.escape(figure)}(?![\d.,]\d)", shown), (finding, shown)
