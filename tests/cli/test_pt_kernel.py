# SPDX-License-Identifier: GPL-2.0
"""A guest's real faults and exec, recorded by the module and encoded as PT, decode and merge."""

import dataclasses
import re

import pytest

from pt import decoded, forms, guest, known, perfdata, records, referee
from pt.flow import Kind

# How far a time may be from the truth: a CYC comes only with a packet, and some stretches of
# these traces run for hundreds of instructions without one.
SLACK_NS = 1000


@pytest.fixture(scope="module", params=["6.12", pytest.param("6.1", marks=pytest.mark.deep)])
def capture(request, tmp_path_factory):
    return guest.make(tmp_path_factory.mktemp("guest"), request.param)


@pytest.fixture
def both(capture):
    directory = capture.directory
    return "--symfs", capture.symfs, directory / "faultline.data", directory / "perf.data"


def fault_at(faultline, capture, name):
    """As the module alone saw it."""
    faults = faultline.json("faults", "--list", capture.directory / "faultline.data")
    (fault,) = (fault for fault in faults if fault["address"] == capture.facts[name])
    return fault


def end_of(span):
    return span["start_ns"] + span["duration_ns"]


def inside(span, outer):
    return outer["start_ns"] <= span["start_ns"] and end_of(span) <= end_of(outer)


def referee_options(capture):
    return "--symfs", capture.symfs, "--kallsyms", capture.symfs / "proc/kallsyms"


def test_every_branch_is_found_on_its_thread(faultline, capture):
    path = capture.directory / "perf.data"
    ours = decoded.decode(faultline, "--symfs", capture.symfs, "--threads", 3, path)
    theirs = referee.decode(path, *referee_options(capture))
    decoded.assert_same(ours.edges, capture.edges)
    decoded.assert_same(theirs.edges, capture.edges)
    assert not ours.gaps and not theirs.errors
    assert decoded.clock_error(ours.edges, capture.edges, capture.clock) < 2 * SLACK_NS


def test_libipts_reading_of_the_packets_gives_the_same_branches(faultline, capture):
    """The kernel's retpolines make returns that go astray, and are not compressed."""
    path = capture.directory / "perf.data"
    ours = decoded.decode(faultline, "--symfs", capture.symfs, "--libipt-only", path)
    decoded.assert_same(ours.edges, capture.edges)
    assert not ours.gaps
    assert decoded.clock_error(ours.edges, capture.edges, capture.clock) < 2 * SLACK_NS


@pytest.mark.parametrize("options", [(), ("--libipt-only",)])
def test_user_code_is_whole_without_the_kernels_text(faultline, capture, tmp_path, options):
    def in_user_mode(edges):
        return {tid: [(time, e) for time, e in thread if not (e.source | e.target) >> 63]
                for tid, thread in edges.items()}

    (tmp_path / "symfs").mkdir()
    (tmp_path / "symfs/run").symlink_to(capture.symfs / "run")
    ours = decoded.decode(faultline, "--symfs", "symfs", *options, capture.directory / "perf.data")
    expected = {tid: thread for tid, thread in in_user_mode(capture.edges).items() if thread}
    decoded.assert_same(in_user_mode(ours.edges), expected)


@pytest.mark.deep
@pytest.mark.parametrize("changes", [
    {"user": False},
    {"kernel": False},
    {"cyc": False, "mtc": False},
    {"cyc": False, "long_tnt": True, "deferred_tips": True},
    {"psb_period": 64, "compress_returns": False},
], ids=str)
def test_other_settings_decode_too(faultline, capture, tmp_path, changes):
    recording = capture.recording(**changes)
    perfdata.write(tmp_path / "perf.data", recording)
    ours = decoded.decode(faultline, "--symfs", capture.symfs, "perf.data")
    decoded.assert_same(ours.edges, known.edges(capture.slices, recording.options))


def test_a_kcore_directory_brings_its_own_text(faultline, capture, tmp_path):
    recording = capture.recording(user=False)
    capture.write_kcore_directory(tmp_path / "perf.data", recording)
    expected = known.edges(capture.slices, recording.options)
    decoded.assert_same(decoded.decode(faultline, "perf.data").edges, expected)
    decoded.assert_same(referee.decode(tmp_path / "perf.data").edges, expected)


def test_missing_kernel_text_is_named(faultline, capture):
    result = faultline("hot", capture.directory / "perf.data", status=(0, 1))
    assert "kernel's text is missing" in result.stderr


@pytest.mark.parametrize("name, callee, attempts", [
    ("anon", "__mem_cgroup_charge", 1),
    ("uffd", "handle_userfault", 2),
])
def test_handle_mm_fault_lies_inside_its_fault(faultline, capture, both, name, callee, attempts):
    fault = fault_at(faultline, capture, name)
    assert (fault["tid"], fault["retries"] + 1) == (capture.facts["pid"], attempts)
    spans = [s for s in faultline.json("timeline", *both) if s["tid"] == fault["tid"]]
    spans = [s for s in spans if s["start_ns"] < end_of(fault) and end_of(s) > fault["start_ns"]]

    def named(function):
        return [span for span in spans if span["name"] == function]

    # The last frame's end is known only to a packet, and the module's stamp follows it closely.
    widened = {**fault, "duration_ns": fault["duration_ns"] + 100}
    assert all(inside(span, widened) for span in named("handle_mm_fault"))
    assert len(named("handle_mm_fault")) == len(named("__handle_mm_fault")) == attempts
    assert all(inside(span, fault) for span in named("__handle_mm_fault"))
    (work,) = named(callee)
    assert any(inside(work, s) and work["depth"] > s["depth"] for s in named("handle_mm_fault"))


