# SPDX-License-Identifier: GPL-2.0
"""Each fault is seen once, with its cause and place."""

import json
import shutil

import pytest
from guests import ROOT
from outcome import HOOKS, faultline, only, where

pytestmark = pytest.mark.scenario("faults", hooks=HOOKS)
WORKLOADS = ROOT / "build/vm/workloads/bin"

REGIONS = """
    pages anon-write anon-read anon-kernel anon-gup heap stack cow-zero-page cow-copied cow-reused
    huge-transparent huge-zero-page huge-reserved
    file-io file-io-private-write file-io-shared-write file-read file-execute file-gup
    file-cow file-cow-after-read file-write file-write-after-read file-write-kernel
    odd-name deleted-before deleted-after predecessor successor
    shmem-anonymous shmem-memfd namespace-read namespace-cow chroot-write
    swap-write swap-read swap-cache numa
    invalid-unmapped invalid-efault invalid-read-only invalid-execute invalid-past-end
    invalid-past-end-efault first-owner second-owner
""".split()
NEEDS = {"huge-transparent": "TRANSPARENT_HUGEPAGE", "huge-zero-page": "TRANSPARENT_HUGEPAGE",
         "numa": "NUMA_BALANCING"}


def faults_of(run, label):
    return run.dump("all").check_region(run.answer("all", label))


@pytest.mark.parametrize("label", REGIONS)
def test_region(run, require, label):
    if label in NEEDS:
        require(NEEDS[label])
    for fault in faults_of(run, label):
        assert fault["duration_ns"] > 0


def test_every_answer_is_checked(run):
    assert {row["label"] for row in run.answers("all") if "kind" in row} <= set(REGIONS)


def test_the_hook_is_the_one_asked_for(run):
    report = run.dump("all").report
    assert report["hook"] == run.hook
    assert report["clock"] in ("tsc", "monotonic")
    assert report["lost_events"] == 0


@pytest.mark.parametrize("mode", ["user", "kernel"])
def test_totals_equal_the_tracepoints(run, mode):
    counted = run.answer("all", "tracepoints")
    faults = where(run.dump("all").faults, mode=mode)
    assert sum(fault["pid"] != counted["pid"] for fault in faults) == counted[mode]


def test_other_tasks_are_left_out(run):
    assert where(run.dump("all").faults, pid=run.answer("outsider", "pages")["pid"]) == []


@pytest.mark.parametrize("label, region", [("heap", "heap"), ("stack", "stack"), ("pages", "anon")])
def test_anonymous_memory_is_named(run, label, region):
    assert {fault["region"] for fault in faults_of(run, label)} == {region}


@pytest.mark.parametrize("label, deleted", [("deleted-before", True), ("file-read", False)])
def test_deleted_files_are_marked(run, label, deleted):
    assert {fault["deleted"] for fault in faults_of(run, label)} == {deleted}


def test_a_read_from_disk_is_one_fault_with_retries(run):
    assert all(fault["retries"] >= 1 for fault in faults_of(run, "file-io"))
    assert all(fault["retries"] == 0 for fault in faults_of(run, "pages")[1:])


def test_mappings_made_by_exec_are_named(run):
    pid = run.answer("all", "named-code")["pid"]
    # The linker puts a static program's text at 0x400000 plus its offset in the file.
    text = [f for f in where(run.dump("all").faults, pid=pid, comm="named_code")
            if f["address"] == f["ip"] and int(f["ip"], 16) < 0x1000000]
    assert text
    for fault in text:
        assert fault["file"] == "/tmp/bin/named_code"
        assert fault["offset"] == int(fault["address"], 16) - 0x400000


def named_fault(run, job, dump, impostor_root=None):
    """The fault of named_code and the warnings, perhaps with another program in its place."""
    options = []
    if impostor_root:
        (impostor_root / "tmp/bin").mkdir(parents=True)
        shutil.copy(WORKLOADS / "pages", impostor_root / "tmp/bin/named_code")
        options = ["--symfs", impostor_root]
    answer = run.answer(job, "named-code")
    result = faultline("faults", "--list", "--format", "json", "--pid", answer["pid"], *options,
                       dump.path)
    return only(where(json.loads(result.stdout), address=hex(answer["address"]))), result.stderr


@pytest.mark.parametrize("binary", ["absent", "replaced"])
def test_user_code_has_symbol_and_line_from_the_dump_alone(run, tmp_path, binary):
    fault, _ = named_fault(run, "all", run.dump("all"), tmp_path if binary == "replaced" else None)
    assert fault["function"] == "workload::store(char*)"
    assert fault["source"].endswith("named_code.c")
    assert fault["line"] == run.answer("all", "named-code")["line"]


@pytest.mark.scenario("snapshot")
def test_a_binary_that_differs_is_not_used(run, tmp_path):
    fault, warnings = named_fault(run, "named", run.file("snapshot"), tmp_path)
    assert f"{int(fault['ip'], 16) - 0x400000:#x}" in fault["symbol"]
    assert fault["source"] is None
    assert "differs" in only(line for line in warnings.splitlines() if "named_code" in line)


def test_kernel_code_has_a_symbol(run):
    for fault in faults_of(run, "anon-kernel"):
        assert "put_user" in fault["symbol"]


def test_a_reused_pid_is_a_new_process(run):
    first, second = faults_of(run, "first-owner"), faults_of(run, "second-owner")
    assert first[0]["pid"] == second[0]["pid"]
    assert {fault["comm"] for fault in first} == {"renamed"}
    assert {fault["comm"] for fault in second} == {"reused_pid"}
    assert len(where(run.dump("all").json("faults", "--by", "pid"), pid=first[0]["pid"])) == 2


def test_times_add_up(run):
    run.dump("all").check_accounts()


@pytest.mark.parametrize("key", ["kind", "file", "exe", "comm", "pid", "ip", "cpu"])
def test_groups_add_up(run, key):
    dump = run.dump("all")
    groups = dump.json("faults", "--by", key)
    assert sum(row["count"] for row in groups) == dump.report["faults"]["count"] == len(dump.faults)
    assert sum(row["total_ns"] or 0 for row in groups) == dump.report["faults"]["total_ns"]


@pytest.mark.scenario("cache")
def test_a_cold_cache_shows_as_reads_from_disk(run):
    def reads(job):
        faults = where(run.dump(job).faults, kind="file-io")
        return [fault for fault in faults if fault["file"].startswith("/mnt/programs/")]

    assert len({fault["file"] for fault in reads("cold")}) == 3
    assert reads("warm") == []
    assert "file-io" in run.dump("cold").text("report")
    assert "disk read" in {wait["reason"] for wait in run.dump("cold").waits}
