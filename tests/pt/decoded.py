# SPDX-License-Identifier: GPL-2.0
"""Reads faultline's decoding of a trace into the terms of known.py, and compares the two."""

import collections
import re
from typing import NamedTuple

from .known import Edge

BRANCH = re.compile(r"kind=(\w+) from_ip=(\w+) to_ip=(\w+)")
DIRECT_CALL_SIZE = 5
SPELLINGS = {"jcc": "jump", "jmp": "jump", "hw int": "interrupt"}
FLAT_ROW = re.compile(r"(?: *[\d.]+){3} +(\d+)(?: +[\d.]+){2} +(?:\S+`)?(\S+)")
RECURSION = re.compile(r"\[\d+\].* \d+\+(\d+) +(?:\S+`)?(\S+) \[\d+\]")


class Decoded(NamedTuple):
    edges: dict  # {tid: [(nanoseconds, edge)]}
    gaps: list  # messages


def decode(faultline, *arguments, **options):
    found = Decoded(collections.defaultdict(list), [])
    for event in faultline.json("events", *arguments, **options):
        if event["type"] == "gap":
            found.gaps.append(event["detail"])
        elif event["type"] == "branch" and (branch := BRANCH.match(event["detail"])):
            edge = Edge(branch[1], int(branch[2], 16), int(branch[3], 16))
            found.edges[event["tid"]].append((event["time_ns"], edge))
    return found


def _respelled(edge):
    # A call to the next instruction only reads the IP, and no return will match it.
    if edge.kind == "call" and edge.target == edge.source + DIRECT_CALL_SIZE:
        return edge._replace(kind="jump")
    return edge._replace(kind=SPELLINGS.get(edge.kind, edge.kind))


def plain(timed):
    """{tid: [edge]}, without the times, and with kinds as faultline spells them."""
    return {tid: [_respelled(edge) for _, edge in thread] for tid, thread in timed.items()}


def assert_same(found, expected):
    """Names the first edge that differs: pytest takes minutes to compare such lists."""
    found, expected = plain(found), plain(expected)
    assert found.keys() == expected.keys(), f"threads {list(found)}, not {list(expected)}"
    for tid, wanted in expected.items():
        for i, (edge, want) in enumerate(zip(found[tid], wanted)):
            assert edge == want, f"thread {tid}, branch {i}: {edge}, not {want}"
        assert len(found[tid]) == len(wanted), f"thread {tid}: {len(found[tid])} of {len(wanted)}"


def clock_error(found, expected, clock):
    """How widely the found times stray from the true ones, in ns, wherever their zero is."""
    errors = [
        time - clock.time(tsc)
        for tid, thread in expected.items()
        for (time, _), (tsc, _) in zip(found[tid], thread)
    ]
    return max(errors) - min(errors)


def call_counts(gprof_text):
    """Calls by function. gprof counts a function's calls to itself apart from the others."""
    flat, graph = gprof_text.split("\nindex ", 1)
    counts = collections.Counter()
    for pattern, text in (FLAT_ROW, flat), (RECURSION, graph):
        for row in filter(None, map(pattern.fullmatch, text.splitlines())):
            counts[row[2]] += int(row[1])
    return counts
