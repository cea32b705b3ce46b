# SPDX-License-Identifier: GPL-2.0
"""User stacks, against programs whose chains of callers are known, and against perf's."""

import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import pytest

from guests import ROOT
from outcome import HOOKS, MS, only, where

sys.path.append(str(ROOT / "tests"))

from fuzz.corpus import chunks_of  # noqa: E402

PAGE = 4096
SECRET = b"open-sesame-on-the-stack"
MAIN = ["chains", "main"]
OWN = re.compile(r"(by|in)_\w+|recurse|chains|main|\w+_plugin|plugin_touch|JS:.*")


def faults_of(dump, answer):
    """One for each page of a workload's region."""
    end = answer["address"] + answer["count"] * PAGE
    faults = [fault for fault in where(dump.faults, tid=answer["tid"])
              if answer["address"] <= int(fault["address"], 16) < end]
    assert len(faults) == answer["count"]
    return faults


def own_frames(fault):
    """The C library's frames depend on its version, and on the processor."""
    assert fault["user_stack_cut"] is False, fault
    return [name for name in fault["user_stack"] if OWN.fullmatch(name)]


@pytest.mark.scenario("stacks", deep_hooks=HOOKS)
def test_every_fault_has_its_known_chain(run):
    chains = {
        "memset": ["by_memset", *MAIN],
        "memcpy": ["by_memcpy", *MAIN],
        "read": ["by_read", *MAIN],
        "mlock": ["by_mlock", *MAIN],
        "vdso": ["by_vdso", *MAIN],
        "recursion": ["by_memset", *["recurse"] * 200, *MAIN],
        "thread": ["by_memset", "in_thread"],
        "handler": ["by_memset", "in_handler", *MAIN],
        "child": ["by_memset", "in_child", *MAIN],
        "first_plugin.so": ["first_plugin", "plugin_touch", "in_plugin", *MAIN],
        "other_plugin.so": ["other_plugin", "plugin_touch", "in_plugin", *MAIN],
        "jit": ["JS:*compiled", "in_jit", *MAIN],
    }
    assert len({answer["address"] for answer in run.answers("chains", "loaded")}) == 1
    for label, chain in chains.items():
        for fault in faults_of(run.dump("chains"), run.answer("chains", label)):
            assert (own_frames(fault), fault["caller"]) == (chain, chain[0]), label
    run.dump("chains").check_accounts()


@pytest.mark.scenario("stacks")
def test_the_caller_has_its_source_line(run):
    line = run.answer("chains", "line")["line"]
    for fault in faults_of(run.dump("chains"), run.answer("chains", "memset")):
        assert fault["caller_source"].endswith("/callers.c") and fault["caller_line"] == line


@pytest.mark.scenario("stacks")
def test_waits_samples_and_forks_have_stacks_too(run):
    dump = run.dump("chains")
    assert own_frames(only(where(dump.waits, caller="sleep_ms"))) == ["by_sleeping", *MAIN]
    assert ";main;chains;by_spinning;spin_ms" in dump.text("stacks", "--folded", "--of", "cpu")
    forks = where(dump.json("ops", "--list"), op="fork", comm="callers")
    assert [fork["caller"] for fork in forks] == ["chains", "in_child"]


@pytest.mark.scenario("stacks", needs="IA32_EMULATION")
def test_a_32_bit_program(run):
    fault = only(where(run.dump("others").faults, caller="by_store", access="write"))
    assert own_frames(fault) == ["by_store", "chains"]


@pytest.mark.scenario("stacks")
def test_another_allocator_is_not_the_caller(run):
    inside = [fault for fault in run.dump("jemalloc").faults
              if "libjemalloc" in (fault["module"] or "")]
    assert inside and not any("libjemalloc" in fault["caller_module"] for fault in inside)


@pytest.mark.scenario("stacks")
def test_loading_shows_as_the_loader(run):
    first = next(fault for fault in run.dump("chains").faults if fault["mode"] == "user"
                 and fault["comm"] == "callers")
    assert first["caller"].startswith("ld-linux")


@pytest.mark.scenario("stacks")
def test_cplusplus_and_stripped_go(run):
    dump = run.dump("others")
    for fault in faults_of(dump, run.answer("others", "vector")):
        stack = fault["user_stack"]
        assert fault["caller"] == "shop::Cart::fill" and "main" in own_frames(fault)
        assert stack[stack.index("shop::Cart::fill") - 1].startswith("std::vector<char")
    for fault in faults_of(dump, run.answer("others", "slice")):
        assert fault["caller"] == "main.fill"
        assert fault["user_stack"] == ["runtime.memmove", "main.fill", "main.main", "runtime.main",
                                       "runtime.goexit"]


@pytest.mark.scenario("stacks")
def test_a_stripped_program_has_the_same_frames_by_offset(run):
    symbols = subprocess.check_output(["nm", ROOT / "build/vm/workloads/bin/callers"], text=True)
    expected = [hex(int(re.search(rf"(\w+) [tT] {name}\n", symbols)[1], 16))
                for name in ("by_memset", "main")]
    for fault in faults_of(run.dump("others"), run.answer("others", "pages")):
        assert [name.split("+")[-1] for name in fault["user_stack"][1:3]] == expected
        assert fault["caller"] == f"callers_stripped+{expected[0]}" and not fault["user_stack_cut"]


