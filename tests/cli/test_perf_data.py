# SPDX-License-Identifier: GPL-2.0
"""Samples that the real perf records here, held to perf's reading of them and to known counts."""

import random
import re
import shutil
import struct
import subprocess
from collections import Counter

import pytest

from pt import elf

FAULTS = ("-e", "page-faults:u", "-c", "1")
# Room for every sample, even if perf gets no time to empty its buffer.
DWARF = (*FAULTS, "--call-graph", "dwarf,2048", "-m", "1024")
# From sampled.c: the faults by process and by the path to touch().
TOUCHED = {"main;load;touch": 100, "main;load;parse;touch": 300, "serve;touch": 70,
           "main;touch": 50}
SAMPLE = re.compile(r" *(\S+) +(\d+)/(\d+) +(\d+) +(\S+): *([0-9a-f]+)")


@pytest.fixture
def record(root, tmp_path):
    """Records the program to perf.data, and gives what it printed."""
    def run(*options, program=root / "build/perfdata/sampled-fp", piped=False):
        output = "-" if piped else "perf.data"
        result = subprocess.run(["perf", "record", "-N", "-o", output, *options, program],
                                cwd=tmp_path, capture_output=True, check=False)
        assert not result.returncode, result.stderr.decode()
        if piped:
            (tmp_path / "perf.data").write_bytes(result.stdout)
        return result.stderr.decode()

    return run


def script(directory, *options):
    return subprocess.run(["perf", "script", *options], cwd=directory, capture_output=True,
                          text=True, check=True).stdout


def perfs_totals(directory, event):
    """Samples and their weight, by thread and its name."""
    totals = Counter()
    for line in script(directory, "-G", "-F", "comm,pid,tid,period,event,ip").splitlines():
        comm, pid, tid, period, name, _ = SAMPLE.fullmatch(line).groups()
        if name.split(":")[0] == event:
            totals.update({(comm, int(pid), int(tid), "samples"): 1,
                           (comm, int(pid), int(tid), "weight"): int(period)})
    return totals


def our_totals(faultline, *options):
    totals, events = Counter(), faultline.json("events", *options, "perf.data")
    for event in events:
        task = event["comm"], event["pid"], event["tid"]
        weight = int(re.search(r"weight=(\d+)", event["detail"])[1])
        totals.update({(*task, "samples"): 1, (*task, "weight"): weight})
    times = [event["time_ns"] for event in events]
    assert times == sorted(times)
    return totals


def folded(faultline, *arguments, **options):
    lines = faultline("stacks", "--folded", *arguments, **options).stdout.splitlines()
    return {stack: int(count) for stack, count in (line.rsplit(" ", 1) for line in lines)}


def touched(stacks):
    found = Counter()
    for stack, count in stacks.items():
        if path := re.search(r";((main|serve);(\w+;)*touch)$", stack):
            found[path[1]] += count
    return found


@pytest.mark.parametrize("options, piped", [
    (("-g",), False),
    (("-g",), True),
    (("-g", "-z"), False),
    (("-g", "-z", "-d"), True),
    (("-g", "--threads"), False),
], ids=str)
def test_every_form_of_file_gives_the_known_faults(faultline, record, options, piped):
    record(*FAULTS, *options, piped=piped)
    stacks = folded(faultline, "perf.data")
    assert touched(stacks) == TOUCHED
    assert {stack.split(";")[0] for stack in stacks if ";serve;touch" in stack} == {"server"}
    assert faultline.json("check", "perf.data")[0]["whole"]


@pytest.mark.parametrize("options", [
    ("-e", "cpu-clock:u,page-faults:u", "-F", "5000", "-g"),
    ("-e", "cpu-clock:u,page-faults:u", "-c", "7", "--sample-cpu"),
    ("-e", "{page-faults,cpu-clock}:Su", "-c", "5", "--no-inherit"),
], ids=str)
def test_totals_equal_perfs(faultline, record, tmp_path, options):
    record(*options)
    for event in "cpu-clock", "page-faults":
        expected = perfs_totals(tmp_path, event)
        assert expected and our_totals(faultline, "--event", event) == expected
        weight = sum(value for key, value in expected.items() if key[3] == "weight")
        assert sum(folded(faultline, "--event", event, "perf.data").values()) == weight


@pytest.mark.parametrize("options", [(*FAULTS, "-d"), ("-e", "exceptions:page_fault_user")],
                         ids=str)
def test_a_fault_keeps_its_address(faultline, record, options):
    start = int(re.search(r"touched 300 at (\w+)", record(*options))[1], 16)
    details = [event["detail"] for event in faultline.json("events", "perf.data")]
    addresses = [int(re.search(r"address=(\w+)", detail)[1], 16) for detail in details]
    pages = range(start, start + 300 * 4096, 4096)
    assert [address for address in addresses if address in pages][:300] == list(pages)
    assert folded(faultline, "perf.data")["sampled-fp;touch"] == 450


def test_an_option_that_has_no_effect_is_named(faultline, record):
    record(*FAULTS)
    assert "--threads" in faultline("hot", "--threads", 2, "perf.data").stderr
    assert not faultline("hot", "--event", "page-faults", "--symfs", "/", "perf.data").stderr


def test_one_event_is_read_and_the_others_are_named(faultline, record):
    record("-e", "page-faults:u,cpu-clock:u", "-F", "5000")
    result = faultline("hot", "perf.data")
    assert "only the page-faults events, and not cpu-clock" in result.stderr
    assert "spin" in faultline("hot", "--event", "cpu-clock:u", "perf.data").stdout
    refusal = faultline("hot", "--event", "cycles", "perf.data", status=1).stderr
    assert "has no cycles events; --event can be: page-faults, cpu-clock" in refusal


