# SPDX-License-Identifier: GPL-2.0
"""The records of operations and causes, as include/faultline/ promises them."""

import mmap

import pytest
from outcome import HOOKS, addresses, only
from ring_records import OPERATIONS, having, records_of

pytestmark = pytest.mark.scenario("records", deep_hooks=HOOKS)

THREAD, VFORK, SHARES_MEMORY = 1, 2, 4
PREPARE, COPY_MEMORY, WAIT_FOR_CHILD, FREE_MEMORY, CLOSE_FILES, FINISH = range(6)
ENTRY, EXIT = 1, 3
HAS_LOADER, HAS_ARGUMENTS, ARGUMENTS_CUT = 1, 2, 4
IN_FAULT, REFAULT = 1, 2
ADVICE_RANDOM, ADVICE_HUGEPAGE = 2, 4
MMAP_LOCK = 1
SYSCALLS = {"mmap": 9, "mprotect": 10, "munmap": 11, "madvise": 28}


@pytest.fixture
def records(run):
    return records_of(run, "calls")


def fault_at(records, answer, address=None):
    return only(having(records.faults, tid=answer["tid"], address=address or answer["address"]))


def test_nothing_is_lost(records):
    assert (records.totals.dropped, records.totals.missed, records.totals.flags) == (0, 0, 0)


def test_mapping_calls_have_their_ranges_and_results(run, records):
    for call in run.answers("calls", "call"):
        only(having(records.operations, tid=call["tid"], type=call["op"], address=call["address"],
                    length=call["length"], result=call["result"]))
    brk = run.answer("calls", "brk")
    only(having(records.operations, tid=brk["tid"], type="brk", address=brk["old"],
                result=brk["new"]))


def test_an_mmap_has_its_file_and_its_faults(run, records):
    answer = run.answer("calls", "mmap")
    call = only(having(records.operations, tid=answer["tid"], type="mmap", result=answer["start"],
                       length=answer["length"]))
    assert (call.offset, call.mode) == (answer["offset"], mmap.PROT_READ)
    assert call.call_flags == mmap.MAP_PRIVATE | mmap.MAP_POPULATE
    assert records.path(call.file).endswith("/mapped")
    inside = [f for f in having(records.faults, tid=call.tid) if call.start < f.time < call.time]
    assert {fault.inside for fault in inside} == {"mmap"}


@pytest.mark.parametrize("form, flags, phases", [
    ("fork", 0, [PREPARE, COPY_MEMORY, FINISH]),
    ("vfork", VFORK | SHARES_MEMORY, [PREPARE, WAIT_FOR_CHILD]),
    ("thread", THREAD | SHARES_MEMORY, [PREPARE])])
def test_a_fork_says_what_it_made(run, records, form, flags, phases):
    answer = run.answer("calls", "children")
    fork = only(having(records.operations, type="fork", tid=answer["tid"], result=answer[form]))
    assert (fork.flags, fork.phases) == (flags, phases)
    child = only(having(records.operations, type="exit", tid=answer[form]))
    assert (child.address_space == fork.address_space) == (form != "fork")


def test_an_exit_has_its_status_phases_and_cpu_time(run, records):
    answer = run.answer("calls", "children")
    end = only(having(records.operations, type="exit", tid=answer["fork"]))
    assert (end.result, end.phases) == (answer["status"],
                                        [PREPARE, FREE_MEMORY, CLOSE_FILES, FINISH])
    # The parent may collect the child's usage before the child has left the CPU.
    ours = only(having(records.cpu_times, tid=answer["fork"], moment=EXIT)).cpu_time_ns
    assert 0 <= ours - answer["cpu_us"] * 1000 <= records.ns(end.time - end.start) + 4_000_000


def test_a_program_has_its_arguments(run, records):
    program = only(having(records.programs, pid=run.answer("calls", "brk")["pid"]))
    assert program.arguments.endswith(b"/mapped\0one\0two words\0")
    assert (program.argument_count, program.flags) == (4, HAS_ARGUMENTS)


