# SPDX-License-Identifier: GPL-2.0
"""Living beside other tracers. docs/kernels.md tells users what these show."""

import errno

import pytest
from outcome import HOOKS, where

scenario = pytest.mark.scenario


@scenario("tracers", hooks=HOOKS)
@pytest.mark.parametrize("job, workload", [("ours-last", "theirs-first"),
                                           ("ours-last", "theirs-gone"),
                                           ("ours-first", "theirs-last")])
def test_we_see_every_fault_beside_ftrace_and_kprobes(run, job, workload):
    run.check_pages(job, workload)
    assert run.dump(job).report["hook"] == run.hook


@scenario("tracers", hooks=HOOKS)
@pytest.mark.parametrize("workload", ["theirs-first", "theirs-last", "ours-gone"])
def test_they_see_every_fault_beside_us(run, workload):
    trace = run.text(f"{workload}.trace")
    entered, returned = trace.count("entered:"), trace.count("returned:")
    assert entered == returned == trace.count("handle_mm_fault()") >= 100


@scenario("tracers", hooks=("direct",))
def test_a_sample_in_function_graphs_trampoline_is_not_unwound(run):
    """Unwinding from its last instructions would also fail the guest, with a kernel warning."""
    stacks = [event["detail"].partition(" stack=")[2].split(";")
              for event in where(run.dump("sampled").json("events"), type="sample")]
    inside = [stack for stack in stacks if stack[0] == "return_to_handler"]
    assert inside and all(len(stack) == 1 for stack in inside)


@scenario("fexit", needs="DEBUG_INFO_BTF")
def test_after_a_fexit_we_fall_back_and_say_why(run):
    assert run.answer("theirs-first", "fexit")["error"] == 0
    run.check_pages("fallback")
    assert run.dump("fallback").report["hook"] == "kretprobe"
    assert "BPF" in run.errors("fallback")
    run.check_refusal("insisted", "BPF", "kretprobe")


@scenario("fexit", needs="DEBUG_INFO_BTF")
def test_a_fexit_after_us_is_refused(run):
    assert run.answer("theirs-last", "fexit")["error"] in (errno.EBUSY, errno.EINVAL)
    run.check_pages("ours-first", "pages")


def need_ftrace_switch(run):
    if (run.directory / "no-switch").exists():
        pytest.skip("this kernel's ftrace cannot be turned off")


@scenario("ftrace_off")
def test_ftrace_disabled_beforehand(run):
    need_ftrace_switch(run)
    run.check_refusal("before", "ftrace_enabled")


@scenario("ftrace_off")
def test_ftrace_disabled_meanwhile_is_refused(run):
    need_ftrace_switch(run)
    assert run.status("switch-off") != 0
    run.check_pages("during", "pages")
