# SPDX-License-Identifier: GPL-2.0
"""What a scenario left behind, and the checks that many tests make of it."""

import json
import os
import subprocess
from collections import defaultdict
from functools import cache, cached_property

from guests import ROOT

MS = 1_000_000
HOOKS = ("direct", "kretprobe")
BINARY = os.environ.get("FAULTLINE", ROOT / "build/faultline")


def faultline(*arguments):
    return subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True,
                          timeout=300, check=False)


def only(items):
    items = list(items)
    assert len(items) == 1, f"{len(items)} where one was expected: {items[:5]}"
    return items[0]


def where(rows, **fields):
    return [row for row in rows if all(row[name] == value for name, value in fields.items())]


def addresses(answer):
    return [answer["address"] + i * answer["stride"] for i in range(answer["count"])]


class Dump:
    def __init__(self, path):
        self.path = path

    @cache
    def text(self, *arguments):
        result = faultline(*arguments, self.path)
        assert result.returncode == 0, result.stderr
        return result.stdout

    @cache
    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--format", "json"))

    @property
    def report(self):
        return self.json("report")

    @property
    def faults(self):
        return self.json("faults", "--list")

    @property
    def execs(self):
        return self.json("execs", "--list")

    @property
    def waits(self):
        return self.json("waits", "--list")

    @cached_property
    def by_place(self):
        index = defaultdict(list)
        for fault in self.faults:
            index[fault["tid"], int(fault["address"], 16)].append(fault)
        return index

    def at(self, tid, address):
        return self.by_place.get((tid, address), [])

    def waits_in(self, span):
        """Those of a fault or an exec."""
        start, end = span["start_ns"], span["start_ns"] + span["duration_ns"]
        return [w for w in where(self.waits, tid=span["tid"]) if start <= w["start_ns"] <= end]

    def check_region(self, answer):
        """Each page has exactly the one fault that the workload said. Returns those."""
        # JSON shows a byte that is not UTF-8 as \xNN.
        path = bytes.fromhex(answer["path_hex"]).decode(errors="backslashreplace") or None
        faults = []
        for address in addresses(answer):
            fault = only(self.at(answer["tid"], address))
            expected = {name: answer[name] for name in ("pid", "kind", "mode")}
            expected.update(file=path, open=False)
            expected["offset"] = answer["offset"] + address - answer["address"] if path else None
            assert {name: fault[name] for name in expected} == expected
            faults.append(fault)
        return faults

    def check_accounts(self):
        """The dump is whole, and its times add up."""
        self.text("check")
        for fault in self.faults:
            if fault["duration_ns"] is not None:
                parts = [fault[name] for name in ("cpu_ns", "blocked_ns", "runnable_ns")]
                assert min(parts) >= 0 and sum(parts) == fault["duration_ns"], fault
        for call in self.execs:
            assert sum(filter(None, call["phases"].values())) == call["duration_ns"], call


class Outcome:
    """A scenario's directory. See `try` in lib.sh for the files of a job."""

    def __init__(self, directory, hook):
        self.directory = directory
        self.hook = hook

    def text(self, name):
        return (self.directory / name).read_text(errors="replace")

    def status(self, job):
        return int(self.text(f"{job}.status"))

    def errors(self, job):
        return self.text(f"{job}.err")

    def succeeded(self, job):
        assert self.status(job) == 0, f"{job}: status {self.status(job)}\n{self.errors(job)}"

    def answers(self, job, label=None):
        rows = [json.loads(line) for line in self.text(f"{job}.out").splitlines()]
        rows = where(rows, label=label) if label else rows
        assert rows, f"{job} printed no {label or 'answer'}\n{self.errors(job)}"
        return rows

    def answer(self, job, label):
        return only(self.answers(job, label))

    @cache
    def file(self, name):
        return Dump(self.directory / name)

    def dump(self, job):
        """Of a recording that must have gone well."""
        self.succeeded(job)
        return self.file(f"{job}.data")

    def check_pages(self, job, workload=None):
        """The recording is whole and has the faults of `pages`, its command unless one is named."""
        self.dump(job).check_region(self.answer(workload or job, "pages"))
        self.dump(job).check_accounts()

    def check_refusal(self, job, *words):
        """It failed with one line, which has the words."""
        assert 0 < self.status(job) < 128, self.errors(job)
        line = only(self.errors(job).splitlines())
        for word in words:
            assert word.lower() in line.lower()
