# SPDX-License-Identifier: GPL-2.0
"""Samples, and where each is known to have been taken. A sample's own stack is the witness."""

import pytest
from outcome import only, where

pytestmark = pytest.mark.scenario("samples")


def samples(run, **fields):
    found = []
    for event in where(run.dump("all").json("events"), type="sample", **fields):
        head, _, stack = event["detail"].partition(" stack=")
        frames = [frame.split(".")[0] for frame in stack.split(";") if frame]
        found.append({**event, "stack": frames, "inside": "inside=" in head,
                      **{word: word in head for word in ("fault", "exec", "user", "idle")}})
    return found


def under(function, found):
    found = [sample for sample in found if function in sample["stack"]]
    assert found, f"no sample under {function}"
    return found


def test_user_time_is_outside(run):
    found = where(samples(run, comm="in-user"), user=True)
    assert found
    assert not any(sample["inside"] or sample["stack"] for sample in found)


def test_a_system_call_is_outside(run):
    for sample in under("__x64_sys_getrandom", samples(run, comm="in-kernel")):
        assert not sample["inside"] or "exc_page_fault" in sample["stack"]


def test_inside_a_fault(run):
    found = samples(run, comm="in-faults")
    assert all(sample["fault"] for sample in under("__handle_mm_fault", found))
    assert not any(sample["inside"] for sample in under("__x64_sys_munmap", found))


def test_inside_an_exec(run):
    found = under("copy_strings", samples(run, comm="in-execs"))
    # A fault inside the exec is shown as the fault.
    assert all(sample["inside"] for sample in found)
    assert all(sample["exec"] for sample in found if "get_arg_page" not in sample["stack"]
               and "exc_page_fault" not in sample["stack"])


def test_every_cpu_is_covered_when_idle(run):
    idle = where(samples(run), idle=True)
    assert {sample["cpu"] for sample in idle} == {0, 1}
    assert {sample["pid"] for sample in idle} == {0}
    under("do_idle", idle)


def test_the_rate(run):
    assert only(run.dump("all").report["inputs"])["sample_hz"] == 997
    # A starved guest skips periods, so look at the commonest gap and not at the count.
    times = [sample["time_ns"] for sample in samples(run, cpu=0)]
    gaps = sorted(later - earlier for earlier, later in zip(times, times[1:]))
    assert len(gaps) <= run.dump("all").report["duration_ns"] * 997e-9 + 1
    assert gaps[len(gaps) // 10] < 1.1e9 / 997
