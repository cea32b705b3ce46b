# SPDX-License-Identifier: GPL-2.0
"""`pages` and `prefetch` on a cold start of Python, judged by the disk's own counters."""

import pytest
from outcome import only, where

pytestmark = pytest.mark.scenario("cold_start")
SECTOR = 512


def disk_reads(run, job):
    """The requests and the bytes that the disk served during the job."""
    lines = run.text(f"{job}.disk").splitlines()
    before, after = ([int(number) for number in line.split()] for line in lines)
    return after[0] - before[0], (after[2] - before[2]) * SECTOR


def disk_waits(run, job):
    """Newer kernels count the waits for the host's files as I/O too."""
    return [wait for wait in where(run.dump(job).waits, iowait=True)
            if not wait["reason"].startswith("p9_")]


def copied_files(run, job):
    return [row for row in run.dump(job).json("pages") if row["file"].startswith("/mnt/")]


def test_a_prefetch_removes_nine_tenths_of_the_disk_waits(run):
    run.succeeded("prefetch")
    assert len(disk_waits(run, "cold")) > 20
    assert len(disk_waits(run, "warm")) <= 0.1 * len(disk_waits(run, "cold"))
    assert disk_reads(run, "warm")[0] <= 0.1 * disk_reads(run, "cold")[0]


def test_a_prefetch_reads_little_more_than_the_cold_start(run):
    assert 0 < disk_reads(run, "prefetch")[1] <= 1.25 * disk_reads(run, "cold")[1]


def test_what_was_read_is_what_the_disk_served(run):
    # The disk also serves directories and inodes, but not the blocks past a file's end.
    files, served = copied_files(run, "cold"), disk_reads(run, "cold")[1]
    assert 0.8 * served <= sum(row["read_bytes"] for row in files) <= served + 4096 * len(files)


def test_a_module_is_read_whole_and_the_interpreter_in_part(run):
    files = copied_files(run, "cold")
    module = only(row for row in files if "/__pycache__/argparse." in row["file"])
    assert module["touched_bytes"] == module["read_bytes"] == -(-module["size"] // 4096) * 4096
    assert module["unseen_bytes"] == 0
    python = only(where(files, file="/mnt/python/bin/python3"))
    assert 0 < python["unused_bytes"] < python["unseen_bytes"] < python["read_bytes"]


def test_a_warm_start_touches_the_same_modules(run):
    rows = run.dump("cold").json("pages", run.directory / "warm.data")
    modules = [row for row in rows if row["file"].endswith(".pyc")]
    assert len(modules) > 30
    assert {(row["dumps"], row["common_percent"]) for row in modules} == {(2, 100)}
