# SPDX-License-Identifier: GPL-2.0
"""Finds the branches, interrupts and context switches in the QEMU plugin's log."""

import collections
import struct

from .flow import Branch, Kind, branch_between, classify
from .schedule import Slice

STEP = struct.Struct("<Q16p")
RDTSC = b"\x0f\x31"
PUSH = 0x6A
IRQ_STUBS_SIZE = 224 * 16


def read(path):
    """The address and code of each instruction, from the program's first RDTSC to its last."""
    steps = list(STEP.iter_unpack(path.read_bytes()))
    reads = [i for i, (address, code) in enumerate(steps) if code == RDTSC and not address >> 63]
    return steps[reads[0]:reads[-1] + 1]


def _named(symbols, prefix):
    return {address for name, address in symbols.items() if name.startswith(prefix)}


def _irq_entries(steps, symbols):
    # A device's interrupt comes in by a stub without a name, which starts by pushing its vector.
    stubs = range(symbols["irq_entries_start"], symbols["asm_common_interrupt"])[:IRQ_STUBS_SIZE]
    used = {address for address, code in steps if address in stubs and code[0] == PUSH}
    return used | _named(symbols, "asm_sysvec_")


def _resumptions(steps, entry_points, switch_to, tasks):
    """For each step that an interrupt follows, the address at which IRET took up again.

    The log can't say whether that step's instruction finished, or where it went. This does.
    """
    upcoming = iter(tasks)
    open_interrupts = collections.defaultdict(list)
    stack = open_interrupts[next(upcoming)]
    found = {}
    for i, ((_, code), (successor, _)) in enumerate(zip(steps, steps[1:])):
        returning = stack.pop() if classify(code)[0] == Kind.IRET and stack else []
        if successor in entry_points:
            # An interrupt straight after an IRET resumes where that IRET would have.
            stack.append([*returning, i])
        elif returning:
            found.update(dict.fromkeys(returning, successor))
        elif successor == switch_to:
            stack = open_interrupts[next(upcoming)]
    return found


def _finished(address, code, resumed):
    """Whether an instruction ran to its end, so that the exception was the next one's."""
    if resumed in (None, address):
        return False
    # Any other place is an exception table's fixup.
    return resumed == address + len(code) or classify(code)[0] not in (None, Kind.CR3)


def slices(steps, symbols, tasks, first_tsc):
    """The turns on the CPU of tasks, which lists the (pid, tid) of each, and the TSC at the end.

    With -icount shift=0 the TSC goes up by one for each instruction that finishes.
    """
    exceptions, switch_to = _named(symbols, "asm_exc_"), symbols["__switch_to"]
    entry_points = exceptions | _irq_entries(steps, symbols)
    resumptions = _resumptions(steps, entry_points, switch_to, tasks)
    tsc = first_tsc
    turns = [Slice(0, *tasks[0], [Branch(tsc, 0, steps[0][0], Kind.START)])]
    for i, ((address, code), (successor, _)) in enumerate(zip(steps, steps[1:])):
        branches, interrupted = turns[-1].branches, successor in entry_points
        reached = resumptions.get(i) if interrupted else successor
        if successor in exceptions and not _finished(address, code, reached):
            branches.append(Branch(tsc, address, successor, Kind.INTERRUPT))
            continue
        if branch := branch_between(tsc, address, code, reached):
            # The plugin can't read registers, so the page tables' address is made up.
            is_cr3 = branch.kind == Kind.CR3
            branches.append(branch._replace(target=len(turns) << 12) if is_cr3 else branch)
        elif reached not in (address, address + len(code)):
            raise ValueError(f"nothing explains the step from {address:#x} to {reached:#x}")
        tsc += 1
        if interrupted:
            branches.append(Branch(tsc, reached, successor, Kind.INTERRUPT))
        elif successor == switch_to:
            turns.append(Slice(0, *tasks[len(turns)], []))
    turns[-1].branches.append(Branch(tsc, steps[-1][0], 0, Kind.STOP))
    return turns, tsc
