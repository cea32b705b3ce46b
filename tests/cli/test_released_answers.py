# SPDX-License-Identifier: GPL-2.0
"""Every CSV and JSON field is what release 0.1.0 gave for the same dump. Fields may be added.

Where the release was wrong or left something out, a file corrections/TOPIC.toml says so:

    [[correction]]
    reason = "Why the release's answer was wrong"
    query = "explain .* packed.data"     # a pattern for the start of the command line
    field = "kind"                       # a pattern for the name of a field that differs
    old = "other"                        # patterns for its values; each may be left out
    new = "huge"

In place of `field`, `added = { type = "fork|exit" }` names rows that are new, and `removed` rows
that are gone. A folded stack is a row with the fields `stack` and `count`.
"""

import csv
import io
import json
import re
import tomllib
from pathlib import Path

import pytest

import release_answers

CORRECTIONS = [correction for path in sorted(Path(__file__).parent.glob("corrections/*.toml"))
               for correction in tomllib.loads(path.read_text())["correction"]]
MISSING = "(missing)"


def matches(pattern, value):
    """Numbers, null and the like are matched as JSON writes them."""
    return re.fullmatch(pattern, value if isinstance(value, str) else json.dumps(value))


class Comparison:
    """Finds how the answers to one command line differ, other than by a correction."""

    def __init__(self, line, corrections):
        self.line = line
        self.corrections = [each for each in corrections if re.match(each["query"], line)]
        self.used = []

    def is_corrected(self, applies):
        found = list(filter(applies, self.corrections))
        self.used += found
        return bool(found)

    def without(self, change, rows):
        def is_named(row):
            return isinstance(row, dict) and self.is_corrected(
                lambda each: change in each and all(
                    matches(pattern, row.get(key)) for key, pattern in each[change].items()))

        return [row for row in rows if not is_named(row)]

    def of_values(self, old, new, path="", field=""):
        if old == new and type(old) is type(new):
            return
        if self.is_corrected(lambda each: "field" in each and matches(each["field"], field)
                             and matches(each.get("old", ".*"), old)
                             and matches(each.get("new", ".*"), new)):
            return
        if isinstance(old, dict) and isinstance(new, dict):
            for key, value in old.items():
                yield from self.of_values(value, new.get(key, MISSING), f"{path}.{key}", key)
        elif isinstance(old, list) and isinstance(new, list):
            old, new = self.without("removed", old), self.without("added", new)
            if len(old) != len(new):
                yield f"{path}: had {len(old)} items, has {len(new)}"
            for index, pair in enumerate(zip(old, new)):
                yield from self.of_values(*pair, f"{path}[{index}]", field)
        else:
            yield f"{path}: was {old!r:.200}, is {new!r:.200}"

    def of_csv(self, old_text, new_text):
        old, new = csv.DictReader(io.StringIO(old_text)), csv.DictReader(io.StringIO(new_text))
        columns = old.fieldnames or []
        if (new.fieldnames or [])[:len(columns)] != columns:
            yield f"the columns began {columns}, and are {new.fieldnames}"
        old, new = list(old), list(new)
        # In these a row stands for a field, so more may come.
        if self.line.startswith(("report", "check")):
            keys = ("section", "name") if self.line.startswith("check") else ("section",)
            known = {tuple(map(row.get, keys)) for row in old}
            new = [row for row in new if tuple(map(row.get, keys)) in known]
        yield from self.of_values(old, new)

    def of_answers(self, old, new):
        (old_status, old_text), (new_status, new_text) = old, new
        if old_status != new_status:
            yield from self.of_values(old_status, new_status, "the exit status", "status")
        elif old_text == new_text:
            return
        elif "--format csv" in self.line:
            yield from self.of_csv(old_text, new_text)
        elif "--folded" in self.line:
            yield from self.of_values(folded(old_text), folded(new_text))
        else:
            yield from self.of_values(json.loads(old_text or "null"),
                                      json.loads(new_text or "null"))


def folded(text):
    return [dict(zip(("stack", "count"), line.rsplit(" ", 1))) for line in text.splitlines()]


def test_every_field_is_the_releases(root):
    """With the plain build, which starts ten times as fast as the sanitised one."""
    problems, used = [], []
    for dump, answers in release_answers.saved().items():
        assert list(answers) == release_answers.QUERIES
        for query, old in answers.items():
            comparison = Comparison(f"{query} {dump}", CORRECTIONS)
            new = release_answers.ask(root / "build/faultline", query, dump)
            if found := list(comparison.of_answers(old, new)):
                problems.append(f"{comparison.line}: {found[0]} (1 of {len(found)})")
            used += comparison.used
    problems += [f"this correction changes nothing: {each['reason']}"
                 for each in CORRECTIONS if each not in used]
    if problems:
        pytest.fail("\n".join([f"{len(problems)} differences", *problems[:25]]), pytrace=False)


@pytest.mark.parametrize("form, old, new, corrections, differences", [
    ("json", '[{"a": 1}]', '[{"b": 2, "a": 1}]', [], 0),
    ("json", '[{"a": 1}]', '[{"a": 2}]', [], 1),
    ("json", '[{"a": null}]', '[{"b": null}]', [], 1),
    ("json", '[{"a": 1}]', '[{"a": 1}, {"a": 2}]', [], 1),
    ("json", '[{"a": 1}]', '[{"a": 2}, {"a": 1}]', [{"added": {"a": "2"}}], 0),
    ("json", '[{"a": 1, "b": 1}]', '[{"a": 2, "b": 2}]', [{"field": "a"}], 1),
    ("json", '[{"a": 1}]', '[{"a": 3}]', [{"field": "a", "new": "2"}], 1),
    ("csv", "a,b\n1,2\n", "a,b,c\n1,2,3\n", [], 0),
    ("csv", "a,b\n1,2\n", "a,c,b\n1,3,2\n", [], 1)])
def test_only_additions_and_corrections_pass(form, old, new, corrections, differences):
    comparison = Comparison(f"faults --format {form}",
                            [{"query": "faults", **each} for each in corrections])
    assert len(list(comparison.of_answers((0, old), (0, new)))) == differences
