# SPDX-License-Identifier: GPL-2.0
"""Each exec is seen once, with its path, result and phases."""

import errno

import pytest
from outcome import HOOKS, MS, only, where

pytestmark = pytest.mark.scenario("execs", hooks=HOOKS)


def exec_of(run, label):
    return only(where(run.dump("all").execs, pid=run.answer("all", label)["pid"]))


def held_execs(run):
    execs = run.dump("all").execs
    return [only(where(execs, pid=row["child"])) for row in run.answers("all", "held-exec")]


@pytest.mark.parametrize("form", ["plain", "missing", "forbidden", "malformed", "bad-pointer",
                                  "path-not-resident", "script", "at", "thread"])
def test_form(run, form):
    answer, call = run.answer("all", f"exec-{form}"), exec_of(run, f"exec-{form}")
    assert (call["path"], call["result"], call["open"]) == (answer["path"], answer["result"], False)


def test_forty_at_once(run):
    calls = held_execs(run)
    assert [call["result"] for call in calls] == [0] * 40
    assert max(c["start_ns"] for c in calls) < min(c["start_ns"] + c["duration_ns"] for c in calls)
    assert run.dump("all").report["lost_events"] == 0


def test_the_time_is_in_the_phase_that_was_held(run):
    for call in held_execs(run):
        assert call["phases"]["open"] >= 99 * MS


def test_the_wait_for_the_lease_has_its_stack_and_waker(run):
    holder = run.answers("all", "held-exec")[0]["tid"]
    for call in held_execs(run):
        # Under PREEMPT_RT the same function also sleeps on spinlocks.
        waits = [wait for wait in run.dump("all").waits_in(call)
                 if {"schedule_timeout", "__break_lease"} <= set(wait["stack"])]
        assert waits[-1]["waker_tid"] == holder
        assert waits[-1]["reason"] == "__break_lease"


def test_a_successful_exec_goes_through_every_phase(run, require):
    require("SECURITY")  # the header's phase begins at a security hook
    phases = exec_of(run, "exec-plain")["phases"]
    assert all(phases[name] for name in ("open", "args", "header", "teardown", "map"))


def test_a_failed_exec_tears_nothing_down(run, require):
    require("SECURITY")
    phases = exec_of(run, "exec-malformed")["phases"]
    assert phases["header"] and not phases.get("teardown") and not phases.get("map")


def test_times_add_up(run):
    run.dump("all").check_accounts()


def test_a_script_shows_its_interpreter(run):
    assert exec_of(run, "exec-script")["interpreter"] == run.answer("all", "exec-plain")["path"]
    assert exec_of(run, "exec-plain")["interpreter"] is None


def test_arguments_are_copied_by_faults_inside_the_exec(run):
    call = exec_of(run, "exec-plain")
    copies = where(run.dump("all").faults, pid=call["pid"], mode="gup")
    assert copies
    for fault in copies:
        assert fault["in_exec"]
        assert 0 <= fault["start_ns"] - call["start_ns"] <= call["duration_ns"]


def test_the_report_counts_them(run):
    dump = run.dump("all")
    # The shell, three workloads, 40 held, nine forms, and the 32-bit program's two.
    assert dump.report["execs"]["count"] == len(dump.execs) == 1 + 3 + 40 + 9 + 2
    assert dump.report["execs"]["failed"] == 5


def test_a_32_bit_program(run):
    dump = run.dump("all")
    pid = only(where(dump.execs, path="/tmp/bin/compat32"))["pid"]
    calls = [(call["path"], call["result"]) for call in where(dump.execs, pid=pid)]
    assert calls[1:] == [("/no/such/32", -errno.ENOENT), ("./nothing", 0)]
    dump.check_region({"pid": pid, "tid": pid, "kind": "anon", "mode": "user", "path_hex": "",
                       "address": 0x40000128, "count": 8, "stride": 4096})
