# SPDX-License-Identifier: GPL-2.0
"""`ops` and `costs`, against the workload's own clock and the kernel's account."""

import pytest

from outcome import only, where

pytestmark = pytest.mark.scenario("costs", vm="--icount")

PARTS = [f"{part}_ns" for part in "fork exec loader fault mapping exit other".split()]


def test_forks_add_up_to_the_parents_own_clock(run):
    timed = run.answer("job", "forks")
    forks = where(run.dump("job").json("ops", "--list"), op="fork", pid=timed["pid"])
    assert len(forks) == timed["count"]
    total_ns = sum(fork["duration_ns"] for fork in forks)
    assert 0.8 * timed["total_ns"] <= total_ns <= timed["total_ns"]
    for fork in forks:
        assert (fork["vfork"], fork["thread"], fork["caller"]) == (False, False, "time_a_fork")
        assert max(fork["phases"], key=fork["phases"].get) == "copy-memory"
    group = only(run.dump("job").json("ops", "--op", "fork", "--pid", timed["pid"]))
    assert (group["op"], group["count"], group["total_ns"]) == ("fork", len(forks), total_ns)


def test_a_mapping_call_has_its_range_and_caller(run):
    heap = run.answer("job", "forks")
    calls = where(run.dump("job").json("ops", "--list"), pid=heap["pid"], address=hex(heap["heap"]))
    assert [(call["op"], call["length"], call["advice"]) for call in calls] == [
        ("mmap", heap["size"], None), ("madvise", heap["size"], "nohugepage"),
        ("munmap", heap["size"], None)]
    assert calls[-1]["caller"] == "run_job"


def test_costs_agree_with_getrusage(run):
    account = run.answer("job", "children")
    rows = run.dump("job").json("costs", "--by", "pid")
    children_ns = sum(row["cpu_ns"] for row in rows if row["pid"] != account["pid"])
    assert children_ns == pytest.approx(account["cpu_ns"], rel=0.02)


@pytest.mark.parametrize("key", ["exe", "pid", "cgroup"])
def test_the_parts_of_costs_add_up_exactly(run, key):
    rows = run.dump("job").json("costs", "--by", key)
    whole = run.dump("job").report["costs"]
    for row in [*rows, whole]:
        assert sum(row[part] for part in PARTS) == row["cpu_ns"]
    for part in PARTS:
        assert sum(row[part] for row in rows) == whole[part] > 0


def test_the_report_starts_with_the_cost_and_the_caller(run):
    dump = run.dump("job")
    costs = dump.report["costs"]
    percent = 100 - 100 * costs["other_ns"] / costs["cpu_ns"]
    first_screen = "\n".join(dump.text("report").splitlines()[:24])
    assert f"{percent:.0f}% of the job's CPU time" in first_screen
    assert "run_job" in first_screen and "known_costs.c:" in first_screen


def test_execs_have_their_arguments_and_loader(run):
    dump = run.dump("job")
    execs = where(dump.execs, path="/usr/bin/true")
    assert [each["argv"] for each in execs] == [["/usr/bin/true", "an argument"]] * 5
    assert all(each["loader_ns"] > 0 for each in execs)
    assert dump.text("execs", "--tree").count("-true 'an argument'\n") == 5


@pytest.mark.scenario("cold_read", vm="--disk 64M,iops=200")
def test_a_report_names_the_option_that_shows_reads(run):
    assert "record --reads" in run.dump("cold").text("report")
    dump = run.dump("cold--reads")
    assert "record --reads" not in dump.text("report")
    cold = only(where(dump.json("ops", "--op", "read", "--by", "file"), file="/tmp/slow/cold"))
    assert cold["read_bytes"] == 2 << 20 and cold["blocked_ns"] > 0
    assert where(dump.json("ops", "--list"), op="lookup", file="/tmp/slow/cold")
