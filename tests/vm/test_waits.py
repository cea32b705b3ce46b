# SPDX-License-Identifier: GPL-2.0
"""What faults waited for, and who ended the wait."""

import pytest
from outcome import HOOKS, MS, only, where

pytestmark = pytest.mark.scenario("waits", hooks=HOOKS)


def held_fault(run):
    return only(run.dump("held").check_region(run.answer("held", "uffd")))


def test_the_held_fault_is_the_slowest(run):
    slowest = only(run.dump("held").json("faults", "--slowest", "1"))
    assert slowest["address"] == held_fault(run)["address"]


def test_its_time_is_what_the_workload_measured(run):
    fault = held_fault(run)
    # The dump's clock may run a little apart from the workload's.
    assert fault["duration_ns"] <= run.answer("held", "held")["at_most_ns"] * 1.01
    assert fault["blocked_ns"] >= 300 * MS * 0.99
    assert fault["runnable_ns"] >= 100 * MS * 0.99
    assert fault["retries"] >= 1


def test_the_handler_woke_it(run):
    wait = only(where(run.dump("held").waits_in(held_fault(run)), reason="userfaultfd"))
    assert wait["waker_tid"] == run.answer("held", "handler")["tid"]
    assert wait["duration_ns"] >= 300 * MS * 0.99
    stack = wait["stack"]
    assert stack.index("schedule") < stack.index("handle_userfault") < stack.index("exc_page_fault")


def test_explain_tells_the_story(run):
    story = run.dump("held").text("explain", "1")
    for word in ("held_fault", held_fault(run)["address"], "handle_userfault", "handler"):
        assert word in story


def test_waits_outside_faults_are_taken_only_when_asked(run):
    def naps(job):
        return [w for w in run.dump(job).waits if "do_nanosleep" in w["stack"]]

    assert not naps("held")
    handler = where(naps("asked"), tid=run.answer("asked", "handler")["tid"])
    # It may be preempted after it has set its timer, so the wait can be shorter than the nap.
    assert max(w["duration_ns"] for w in handler) >= 150 * MS


def test_contention_shows_as_mmap_lock(run):
    dump = run.dump("contended")
    for thread in run.answers("contended", "contender"):
        in_faults = [w for w in where(dump.waits, tid=thread["tid"])
                     if "exc_page_fault" in w["stack"]]
        assert len(in_faults) >= thread["sleeps"]
        assert where(in_faults, reason="mmap_lock")
    hammer = run.answer("contended", "hammer")["tid"]
    assert where(dump.waits, reason="mmap_lock", waker_tid=hammer)


def test_a_wait_for_mmap_lock_names_the_call_that_held_it(run):
    dump = run.dump("contended")
    hammer = run.answer("contended", "hammer")["tid"]
    calls = {"mmap", "madvise", "munmap", "mprotect"}
    waits = where(dump.waits, reason="mmap_lock", waker_tid=hammer, woken_by_interrupt=False)
    in_calls = [wait for wait in waits if wait["waker_call"] in calls]
    assert in_calls
    for wait in in_calls:
        assert any(wait["waker_call"] in frame for frame in wait["waker_stack"])
    # It also faults and makes threads, and the group may show any of that.
    group = only(where(dump.json("waits", "--by", "waker"), waker_tid=hammer))
    assert where(dump.waits, waker_tid=hammer, waker_call=group["waker_call"])


@pytest.mark.parametrize("job", ["held", "contended"])
def test_times_add_up(run, job):
    run.dump(job).check_accounts()
