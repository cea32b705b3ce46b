# SPDX-License-Identifier: GPL-2.0
"""Each finding's advice, taken as printed, wins at least half of what the finding said it could.

The guest's clock counts instructions, so CPU times do not depend on the host.
"""

import pytest

from outcome import only, where

ICOUNT = "--icount"
own_workloads = pytest.mark.scenario("advice", vm=ICOUNT)
real_programs = pytest.mark.scenario("advice_programs", vm=ICOUNT, deep=True)


def finding_of(run, job, rule):
    findings = run.dump(job).report["findings"]
    assert rule in [finding["rule"] for finding in findings], findings
    return only(where(findings, rule=rule))


def check_advice(run, job, rule, *names):
    finding = finding_of(run, job, rule)
    for name in names:
        assert name in finding["text"]
    before, after = run.dump(job).report, run.dump(f"{job}-after").report
    won_ns = before["costs"]["cpu_ns"] - after["costs"]["cpu_ns"]
    # How long the disk takes is the host's doing, so only its CPU time can be held to account.
    faults = before["faults"]
    on_cpu = faults["cpu_ns"] / faults["total_ns"] if rule == "memory-limit" else 1
    assert won_ns >= finding["win_ns"] * on_cpu / 2
    assert not where(after["findings"], rule=rule)


@own_workloads
@pytest.mark.parametrize("job, rule, names", [
    ("malloc-trim", "malloc-trim", ["freed in release (habits.c:", "again in fill (habits.c:"]),
    ("malloc-mmap", "malloc-mmap", ["freed in release (habits.c:"]),
    ("dontneed", "dontneed", ["freed in discard (habits.c:"]),
    ("remap", "remap", ["freed in remap (habits.c:"]),
    ("zero-page", "zero-page", ["read_first (habits.c:"]),
    ("after-fork", "after-fork", ["fill (habits.c:"]),
    ("fork-to-exec", "fork-to-exec", ["run_helper (habits.c:", "32 forks"]),
    ("huge-pages", "first-touch", ["fill (habits.c:"]),
    ("huge-pages-off", "first-touch", ["fill (habits.c:"]),
    ("path-search", "path-search", ["nothing is sought", "640 failed execs"]),
    ("tiny-processes", "tiny-processes", ["nothing is started", "60 runs"]),
    ("slow-loader", "slow-loader", ["many_libraries loads", "3 starts"]),
    ("much-readahead", "much-readahead", ["/mnt/advice-large", "128 reads"]),
    ("memory-limit", "memory-limit", ["cgroup /advice", "memory.max of 4.00 MiB"]),
])
def test_advice_wins_what_it_promised(run, require, job, rule, names):
    if rule == "first-touch":
        require("TRANSPARENT_HUGEPAGE")
    check_advice(run, job, rule, *names)


@own_workloads
@pytest.mark.parametrize("job", ["little-readahead", "random-advice"])
def test_more_readahead_spares_most_reads(run, job):
    """The finding promises half of their time, which is the host's. So they are counted."""
    finding_of(run, job, "little-readahead")
    before, after = (where(run.dump(name).faults, file="/mnt/advice-small", major=True)
                     for name in (job, f"{job}-after"))
    assert len(after) <= len(before) / 4


@own_workloads
def test_the_limit_that_is_advised_is_enough_and_not_lavish(run):
    assert not where(run.dump("memory-limit-after").faults, why="evicted")
    advice = finding_of(run, "memory-limit", "memory-limit")["advice"]
    assert 6 < int(advice.split("`echo ")[1].split("M")[0]) <= 12


@own_workloads
def test_a_healthy_job_gets_no_advice(run):
    assert not [finding for finding in run.dump("healthy").report["findings"] if finding["advice"]]


@real_programs
@pytest.mark.parametrize("job, rule", [("python", "malloc-trim"), ("redis", "jemalloc-purge"),
                                       ("sqlite", "much-readahead"), ("compaction", "compaction")])
def test_advice_for_a_real_program_wins_what_it_promised(run, require, job, rule):
    if job == "compaction":
        require("TRANSPARENT_HUGEPAGE")
    check_advice(run, job, rule)


@real_programs
@pytest.mark.parametrize("job", ["python-start", "compile"])
def test_an_ordinary_program_gets_no_advice(run, job):
    assert not [finding for finding in run.dump(job).report["findings"] if finding["advice"]]
