# SPDX-License-Identifier: GPL-2.0
"""Recording cgroups, containers and running services, and the settings that are noted of them."""

import pytest
from dump_contents import notes_of
from outcome import only, where

containers = pytest.mark.scenario("containers")
services = pytest.mark.scenario("services")


def pids(dump):
    return {fault["pid"] for fault in dump.faults}


@containers
def test_a_container_has_its_inner_pids_and_its_cgroup(run):
    dump, answer = run.dump("pod"), run.answer("job", "pages")
    assert answer["pid"] == 1
    pid = only({fault["pid"] for fault in where(dump.faults, comm="pages")})
    assert pid != 1
    for fault in dump.check_region({**answer, "pid": pid, "tid": pid}):
        assert (fault["ns_pid"], fault["cgroup"]) == (1, "/pod/job")


@containers
def test_a_cgroup_is_recorded_alone(run):
    dump = run.dump("pod")
    assert {fault["cgroup"] for fault in dump.faults} == {"/pod/job"}
    assert not pids(dump) & {run.answer("outsider", "ticker")["pid"],
                             run.answer("after", "pages")["pid"]}


@containers
def test_a_task_is_recorded_from_joining_to_leaving(run):
    dump, visitor = run.dump("pod"), run.answer("visitor", "ticker")
    ticks = dump.at(visitor["tid"], visitor["address"])
    assert ticks[0]["start_ns"] > where(dump.faults, comm="pages")[-1]["start_ns"]
    assert dump.report["duration_ns"] - ticks[-1]["start_ns"] > 290_000_000


@containers
def test_a_cgroup_by_its_mount_until_it_is_removed(run):
    run.check_pages("removed", "by-mount")
    assert "was removed" in run.errors("removed")


@containers
def test_a_limit_is_noted_with_the_cgroup_that_sets_it(run):
    notes = notes_of(run.dump("pod"))
    assert notes["cgroup.memory.max:/pod/job"] == str(200 << 20)
    assert notes["cgroup.memory.max.owner:/pod/job"] == "/pod"
    assert notes["cgroup.memory.high:/pod/job"] == "max"
    assert notes["cgroup.oom_kill:/pod/job"] == "0"


@containers
def test_cgroups_that_cannot_be_had(run):
    run.check_refusal("no-cgroup", "/no/such/cgroup", "/proc/PID/cgroup")
    run.check_refusal("only-v1", "only v1", "--tree")


@containers
def test_a_recorder_in_a_container_shows_the_pids_seen_there(run):
    assert run.answer("inside", "pages")["pid"] < 10
    run.check_pages("inside")


@containers
def test_selftest_in_a_pid_namespace(run):
    run.succeeded("selftest")


@services
def test_children_that_are_left_out_are_mentioned(run):
    assert pids(run.dump("alone")) == {run.answers("master")[0]["pid"]}
    assert "1 child process" in run.errors("alone") and "--tree" in run.errors("alone")


@services
def test_a_tree(run):
    family = {answer["pid"] for answer in run.answers("master")}
    assert len(family) == 3 and pids(run.dump("tree")) == family
    assert "--tree" not in run.errors("tree")


@services
def test_several_pids(run):
    assert pids(run.dump("both")) == {run.answer(job, "ticker")["pid"]
                                      for job in ("other", "outsider")}


@services
def test_only_the_allocators_variables_are_noted(run):
    notes = notes_of(run.dump("alone"))
    assert notes["environment"] == run.text("master.pid").strip()
    assert {name: notes[name] for name in notes if name.startswith("env.")} == {
        "env.MALLOC_ARENA_MAX": "3"}
