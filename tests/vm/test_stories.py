# SPDX-License-Identifier: GPL-2.0
"""explain, the timeline, the exports and the profiles, on a workload whose life is known."""

import json
from collections import Counter

import pytest
from outcome import faultline, only, where

pytestmark = pytest.mark.scenario("stories")


def functions(frames):
    return [frame["function"] for frame in frames]


def folded(dump, *options):
    lines = dump.text("stacks", "--folded", *options).splitlines()
    return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines)}


def test_both_ends_of_a_dropped_page(run):
    job, dump = run.answer("all", "refill"), run.dump("all")
    story = dump.json("explain", "--why", "madvise")
    assert story["out_of"] == job["pages"] * job["rounds"]
    assert story["caller"]["function"] == "fill_buffer"
    drop = story["drop"]
    assert (drop["op"], int(drop["address"], 16)) == ("madvise", job["buffer"])
    assert drop["caller"]["function"] == "release_buffer" and "main" in functions(drop["frames"])
    assert drop["start_ns"] < story["faults"][0]["start_ns"]
    text = dump.text("explain", "--why", "madvise")
    for words in "Freed by release_buffer, ", "MADV_DONTNEED", "fill_buffer (refill.c:", "steady":
        assert words in text


def test_a_retried_kernel_access_is_no_crash(run):
    text = run.dump("all").text("explain", "--kind", "invalid")
    assert "no error" in text and "signal or EFAULT" not in text and "attempt" not in text


def test_who_held_mmap_lock(run):
    dump = run.dump("contended")
    steps = [step for rank in range(1, 9)
             for step in dump.json("explain", str(rank), "--op", "any")["steps"]]
    held = [step for step in where(steps, name="mmap_lock") if step["waker_call"]]
    assert held and all(step["waker_stack"] for step in held)
    assert all(f"held the lock in {step['waker_call']}" in step["detail"] for step in held)


def test_other_operations_have_stories(run):
    job, dump = run.answer("all", "refill"), run.dump("all")
    fork = dump.json("explain", "--op", "fork")
    assert only(fork["ops"])["child_tid"] == job["child"]
    assert fork["caller"]["function"] == "run_child" and where(fork["steps"], type="phase")
    mmap = dump.json("explain", "--op", "mmap", "--during", "warm-up")
    assert int(only(mmap["ops"])["address"], 16) == job["populated"]
    assert len(where(mmap["steps"], type="fault")) == job["pages"]
    assert "4.00 KiB of /mnt/refill" in dump.text("explain", "--op=read", "--file=/mnt/refill")
    text = dump.text("explain", "--exec", "--file", "true")
    assert "Command  true 'two words'" in text and "\nLoader " in text


def test_the_timeline_has_every_operation_in_its_section(run):
    job, dump = run.answer("all", "refill"), run.dump("all")
    rows = dump.json("timeline")
    assert [row["name"] for row in where(rows, type="section")] == [
        "section: warm-up", "section: steady", "section: end"]
    types = Counter(row["type"] for row in rows)
    assert (types["fork"], types["exit"], types["exec"]) == (1, 2, 2)
    assert len(where(rows, type="madvise", section="steady", ns_pid=job["pid"])) == job["rounds"]
    loader = only(where(rows, name="phase: loader", pid=job["child"]))
    assert loader["duration_ns"] == only(where(dump.execs, pid=job["child"]))["loader_ns"]


def test_the_export_has_their_fields(run):
    job = run.answer("all", "refill")
    events = json.loads(run.dump("all").text("export", "--to", "chrome", "-o", "-"))["traceEvents"]
    slices = where(events, ph="X")
    refills = [event["args"] for event in slices if event["args"].get("why") == "madvise"]
    assert len(refills) == job["pages"] * job["rounds"]
    assert refills[0]["dropped_by"] == "release_buffer"
    assert "fill_buffer < main" in refills[0]["user_stack"]
    assert only(where(slices, name="exec: /bin/true"))["args"]["argv"] == "true 'two words'"
    assert len(where(slices, cat="section")) == 3


@pytest.mark.parametrize("job", ["all", "sampled"])
def test_callers_add_up_to_the_fault_time(run, job):
    dump = run.dump(job)
    total_ns = sum(fault["duration_ns"] for fault in dump.faults)
    assert sum(folded(dump, "--of", "callers").values()) == total_ns
    hot = {row["function"].split("`")[-1]: row["count"]
           for row in dump.json("hot", "--of", "callers")}
    by_caller = only(where(dump.json("faults", "--by", "caller"), caller="fill_buffer"))
    assert hot["fill_buffer"] == by_caller["total_ns"]
    estimated = "shares are estimated" in dump.text("gprof", "--of", "callers")
    # The access to the signal stack is made with faults turned off, and never has a stack.
    assert estimated == any(not (fault["user_stack"] or fault["in_exec"]) for fault in dump.faults
                            if fault["kind"] != "invalid")


def test_user_stacks_lie_under_faults_and_waits(run):
    dump = run.dump("all")
    stacks = folded(dump, "--of", "callers", "--during", "steady")
    assert any(stack.startswith("refill;_start;") and ";main;fill_buffer" in stack
               for stack in stacks)
    # Not the read: an emulated disk can answer before the task has left the CPU.
    assert any(stack.startswith("mmap_lock;") and ";fault;touch;" in stack
               and stack.endswith("__schedule")
               for stack in folded(run.dump("contended"), "--of", "waits"))


@pytest.mark.parametrize("form", ["plain", "full"])
def test_the_kernels_own_function_graph(run, form):
    path = run.file(f"graph-{form}.txt").path
    assert faultline("check", path).returncode == 0
    rows = json.loads(faultline("timeline", "--format", "json", path).stdout)
    calls = where(rows, name="__x64_sys_madvise", depth=0)
    assert len(calls) == run.answer("graphed", "refill")["rounds"]
    assert len(rows) == sum("(" in line for line in path.read_text().splitlines()[4:])
