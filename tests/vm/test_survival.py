# SPDX-License-Identifier: GPL-2.0
"""Hard times. A splat, a crash or a hang fails the run whatever these find."""

import signal

import pytest
from outcome import HOOKS, faultline, only, where

scenario = pytest.mark.scenario


@scenario("cycles", deep_cpus=4)
def test_load_record_unload_in_a_storm(run):
    run.succeeded("storm")
    jobs = [path.stem for path in run.directory.glob("cycle-*.status")]
    assert len(jobs) >= 2
    for job in jobs:
        dump, answer = run.dump(job), run.answer(job, "pages")
        dump.text("check")
        seen = dump.json("faults", "--list", "--pid", str(answer["pid"]))
        seen = [f for f in seen if 0 <= int(f["address"], 16) - answer["address"] < 49 * 4096 + 1]
        assert len(seen) <= answer["count"] <= len(seen) + dump.report["lost_events"]


@scenario("hotplug", deep_cpus=4)
def test_cpus_come_and_go(run):
    dump = run.dump("all")
    for job, cpu in (("on-0", 0), ("on-1", 1), ("on-last", int(run.text("last-cpu")))):
        for answer in run.answers(job):
            assert {fault["cpu"] for fault in dump.check_region(answer)} == {cpu}
    dump.check_accounts()


@scenario("killed", deep_hooks=HOOKS)
def test_a_killed_recorder_leaves_a_dump_that_opens(run):
    assert run.status("killed") == 128 + signal.SIGKILL
    dump = run.file("killed.data")
    assert {fault["comm"] for fault in where(dump.faults, pid=run.answers("pages")[0]["pid"],
                                             kind="anon")} >= {"pages"}
    assert faultline("check", dump.path).returncode == 1


@scenario("killed", deep_hooks=HOOKS)
def test_the_next_recording_works_and_the_hooks_come_off(run):
    run.check_pages("next")
    assert run.text("hooks-after") == run.text("hooks-before")


@scenario("full_disk")
def test_a_full_disk(run):
    assert run.status("full") == 1
    assert "No space left" in run.errors("full") and "small/full.data" in run.errors("full")
    assert run.file("full.data").report["faults"]["count"] > 1000
    assert run.text("hooks-after") == run.text("hooks-before")


@scenario("oom", deep_hooks=HOOKS)
def test_the_oom_killer(run):
    assert run.status("hog") == 128 + signal.SIGKILL
    dump, hog = run.dump("pressure"), run.answer("pressure", "hog")
    assert len(where(dump.faults, pid=hog["pid"], kind="anon")) > 3000
    assert where(dump.faults, open=True) == []
    run.check_pages("pressure")


@scenario("leaks", last=True, deep=True, needs="DEBUG_KMEMLEAK")
def test_nothing_leaks(run):
    run.succeeded("plain-auto")
    run.succeeded("plain-kretprobe")
    assert run.text("leaks") == ""


@scenario("privacy")
def test_an_ordinary_user_can_read_and_control_nothing(run):
    files = [line.split() for line in run.text("modes").splitlines()]
    assert len(files) >= 3
    assert all(int(mode, 8) & 0o077 == 0 and owner == "0" for mode, owner, _ in files)
    assert run.text("nobody.out") == ""
    assert run.errors("nobody").count("Permission denied") == 2 * len(files)


@scenario("privacy")
def test_the_dump_is_private_to_the_user_of_sudo(run):
    run.succeeded("sudo")
    assert only(run.text("owner").splitlines()) == "600 1234 5678"


@scenario("readers")
def test_rmmod_is_refused_while_a_reader_is_there(run):
    for job in ("rmmod-open", "rmmod-mapped", "rmmod-snapshot"):
        assert run.status(job) == 1
    assert run.answer("holder", "page")["events"] > 0
    run.file("snapshot").text("check")
    assert run.text("hooks-after") == ""


@scenario("nonsense")
@pytest.mark.parametrize("label", ["write", "start", "map"])
def test_nonsense_is_refused(run, label):
    run.succeeded("nonsense")
    assert where(run.answers("nonsense", label), error=0) == []


@scenario("nonsense")
def test_recording_works_after_nonsense(run):
    assert {row["what"] for row in run.answers("nonsense", "write")} >= {
        "control", "enable", "snapshot", "stats"}
    run.check_pages("after")


@scenario("no_memory", deep=True, needs="FAILSLAB")
@pytest.mark.parametrize("step", ["start", "start-kretprobe", "snapshot"])
def test_a_failed_allocation_at_each_step(run, step):
    answer = run.answer("failing", step)
    assert answer["refusals"] > 0 and answer["last_result"] == 0


@scenario("no_memory", deep=True, needs="FAILSLAB")
def test_recording_works_after_failed_allocations(run):
    run.succeeded("failing")
    assert run.text("hooks-after") == ""
    run.check_pages("after")
