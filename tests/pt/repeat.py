# SPDX-License-Identifier: GPL-2.0
"""Makes a long recording by playing a short run again and again.

Stepping is too slow to log tens of millions of branches.
"""

import array
import dataclasses

from . import buffers, known
from .encoding import BRANCH, encode_packed

CHUNK_SIZE = 1 << 20
WORDS_PER_BRANCH = BRANCH.size // 8
PAUSE_TICKS = 50_000


def _shifted(branches, shifts):
    words = array.array("Q", b"".join(BRANCH.pack(*branch) for branch in branches))
    times = words[::WORDS_PER_BRANCH]
    for shift in shifts:
        words[::WORDS_PER_BRANCH] = array.array("Q", map(shift.__add__, times))
        yield words.tobytes()


def lengthen(recording, slices, at_least):
    """A recording of one buffer with at_least that many taken branches, and how many it has.

    The run in the middle keeps its true time, so that it still merges with a dump.
    """
    branches = [branch for turn in slices for branch in turn.branches]
    first, last = branches[0].tsc, branches[-1].tsc
    each = sum(map(len, known.edges(slices, recording.options).values()))
    runs = -(-at_least // each)
    shifts = [(run - runs // 2) * (last - first + PAUSE_TICKS) for run in range(runs)]

    def moved(start, end, shift):
        return [r._replace(tsc=r.tsc + shift) for r in recording.sideband if start <= r.tsc < end]

    sideband = moved(0, 1, 0) + moved(1, first, shifts[0])
    sideband += [record for shift in shifts for record in moved(first, last + 1, shift)]

    trace = encode_packed(_shifted(branches, shifts), recording.options)
    buffer = recording.chunks[0][1:4]
    chunks = buffers.chunks(trace, buffer, buffers.streamed(trace, CHUNK_SIZE), last + shifts[-1])
    return dataclasses.replace(recording, sideband=sideband, chunks=list(chunks)), each * runs
