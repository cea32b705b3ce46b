# SPDX-License-Identifier: GPL-2.0
"""`record --pt`. A guest has no PT, so workloads/mock_pt.c stands in for the driver."""

import re

import pytest
from guests import ROOT
from outcome import only, where

# The kernel trusts an emulated TSC only if there is one CPU. Copying its text is slow there.
mocked = pytest.mark.scenario("pt", hooks=("direct",), cpus=1, deep=True, needs="PROC_KCORE")
DUMPS = [("stream", "stream.data"), ("flight", "flight.data.1"), ("contained", "contained.data")]


def branches(run, name):
    events = run.file(name).json("events", "--symfs", ROOT / "build/vm/workloads/bin")
    assert not [gap["detail"] for gap in where(events, type="gap")]
    return where(events, type="branch")


def ends(branch):
    return re.search(r" from=([^+ ]+).* to=([^+ ]+)", branch["detail"]).groups()


@pytest.mark.scenario("no_pt")
def test_without_pt_it_says_so_once_and_records_the_rest(run):
    run.succeeded("absent")
    only(line for line in run.text("absent.err").splitlines() if "no Intel PT" in line)
    assert run.file("absent.data").report["execs"]["count"] == 1


@mocked
@pytest.mark.parametrize("job, name", DUMPS)
def test_the_sideband_names_the_thread_and_its_code(run, job, name):
    run.succeeded(job)
    pid = int(run.text(f"{job}.mark").split()[-1], 16)
    found = branches(run, name)
    assert {(branch["tid"], branch["comm"]) for branch in found} == {(pid, "pt_mark")}
    assert list(map(ends, found[1:3])) == [("marked_caller", "marked_callee"),
                                           ("marked_callee", "marked_caller")]


@mocked
def test_a_process_with_many_threads_takes_one_event_a_cpu(run):
    run.succeeded("crowded")
    assert re.findall(r"opened for task (\S+)", run.text("crowded.err")) == ["-1"]
    assert "too many threads" in run.text("crowded.err")


@mocked
@pytest.mark.parametrize("job, name", DUMPS)
def test_the_trace_is_on_the_dumps_clock(run, job, name):
    first = branches(run, name)[0]
    started = only(where(run.file(name).execs, pid=first["pid"]))
    exited = only(where(run.file(name).json("events"), type="exit", tid=first["tid"]))
    assert started["start_ns"] + started["duration_ns"] < first["time_ns"] < exited["time_ns"]


@mocked
@pytest.mark.parametrize("job, name", DUMPS)
def test_the_kernel_text_is_as_it_was_while_hooked(run, job, name):
    """As built, the function begins with a call of __fentry__, and as booted with a no-op."""
    call = branches(run, name)[5]
    assert re.match(r"kind=call .* from=handle_mm_fault\+0x[04] ", call["detail"])
    assert ends(call)[1] != "__fentry__"
