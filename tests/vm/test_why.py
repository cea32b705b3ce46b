# SPDX-License-Identifier: GPL-2.0
"""Why each page was missing, and where its fault's time went, against the kernel's counters."""

import pytest

from outcome import addresses, only, where

pytestmark = pytest.mark.scenario("why")

REGIONS = """first never-used used-before-recording used-again munmap madvise mapped-over
    other-thread brk moved shrunk in-huge-page zero-page fork-copy fork-reuse file mapped-around
    clean-file evicted-file evicted-to-swap""".split()


@pytest.mark.parametrize("label", REGIONS)
def test_every_fault_in_a_region_has_its_why(run, require, label):
    if label == "in-huge-page":
        require("TRANSPARENT_HUGEPAGE")
    answer = run.answer("regions", label)
    for address in addresses(answer):
        fault = only(run.dump("why").at(answer["tid"], address))
        assert (fault["why"], fault["dropped_by"]) == (answer["why"], answer["dropped_by"] or None)


def test_no_fault_is_without_a_why(run):
    assert not where(run.dump("why").faults, why=None)


def passes(run, manner):
    faults = where(run.dump(manner).faults, file=f"/mnt/why/{manner}")
    return [[fault for fault in faults if fault["offset"] % 4096 == which] for which in (0, 1)]


def check_refaults(run, manner, second):
    """Gives how many pages were read again. The kernel counts only those whose eviction it still
    remembers, and a cgroup that is short of memory can forget most."""
    fills = [fill for fill in where(run.dump(manner).json("events"), type="fill")
             if fill["file"] == f"/mnt/why/{manner}" and fill["time_ns"] >= second[0]["start_ns"]]
    refaults = run.answer(manner, "evict")["refaults"]
    remembered = sum(fill["length"] for fill in where(fills, refault=True)) // 4096
    assert remembered == pytest.approx(refaults, abs=32)
    pages = sum(fill["length"] for fill in fills) // 4096
    assert pages > 500
    return pages


def test_evictions_are_the_cgroups_refaults(run):
    """With no read-ahead, each refault is a fault."""
    first, second = passes(run, "random")
    assert {fault["why"] for fault in first} == {"first"}
    assert {fault["why"] for fault in second} == {"evicted"}
    assert len(where(second, major=True)) == check_refaults(run, "random", second)
    assert all(fault["read_bytes"] == 4096 for fault in where(second, major=True))


def test_faults_that_read_ahead_under_a_limit_are_evictions_too(run):
    """The kernel counts each page that is read again, so it is the bytes that agree."""
    _, second = passes(run, "ahead")
    assert {fault["why"] for fault in second} == {"evicted"}
    pages = sum(fault["read_bytes"] for fault in second) // 4096
    assert pages == pytest.approx(check_refaults(run, "ahead", second), rel=0.05)
    assert len(second) < pages / 4


@pytest.mark.parametrize("manner", ["random", "ahead"])
def test_reclaim_and_readahead_do_not_overlap(run, manner):
    _, second = passes(run, manner)
    assert sum(fault["reclaim_ns"] for fault in second) > 0
    assert manner == "random" or sum(fault["readahead_ns"] for fault in second) > 0
    for fault in second:
        assert fault["reclaim_ns"] + fault["readahead_ns"] <= fault["duration_ns"]


def test_explain_tells_of_reclaim_and_why_an_attempt_was_retried(run):
    dump = run.dump("random")
    options = ["--file", "/mnt/why/random"]
    faults = sorted(where(dump.faults, file=options[1]), key=lambda fault: -fault["duration_ns"])
    rank = next(rank for rank, fault in enumerate(faults, 1)
                if fault["reclaim_ns"] and fault["retries"])
    text = dump.text("explain", str(rank), *options)
    assert "% reclaim (" in text and "4.00 KiB read from disk" in text
    assert "retried, as it let go of its lock while the page was read" in text


@pytest.mark.scenario("compaction", needs="TRANSPARENT_HUGEPAGE", deep=True)
def test_a_fault_compacts_when_the_kernel_counts_a_stall(run):
    touches = run.answers("compact", "compact")
    assert any(touch["stalls"] for touch in touches)
    for touch in touches:
        fault = only(run.dump("compact").at(touch["tid"], touch["address"]))
        assert (fault["compact_ns"] > 0) == (touch["stalls"] > 0)