@pytest.mark.parametrize("options, piped", [((), False), (("-z",), True)], ids=str)
def test_dwarf_stacks_are_unwound(faultline, record, root, options, piped):
    record(*DWARF, *options, program=root / "build/perfdata/sampled", piped=piped)
    stacks = folded(faultline, "perf.data")
    assert touched(stacks) == TOUCHED
    assert all(stack.startswith("sampled;_start;") for stack in stacks if "load;touch" in stack)


def test_a_stack_that_was_not_all_copied_is_marked(faultline, record, root):
    record(*FAULTS, "--call-graph", "dwarf,64", program=root / "build/perfdata/sampled")
    (stack,) = (stack for stack in folded(faultline, "perf.data") if stack.endswith("parse;touch"))
    assert stack.split(";")[1].startswith("[") and "_start" not in stack
    assert faultline.json("check", "perf.data")[0]["counters"]["cut_stacks"] >= 300


def test_every_profile_view_reads_it(faultline, record):
    record(*FAULTS, "-g")
    for command in ["flame", "-o", "-"], ["hot"], ["gprof"], ["timeline"]:
        assert "touch" in faultline(*command, "perf.data").stdout
    spans = {row["name"]: row["depth"] for row in faultline.json("timeline", "perf.data")}
    assert spans["parse"] == spans["load"] + 1


def test_kernel_frames_get_the_names_that_perf_gives(faultline, record, tmp_path):
    record("-e", "cpu-clock:k", "-c", "50000", "-g")

    def in_kernel(*arguments, **options):
        stacks = faultline.json("hot", *arguments, **options)
        return {row["function"]: row["count"] for row in stacks}

    theirs = in_kernel("-", stdin=script(tmp_path))
    ours = in_kernel("perf.data")
    assert sum(ours.values()) == sum(theirs.values())
    # Two names can share an address, and either may be picked.
    assert sum((Counter(ours) & Counter(theirs)).values()) > 0.7 * sum(theirs.values())

    (tmp_path / "other").write_text("ffffffff80000000 T everything\nffffffffff000000 T _etext\n")
    assert set(in_kernel("--kallsyms", "other", "perf.data")) == {"kernel`everything"}
    assert "nowhere" in faultline("hot", "--kallsyms", "nowhere", "perf.data", status=1).stderr


def test_a_program_that_has_moved_is_named_and_symfs_finds_it(faultline, record, root, tmp_path):
    shutil.copy(root / "build/perfdata/sampled-fp", tmp_path / "job")
    record(*FAULTS, "-g", program=tmp_path / "job")
    (tmp_path / "symfs").mkdir()
    (tmp_path / "job").rename(tmp_path / "symfs/job")
    assert "/job" in faultline("hot", "perf.data", env={"HOME": str(tmp_path)}).stderr
    assert touched(folded(faultline, "--symfs", "symfs", "perf.data")) == TOUCHED


def test_a_file_cut_short_gives_the_samples_before_the_cut(faultline, record, tmp_path):
    record(*FAULTS, "-g")
    whole = (tmp_path / "perf.data").read_bytes()
    (tmp_path / "cut.data").write_bytes(whole[:len(whole) // 2])
    assert 0 < sum(folded(faultline, "cut.data").values()) < sum(
        folded(faultline, "perf.data").values())
    assert "cut off" in faultline("check", "cut.data", status=1).stderr
    assert "PAGE-FAULTS" in faultline("hot", "cut.data").stdout


@pytest.mark.parametrize("options", [(*FAULTS, "-g", "-z"), (*DWARF, "-c", "20")], ids=str)
def test_no_corruption_crashes_it(faultline, record, tmp_path, options):
    record(*options)
    whole, chance = (tmp_path / "perf.data").read_bytes(), random.Random(1)
    for _ in range(4):
        data = bytearray(whole)
        for at in chance.sample(range(len(data)), 40):
            data[at] = chance.randrange(256)
        (tmp_path / "bad.data").write_bytes(data)
        result = faultline("stacks", "bad.data", status=(0, 1), text=False)
        assert result.returncode == 0 or "bad.data" in result.stderr


def test_the_processors_record_of_calls_is_a_stack(faultline, root, tmp_path):
    """This machine may have no LBR, so the sample is written out."""
    def packed(kind, misc, body):
        body += bytes(-len(body) % 8)
        return struct.pack("<IHH", kind, misc, 8 + len(body)) + body

    program = root / "build/perfdata/sampled"
    at = {name: start + 0x10004 for name, (start, _) in elf.functions(program).items()}
    ip_tid_chain_branches, user_call_stack, user_mark = 0x823, 0x801, 2**64 - 512
    attr = struct.pack("<IIQQQ40xQ48x", 0, 128, 0, 7, ip_tid_chain_branches, user_call_stack)
    calls = [(at["load"], at["touch"], 0), (at["main"], at["load"], 0)]
    sample = struct.pack("<QII4Q", at["touch"], 9, 9, 2, user_mark, at["touch"], len(calls))
    (tmp_path / "perf.data").write_bytes(
        b"PERFILE2" + struct.pack("<Q", 16) + packed(64, 0, attr)
        + packed(1, 2, struct.pack("<IIQQQ", 9, 9, 0x10000, 0x10000, 0) + bytes(program) + b"\0")
        + packed(9, 2, sample + b"".join(struct.pack("<3Q", *call) for call in calls)))
    assert folded(faultline, "perf.data") == {"main;load;touch": 7}


def test_what_cannot_be_read_is_refused_with_the_cause(faultline, record):
    record("-e", "page-faults:u", "-c", "1000000")
    assert "has no samples" in faultline("hot", "perf.data", status=1).stderr
    assert "big-endian" in faultline("hot", "-", stdin=b"2ELIFREP" + bytes(96), status=1).stderr
