# SPDX-License-Identifier: GPL-2.0
"""The records from which user stacks are unwound: their bytes, code maps and weights."""

import struct

import pytest
from outcome import HOOKS, addresses, only
from ring_records import having, records_of

with_all = pytest.mark.scenario("records", deep_hooks=HOOKS)
under_strain = pytest.mark.scenario("stack_records", deep=True)

FAULT = 0
TOP = 1
SAMPLED, OPEN = 0, 5


def pattern_stacks(records, answer):
    """The stack of each fault of the answer's that has one, by page number."""
    stacks = {s.subject_start: s for s in having(records.stacks, tid=answer["tid"], subject=FAULT)}
    pages = {address: page for page, address in enumerate(addresses(answer))}
    return {pages[fault.address]: stacks[fault.start]
            for fault in having(records.faults, tid=answer["tid"])
            if fault.address in pages and fault.start in stacks}


def check_pattern(answer, page, stack):
    count = answer["word_count"]
    words = struct.unpack_from(f"<{count}Q", stack.bytes, answer["words"] - stack.address)
    assert words == tuple(i + (0 if i % answer["changing"] else page) for i in range(count))
    assert stack.flags & TOP


@with_all
def test_every_fault_has_the_bytes_of_its_stack(run):
    for answer in run.answers("stacks", "pattern"):
        stacks = pattern_stacks(records_of(run, "stacks"), answer)
        assert len(stacks) == answer["count"]
        for page, stack in stacks.items():
            check_pattern(answer, page, stack)


@with_all
def test_a_code_map_is_what_proc_says(run):
    records = records_of(run, "stacks")
    expected = [(code["start"], code["end"]) for code in run.answers("stacks", "code")]
    for answer in run.answers("stacks", "pattern"):
        for code_map in {stack.code_map for stack in pattern_stacks(records, answer).values()}:
            ranges = [row for _, row in sorted(records.code_maps[code_map].items())]
            assert [row[:2] for row in ranges] == expected
            assert records.path(ranges[0][3]).endswith("/known_stack")


@under_strain
def test_a_full_ring_spoils_no_stack(run):
    records = records_of(run, "full")
    assert records.totals.dropped
    answers = run.answers("full", "pattern")
    for answer in answers:
        for page, stack in pattern_stacks(records, answer).items():
            check_pattern(answer, page, stack)
    assert any(pattern_stacks(records, answer) for answer in answers[2:])


@under_strain
def test_weights_add_up_to_the_time_that_they_stand_for(run):
    records, tid = records_of(run, "sampled"), run.answer("sampled", "pages")["tid"]
    stacks = having(records.stacks, tid=tid, subject=FAULT)
    certain = {stack.subject_start for stack in stacks if stack.reason != SAMPLED}
    drawn = [f for f in having(records.faults, tid=tid)
             if f.start not in certain and "in_exec" not in f.facts]
    total = sum((fault.end or fault.time) - fault.start for fault in drawn)
    assert sum(stack.weight for stack in stacks) == pytest.approx(total, rel=0.1)
    assert len(stacks) < len(drawn) / 2


@under_strain
def test_another_tracers_faults_in_the_scheduler_are_not_the_next_tasks(run):
    answer = run.answer("profiled", "switches")
    assert answer["count"] >= 25
    assert not [fault for fault in records_of(run, "neighbour").faults
                if fault.address >> 12 == answer["address"] >> 12]


@under_strain
def test_an_open_fault_has_its_stack_and_code(run):
    records, answer = records_of(run, "open"), run.answer("held", "uffd")
    fault = only(having(records.faults, tid=answer["tid"], address=answer["address"]))
    stack = only(having(records.stacks, tid=fault.tid, subject_start=fault.start))
    assert (stack.reason, stack.ip, stack.flags & TOP) == (OPEN, fault.ip, TOP)
    code = only(row for row in records.code_maps[stack.code_map].values()
                if row[0] <= fault.ip < row[1])
    assert records.path(code[3]).endswith("/held_fault")
    returns = struct.unpack(f"<{stack.size // 8}Q", stack.bytes)
    assert any(code[0] <= word < code[1] for word in returns)
