# SPDX-License-Identifier: GPL-2.0
"""What a recording covers, and how it ends."""

import signal

import pytest
from outcome import HOOKS, MS, addresses, only, where

scenario = pytest.mark.scenario


@scenario("attach")
@pytest.mark.parametrize("label", ["early-mapping", "early-thread", "late-child"])
def test_a_running_process(run, label):
    run.dump("attached").check_region(run.answer("early", label))


@scenario("attach")
def test_attaching_leaves_out_other_processes(run):
    pids = {answer["pid"] for answer in run.answers("early")}
    assert {fault["pid"] for fault in run.dump("attached").faults} == pids


@scenario("attach")
def test_sampling_can_be_turned_off(run):
    assert where(run.dump("attached").json("events"), type="sample") == []


@scenario("endings")
def test_the_status_is_the_commands(run):
    assert run.status("exit-7") == 7
    run.file("exit-7.data").check_region(run.answer("exit-7", "pages"))


@scenario("endings")
def test_the_last_line_sums_up(run):
    line = run.errors("exit-7").splitlines()[-1]
    assert "events" in line and "lost" in line and "exit-7.data" in line


@scenario("endings")
def test_a_duration(run):
    assert run.dump("timed").report["duration_ns"] >= 990 * MS
    run.dump("timed").check_accounts()


@scenario("endings")
def test_ctrl_c_leaves_a_good_dump(run):
    assert run.status("ctrl-c") == 128 + signal.SIGINT
    run.file("ctrl-c.data").check_region(run.answer("ctrl-c", "pages"))
    run.file("ctrl-c.data").check_accounts()


@scenario("endings")
def test_nothing_is_hooked_between_recordings(run):
    assert "handle_mm_fault" in run.text("hooks-during")
    assert run.text("hooks-before") == run.text("hooks-after") == ""


@scenario("loss", hooks=HOOKS)
def test_read_plus_lost_is_made(run):
    dump, made = run.dump("stalled"), run.answer("burst", "burst")
    pages = run.answer("burst", "pages")
    assert made["faults"] == pages["count"], "the workload made other faults too"
    read = len(dump.faults)
    assert 0 < read < made["faults"]
    # A preemption inside a fault is an event too.
    assert 0 <= read + dump.report["lost_events"] - made["faults"] <= made["preemptions"]
    assert [int(fault["address"], 16) for fault in dump.faults] == addresses(pages)[:read]
    assert "lost" in dump.text("report")


@scenario("snapshot")
@pytest.mark.parametrize("name", ["snapshot", "snapshot-stopped"])
def test_a_snapshot_is_an_input(run, name):
    dump = run.file(name)
    assert dump.report["faults"]["count"] > 100
    dump.check_region(run.answer("pages", "pages"))
    dump.check_accounts()


@scenario("snapshot")
def test_a_snapshot_has_the_open_fault(run):
    answer = run.answer("held", "uffd")
    assert only(run.file("snapshot").at(answer["tid"], answer["address"]))["open"]
    assert not only(run.file("snapshot-stopped").at(answer["tid"], answer["address"]))["open"]


@scenario("selftest")
def test_selftest(run):
    run.succeeded("selftest")
    assert " ns" in run.text("selftest.out")