def test_a_function_that_the_module_wraps_is_one_call(faultline, capture):
    trace = "--symfs", capture.symfs, capture.directory / "perf.data"
    assert "fl_site_body" in faultline("stacks", "--keep-thunks", *trace).stdout
    stacks = faultline("stacks", "--folded", *trace).stdout
    assert ";do_syscall_64;__x64_sys_brk;" in stacks.replace(";x64_sys_call;", ";")
    assert not re.findall(r"fl_\w+_(?:trampoline|landing|wrapper|body)\b", stacks)
    assert not re.findall(r";(__x64_sys_\w+|kernel_clone|handle_mm_fault);\1\b", stacks)


def test_explain_prints_the_tree_of_a_fault_that_slept(faultline, capture, both):
    fault = fault_at(faultline, capture, "uffd")
    calls = faultline.json("explain", "--all", "--kind", "uffd", *both)["calls"]
    first = {call["name"]: call for call in reversed(calls)}
    chain = ["do_user_addr_fault", "__handle_mm_fault", "handle_userfault", "schedule", "[off cpu]"]
    depths = [first[name]["depth"] for name in chain]
    assert depths == sorted(set(depths))
    # These ran meanwhile, but on the thread that served the fault.
    assert not {"fill_page", "userfaultfd_ioctl"} & first.keys()

    # The module's stamp is at the tracepoint, some way before the stacks are switched.
    away = fault["blocked_ns"] + fault["runnable_ns"]
    assert first["[off cpu]"]["duration_ns"] == pytest.approx(away, rel=0.1)
    assert "handle_userfault\n" in faultline("explain", "--kind", "uffd", *both).stdout


def test_explain_prints_the_tree_of_an_exec(faultline, capture, both):
    story = faultline.json("explain", "--exec", "--all", "--pid", capture.facts["child"], *both)
    names = {call["name"] for call in story["calls"]}
    assert {"load_elf_binary", "begin_new_exec"} <= names
    assert not {"kernel_clone", "do_exit", "main"} & names


def test_a_filter_limits_a_profile_to_matching_faults(faultline, capture, both):
    anon = faultline("stacks", "--folded", "--kind", "anon", *both).stdout
    assert "__mem_cgroup_charge" in anon
    assert "handle_userfault" not in anon and "fill_page" not in anon
    slow = faultline("stacks", "--folded", "--min-duration", "100us", *both).stdout
    assert "handle_userfault" in slow
    assert "fill_page" not in slow and "filemap_map_pages" not in slow


def test_the_clocks_agree_on_every_user_fault(faultline, capture, both):
    entry = capture.symbols["asm_exc_page_fault"]
    taken = sum(
        branch.kind == Kind.INTERRUPT and branch.target == entry and not branch.source >> 63
        for turn in capture.slices
        for branch in turn.branches
    )
    found = faultline.json("check", *both)[0]["counters"]
    assert found["clock_faults_matched"] == found["clock_faults_checked"] == taken
    assert found["clock_faults_backwards"] == 0
    assert 0 < found["clock_median_lead_ns"] < SLACK_NS


@pytest.mark.deep
def test_call_depth_tracking_leaves_the_names_of_callees_alone(faultline, tmp_path):
    """That mitigation makes each direct call land in the padding before its function."""
    capture = guest.make(tmp_path, "6.12", "spectre_v2=retpoline retbleed=stuff,force")
    inputs = "--symfs", capture.symfs, "perf.data"
    decoded.assert_same(decoded.decode(faultline, *inputs).edges, capture.edges)
    assert "__pfx_handle_mm_fault" in faultline("stacks", "--keep-thunks", *inputs).stdout
    stacks = faultline("stacks", "--folded", *inputs).stdout
    assert ";do_user_addr_fault;handle_mm_fault;__handle_mm_fault;" in stacks
    assert "__pfx_" not in stacks and "thunk" not in stacks


def from_another_host(capture):
    return dataclasses.replace(capture.recording(), host="elsewhere")


def from_another_boot(capture):
    """As KASLR would, this moves the kernel's mapping, which is the first record."""
    recording = capture.recording()
    kernel = recording.sideband[0].body
    moved = records.KernelMmap(*(address + (1 << 24) for address in kernel[:3]), kernel.name)
    recording.sideband[0] = recording.sideband[0]._replace(body=moved)
    return recording


def from_another_time(capture):
    recording = forms.make(forms.FORMS["per-cpu"]).recording
    recording.sideband.append(capture.recording().sideband[0])
    return dataclasses.replace(recording, host=capture.facts["host"], clock=capture.clock)


@pytest.mark.parametrize("make, reason", [
    (from_another_host, "different hosts, guest and elsewhere"),
    (from_another_boot, "_stext"),
    (from_another_time, "do not overlap"),
])
def test_a_trace_that_does_not_belong_is_refused(faultline, capture, tmp_path, make, reason):
    perfdata.write(tmp_path / "other.data", make(capture))
    result = faultline("timeline", capture.directory / "faultline.data", "other.data", status=1)
    assert reason in result.stderr and "other.data" in result.stderr
    assert not result.stdout
