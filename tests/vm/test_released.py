# SPDX-License-Identifier: GPL-2.0
"""Today's module serves the last release's recorder and reader, and keeps its debugfs files."""

import subprocess
from pathlib import Path

import pytest
from guests import release_tree
from outcome import HOOKS, MS, Dump, only, where

pytestmark = pytest.mark.scenario("released", deep_hooks=HOOKS)


class ReadByRelease(Dump):
    def text(self, *arguments):
        binary = Path(release_tree(), "build/faultline")
        return subprocess.check_output([binary, *arguments, self.path], text=True)


@pytest.fixture(params=[Dump, ReadByRelease], ids=["read-today", "read-by-release"])
def reader(request, run):
    return lambda name: request.param(run.directory / name)


def test_the_recorder_was_the_releases(run):
    assert run.text("which.out") == "/tmp/released/faultline\n"
    for job in "packed", "raw", "flight":
        run.succeeded(job)


@pytest.mark.parametrize("name, job", [
    ("packed.data", "packed"), ("raw.data", "raw"), ("flight.data.1", "during-flight"),
    ("snapshot", "during-snapshot")])
def test_every_page_is_there(run, reader, name, job):
    dump = reader(name)
    dump.check_region(run.answer(job, "pages"))
    dump.check_accounts()
    assert dump.report["lost_events"] == 0


def test_waits_and_execs_are_there(run, reader):
    dump, held = reader("packed.data"), run.answer("held", "uffd")
    fault = only(dump.at(held["tid"], held["address"]))
    assert only(where(dump.waits_in(fault), reason="userfaultfd"))["duration_ns"] >= 20 * MS
    for answer in run.answers("execs"):
        assert where(dump.execs, pid=answer["pid"], result=answer["result"]), answer


def test_calls_are_there(reader):
    assert len(where(reader("packed.data").json("timeline"), name="__handle_mm_fault")) >= 200


def test_the_debugfs_files_are_as_they_were(run):
    modes = {Path(path).name: mode for path, mode in map(str.split, run.text("files").splitlines())}
    released = {"control": "600", "enable": "600", "snapshot": "400", "stats": "400"}
    assert modes.items() >= released.items()

    stats = dict(line.split(" ", 1) for line in run.text("stats").splitlines())
    released = {"state": "recording", "format": "1", "mode": "overwrite", "dropped": "0",
                "missed": "0", "untraced_tasks": "0", "unnamed_files": "0", "triggers": "0"}
    assert stats.items() >= released.items()
    assert stats["hook"] in HOOKS and stats["clock"] in ("tsc", "monotonic")
    assert int(stats["events"]) >= 200 and int(stats["files"]) >= 1
