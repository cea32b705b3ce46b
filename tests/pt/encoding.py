# SPDX-License-Identifier: GPL-2.0
"""Drives the encoder."""

import dataclasses
import struct
import subprocess
import tempfile
from typing import NamedTuple

from .tools import tool

BRANCH = struct.Struct("<QQQII")


@dataclasses.dataclass(frozen=True)
class Options:
    """How the CPU is set to trace. The defaults are those of `perf record -e intel_pt//u`."""

    user: bool = True
    kernel: bool = False
    compress_returns: bool = True
    psb_period: int = 16384  # bytes
    tsc: bool = True
    mtc: bool = True
    cyc: bool = False
    mtc_shift: int = 3
    filters: tuple = ()  # (start, end) of each range of addresses to trace

    # What differs from one model of CPU to another.
    pip: bool = False
    full_ips: bool = False  # never compress an IP
    long_tnt: bool = False
    deferred_tips: bool = False  # let a TIP wait until the TNT before it is full
    padding: bool = False
    tsc_per_ctc: int = 50
    nominal_ratio: int = 20
    core_ratio: int = 30


class Trace(NamedTuple):
    data: bytes
    cuts: list  # the offset and TSC of some places between packets


def encode_packed(pieces, options):
    """The trace of one buffer's branches, given as pieces of bytes that BRANCH packed."""
    settings = dataclasses.asdict(options)
    arguments = [f"{start:#x}-{end:#x}" for start, end in settings.pop("filters")]
    arguments += [f"{name}={value:d}" for name, value in settings.items()]
    with tempfile.NamedTemporaryFile() as trace, tempfile.TemporaryFile() as cuts:
        command = [tool("encoder"), trace.name, *arguments]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=cuts) as encoder:
            encoder.stdin.writelines(pieces)
        if encoder.returncode:
            raise subprocess.CalledProcessError(encoder.returncode, command)
        cuts.seek(0)
        return Trace(trace.read(), [tuple(map(int, line.split())) for line in cuts])


def encode(branches, options):
    return encode_packed((BRANCH.pack(*branch) for branch in branches), options)