@pytest.mark.scenario("stacks")
def test_a_program_in_another_mount_namespace(run):
    for fault in faults_of(run.dump("contained"), run.answer("contained", "pages")):
        assert own_frames(fault) == ["by_memset", "main"]


@pytest.mark.scenario("stacks")
def test_none_takes_no_stack(run):
    assert not any(fault["user_stack"] for fault in run.dump("none").faults)


def holds_secret(path):
    return any(SECRET in chunk[-1] for chunk in chunks_of(path))


@pytest.mark.scenario("stacks_unusual")
def test_only_an_unfinished_dump_holds_stack_bytes(run):
    assert SECRET in (run.directory / "killed.data").read_bytes()
    assert not holds_secret(run.directory / "attached.data")
    assert not holds_secret(run.directory / "flight.data.1")


@pytest.mark.scenario("stacks_unusual")
def test_a_process_that_was_already_running(run):
    for fault in faults_of(run.dump("attached"), run.answer("early", "pages")):
        assert own_frames(fault) == ["by_memset", "main"]


@pytest.mark.scenario("stacks_unusual")
def test_a_flight_dump_whose_rings_have_wrapped(run):
    answer = run.answer("old", "pages")
    faults = [fault for fault in where(run.file("flight.data.1").faults, tid=answer["tid"])
              if 0 <= int(fault["address"], 16) - answer["address"] < answer["count"] * PAGE]
    whole = [fault for fault in faults if fault["user_stack_cut"] is False]
    assert 300 < len(faults) < answer["count"] and len(whole) > 0.85 * len(faults)
    assert all(own_frames(fault) == ["by_memset", "main"] for fault in whole)


@pytest.mark.scenario("stacks_unusual")
def test_a_killed_recorders_dump_unwinds_on_that_machine(run):
    run.succeeded("unwound")
    assert only(where(json.loads(run.text("unwound.out")), caller="by_memset"))["count"] >= 1000


def shares(dump):
    rows = dump.json("faults", "--by", "caller", "--top", "1000")
    total = sum(row["total_ns"] for row in rows)
    assert total == sum(fault["duration_ns"] for fault in dump.faults) >= 100 * MS
    return Counter({row["caller"]: 100 * row["total_ns"] / total for row in rows})


@pytest.mark.scenario("stacks_shares", vm="--icount")
def test_sampled_shares_are_within_five_points(run):
    exact, sampled = shares(run.dump("all")), shares(run.dump("auto"))
    assert min(exact[f"{name}_share"] for name in ("large", "middle", "small", "cheap")) > 2
    assert all(abs(exact[caller] - sampled[caller]) <= 5 for caller in exact | sampled), sampled
    faults = run.dump("auto").faults
    assert sum(bool(fault["user_stack"]) for fault in faults) < len(faults) / 10


@cache
def entry_offset(path):
    listing = subprocess.check_output(["readelf", "-lW", path], text=True)
    offset, address = re.search(r"LOAD +(\w+) (\w+) .* R E ", listing).groups()
    return int(re.search(r"Entry point (\w+)", listing)[1], 16) - int(address, 16) + int(offset, 16)


def perfs_whole_stacks(path):
    """As (thread, address, frames). They end within the few instructions at an entry point."""
    command = ["perf", "script", "--force", "--no-inline", "-i", path, "-F"]
    # Older perfs give a frame's offset in its file as the ip. Newer ones have a field for that.
    script = subprocess.run([*command, "tid,addr,ip,dso,dsoff"], capture_output=True, text=True,
                            check=False).stdout
    script = script or subprocess.check_output([*command, "tid,addr,ip,dso"], text=True)
    script = re.sub(r"/tmp/perf-vdso\.so-\w+", "[vdso]", script)
    for sample in script.strip().split("\n\n"):
        frames = [(offset or ip, file) for ip, file, offset in
                  re.findall(r"^\t *(\w+) \((.*?)(?:\+0x(\w+))?\)$", sample, re.MULTILINE)]
        if frames and Path(frames[-1][1]).is_file() and \
                0 <= int(frames[-1][0], 16) - entry_offset(frames[-1][1]) < 64:
            yield *sample.split()[:2], [f"{file}+{offset}" for offset, file in frames]


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)


@pytest.mark.scenario("stacks_real")
def test_a_compile_and_python_agree_with_perf(run):
    subprocess.run(["make", "-s", "-C", ROOT, "build/frames"], check=True)
    listing = subprocess.check_output([ROOT / "build/frames", run.dump("real").path], text=True)
    ours, ends = defaultdict(list), Counter()
    for tid, address, end, *frames in map(str.split, listing.splitlines()):
        ours[tid, address].append(frames)
        ends[end] += 1
    assert ends.total() == len(where(run.dump("real").faults, mode="user"))
    assert ends["whole"] >= 0.95 * ends.total()

    theirs = list(perfs_whole_stacks(run.directory / "perf.data"))
    others = [sample for sample in theirs if sample[2] not in ours[sample[:2]]]
    assert len(theirs) > 2000 and len(others) < 0.05 * len(theirs)
    # With ASLR, perf leaves out some of the loader's frames in a few processes, though it has
    # them in the rest. Such a stack is not whole, but what it has must be in ours, in order.
    for tid, address, frames in others:
        assert any(is_subsequence(frames, whole) for whole in ours[tid, address]), frames
