# SPDX-License-Identifier: GPL-2.0
"""Says what a decoder should find, from the branches that went into the encoder."""

import collections
from typing import NamedTuple

from .flow import Kind

NAMES = {
    Kind.TAKEN: "jcc",
    Kind.JUMP: "jmp",
    Kind.JUMP_INDIRECT: "jmp",
    Kind.CALL: "call",
    Kind.CALL_INDIRECT: "call",
    Kind.RETURN: "return",
    Kind.SYSCALL: "syscall",
    Kind.SYSRET: "sysret",
    Kind.IRET: "iret",
    Kind.INTERRUPT: "hw int",
}


class Edge(NamedTuple):
    """A taken branch with both ends in traced code, its kind spelled as perf spells it."""

    kind: str
    source: int
    target: int

    def __str__(self):
        return f"{self.kind} {self.source:#x} => {self.target:#x}"


def _traced(address, options):
    inside = not options.filters or any(start <= address < end for start, end in options.filters)
    return inside and (options.kernel if address >> 63 else options.user)


def edges(slices, options):
    """Each thread's edges, in order, with the TSC of each: {tid: [(tsc, edge)]}."""
    found = collections.defaultdict(list)
    for turn in slices:
        for b in turn.branches:
            if b.kind in NAMES and _traced(b.source, options) and _traced(b.target, options):
                found[turn.tid].append((b.tsc, Edge(NAMES[b.kind], b.source, b.target)))
    return dict(found)
