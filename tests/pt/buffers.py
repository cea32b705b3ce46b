# SPDX-License-Identifier: GPL-2.0
"""Shares a schedule's branches out among trace buffers, and cuts their traces into chunks."""

import bisect
import collections

from . import records
from .flow import Branch, Kind
from .perfdata import Chunk

IDLE = (0, 0)
PAGE_TABLES = 0x1000


def by_buffer(slices, per_cpu, continuous):
    """{(cpu, tid): branches}, with -1 for the one that the buffer is not tied to.

    A continuous trace runs on through context switches. Any other starts again after each.
    """
    buffers = collections.defaultdict(list)
    for turn in slices:
        branches = buffers[(turn.cpu, -1) if per_cpu else (-1, turn.tid)]
        start, *rest = turn.branches
        branches.append(Branch(start.tsc, start.source, turn.pid * PAGE_TABLES, Kind.CR3))
        if len(branches) == 1:
            branches.insert(0, start)
        elif not continuous:
            branches[-1:] = [start, branches[-1]]
        branches += rest
    return buffers


def cpu_wide(sideband):
    """The sideband of a CPU-wide recording, in which each CPU idles between tasks."""
    for record in sideband:
        if isinstance(record.body, records.Switch):
            out, task = record.body.out, (record.pid, record.tid)
            yield record._replace(body=records.Switch(out, IDLE))
            tsc = record.tsc + (100 if out else -100)
            yield records.Record(tsc, record.cpu, *IDLE, records.Switch(not out, task))
        else:
            yield record


def chunks(trace, buffer, spans, end_tsc):
    """A chunk for each (start, end) of the trace. buffer is the index, the CPU and the thread."""
    times = dict(trace.cuts)
    for start, end in spans:
        tsc = end_tsc if end == len(trace.data) else times[end]
        yield Chunk(tsc, *buffer, start, trace.data[start:end])


def _cut_after(trace, offset):
    """The CPU stops between packets before a buffer is read, so a chunk never ends inside one."""
    index = bisect.bisect_left(trace.cuts, (offset, 0))
    return trace.cuts[index][0] if index < len(trace.cuts) else len(trace.data)


def streamed(trace, size=1024):
    """Spans that follow on from each other."""
    start = 0
    while start < len(trace.data):
        end = _cut_after(trace, start + size)
        yield start, end
        start = end


def _snapshots(trace, *eighths):
    """Each starts wherever the ring was overwritten, which may be inside a packet."""
    size = len(trace.data)
    return [(size * start // 8, _cut_after(trace, size * end // 8)) for start, end in eighths]


def overlapping(trace):
    """Three snapshots, each of which repeats some of the one before."""
    return _snapshots(trace, (0, 4), (2, 6), (3, 8))


def apart(trace):
    """Two snapshots, with the start of the trace and a stretch between them overwritten."""
    return _snapshots(trace, (1, 3), (5, 8))
