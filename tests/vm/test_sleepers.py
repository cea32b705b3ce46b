# SPDX-License-Identifier: GPL-2.0
"""Faults and execs that outlast a recording."""

import pytest
from outcome import HOOKS, only, where

pytestmark = pytest.mark.scenario("sleepers", hooks=HOOKS)


def test_a_held_fault_is_open(run):
    dump, answer = run.dump("first"), run.answer("fault", "uffd")
    fault = only(dump.at(answer["tid"], answer["address"]))
    assert (fault["open"], fault["kind"]) == (True, "uffd")
    assert fault["blocked_ns"] > 0
    assert only(where(dump.waits_in(fault), reason="userfaultfd"))["open"]


def test_a_held_exec_is_open(run):
    call = only(where(run.dump("first").execs, pid=run.answer("exec", "held-exec")["child"]))
    assert call["open"] and call["result"] is None
    assert call["path"].endswith("/nothing")
    run.dump("first").check_accounts()


def test_the_next_recording_works(run):
    run.check_pages("second", "pages")


def test_a_fault_from_the_last_recording_does_not_mislead(run):
    answer = run.answer("late-fault", "uffd")
    faults = run.dump("second").at(answer["tid"], answer["address"])
    assert len(faults) <= 1
    for fault in faults:
        assert not fault["open"]
        assert 0 <= fault["start_ns"] < run.dump("second").report["duration_ns"]


def test_rmmod_returns_and_the_sleepers_wake_unharmed(run):
    assert run.status("rmmod-asleep") in (0, 1)
    for job in ("fault", "late-fault", "exec"):
        run.succeeded(job)
