# SPDX-License-Identifier: GPL-2.0
"""`explain` on dumps that were recorded from known workloads."""

from pathlib import Path

import pytest

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures/0.1.0"
DUMP = ["--symfs", FIXTURES / "symfs", FIXTURES / "packed.data"]


@pytest.fixture
def faults(faultline):
    return faultline.json("faults", "--list", *DUMP)


@pytest.mark.parametrize("rank", [1000, 1001, 1100])
def test_any_rank_is_found(faultline, faults, rank):
    """Past 1,000 it is found another way."""
    durations = sorted((fault["duration_ns"] for fault in faults), reverse=True)
    story = faultline.json("explain", rank, *DUMP)
    assert (story["rank"], story["out_of"]) == (rank, len(faults))
    assert story["faults"][0] in faults
    assert story["faults"][0]["duration_ns"] == durations[rank - 1]


def test_a_rank_past_the_last_is_refused(faultline, faults):
    errors = faultline("explain", len(faults) + 1, *DUMP, status=1).stderr
    assert f"{len(faults)} were timed in all" in errors


def test_a_fault_with_no_mapping_has_no_attempt(faultline, faults):
    count = sum(fault["kind"] == "invalid" for fault in faults)
    stories = [faultline.json("explain", rank + 1, "--kind", "invalid", *DUMP)
               for rank in range(count)]
    unmapped = [story for story in stories if story["faults"][0]["region"] is None]
    assert unmapped and all(story["steps"] == [] for story in unmapped)


def test_a_fixed_up_kernel_access_is_no_crash(faultline):
    kernel = faultline("explain", "--kind", "invalid", "--mode", "kernel", *DUMP).stdout
    user = faultline("explain", "--kind", "invalid", "--mode", "user", *DUMP).stdout
    assert "was ready for this access to fail" in kernel and "signal" not in kernel
    assert "signal" in user


def test_all_types_are_ranked_together(faultline, faults):
    execs = faultline.json("execs", "--list", *DUMP)
    story = faultline.json("explain", "--op", "any", *DUMP)
    (subject,) = story.get("faults") or story["execs"]
    assert story["out_of"] == len(faults) + len(execs)
    assert subject["duration_ns"] == max(row["duration_ns"] for row in faults + execs)


def test_a_type_that_the_dump_is_too_old_for(faultline):
    errors = faultline("explain", "--op", "fork", *DUMP, status=1).stderr
    assert "this recording has only faults and execs" in errors