def test_long_arguments_are_cut_and_a_loader_has_an_end(records):
    program = only(p for p in records.programs if p.arguments.startswith(b"/bin/true\0"))
    assert program.flags == HAS_LOADER | HAS_ARGUMENTS | ARGUMENTS_CUT
    assert len(program.arguments) == 1024
    entry = only(having(records.cpu_times, pid=program.pid, moment=ENTRY))
    calls = having(records.operations, pid=program.pid, type="mprotect")
    assert calls and all(program.time < call.time < entry.time for call in calls)
    assert entry.cpu_time_ns > program.cpu_time_ns


def test_a_mark_has_its_name(run, records):
    mark = only(records.marks)
    assert (mark.name, mark.tid) == ("children", run.answer("calls", "brk")["tid"])


def test_the_first_fault_after_a_mark_has_its_stack(run, records):
    fault = fault_at(records, run.answer("calls", "after-mark"))
    only(having(records.stacks, tid=fault.tid, subject_start=fault.start))


@pytest.mark.parametrize("fact", ["was_zero", "copied", "reused", "was_file"])
def test_a_write_says_what_it_found(run, records, fact):
    answer = run.answer("calls", fact)
    for address in addresses(answer):
        fault = fault_at(records, answer, address)
        assert fault.facts == {"present", "write", fact}
        assert bool(fault.advice & ADVICE_RANDOM) == (fact == "was_file")


@pytest.mark.scenario("records", deep_hooks=HOOKS, kernels=["6.12", "7.x", "7.3", "debug"])
def test_a_multi_size_page_has_its_order(run, records):
    answer = run.answer("calls", "multi-size")
    for address in addresses(answer):
        fault = fault_at(records, answer, address)
        assert (4096 << fault.page_order, fault.advice) == (answer["stride"], ADVICE_HUGEPAGE)


@pytest.mark.scenario("dax", needs="FS_DAX_PMD", vm="--append memmap=128M!768M", deep=True)
def test_a_dax_fault_that_maps_two_megabytes_is_huge(run):
    for answer in run.answers("dax", "whole"):
        fault = only(run.dump("dax").at(answer["tid"], answer["address"]))
        assert (fault["kind"], fault["page_size"]) == ("huge", 2 << 20)


@pytest.mark.parametrize("label, flags", [("cold", IN_FAULT), ("evicted", IN_FAULT | REFAULT)])
def test_a_major_fault_says_what_it_read(run, records, label, flags):
    answer = run.answer("calls", label)
    fault = fault_at(records, answer)
    fills = [f for f in having(records.fills, tid=fault.tid) if fault.start < f.time <= fault.time]
    assert {(fill.file, fill.flags) for fill in fills} == {(fault.file, flags)}
    assert sum(fill.length for fill in fills) == fault.read_bytes
    # mincore() counts only the pages whose read has ended.
    assert fault.read_bytes >= answer["pages_read"] * 4096 > 0 and fills[0].offset == 0
    assert ("refault" in fault.facts) == (label == "evicted")
    assert 0 < fault.readahead < fault.time - fault.start


def test_a_read_has_its_range_and_what_it_brought_in(run, records):
    answer = run.answer("calls", "read")
    read = only(having(records.operations, type="read", tid=answer["tid"], offset=answer["offset"]))
    assert (read.length, read.result, read.read_bytes) == (100, 100, 4096)
    fill = only(f for f in having(records.fills, tid=read.tid) if read.start < f.time <= read.time)
    assert (fill.file, fill.offset, fill.length) == (read.file, answer["offset"] - 1, 4096)
    assert records.path(read.file).endswith("/cold")


def test_a_refused_write_has_its_file_and_was_fixed_up(run, records):
    answer = run.answer("calls", "read-only")
    fault = fault_at(records, answer)
    assert fault.facts == {"write", "kernel", "invalid", "fixed_up"}
    assert records.path(fault.file).endswith("/read-only") and fault.offset == answer["offset"]


def test_a_wait_for_mmap_lock_has_its_holder(run, records):
    hammer = run.answer("calls", "hammer")
    tails = [wait.tail for wait in having(records.waits, cause=MMAP_LOCK, waker_tid=hammer["tid"])]
    assert tails and all(tail.waker_depth > 3 for tail in tails)
    in_calls = [tail for tail in tails if OPERATIONS[tail.waker_operation] in SYSCALLS]
    assert in_calls
    for tail in in_calls:
        assert SYSCALLS[OPERATIONS[tail.waker_operation]] == tail.waker_syscall
