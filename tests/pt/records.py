# SPDX-License-Identifier: GPL-2.0
"""The sideband records that the kernel writes, laid out as in linux/perf_event.h.

Each body's pack() gives its type, its misc field and its bytes.
"""

import struct
from typing import NamedTuple

MISC_KERNEL, MISC_USER = 1, 2
MISC_COMM_EXEC = MISC_SWITCH_OUT = 1 << 13
MISC_MMAP_BUILD_ID = 1 << 14


def padded(data, multiple=8):
    return data + bytes(-len(data) % multiple)


def string(text):
    return padded(text.encode() + b"\0")


def framed(kind, misc, body):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


class Record(NamedTuple):
    """Who wrote body, where and when."""

    tsc: int
    cpu: int
    pid: int
    tid: int
    body: tuple

    def pack(self, time, event_id):
        """With the trailer for a sample_type of TID, TIME, CPU and IDENTIFIER."""
        kind, misc, body = self.body.pack(self, time)
        trailer = struct.pack("<iiQiIQ", self.pid, self.tid, time, self.cpu, 0, event_id)
        return framed(kind, misc, body + trailer)


class Mmap(NamedTuple):
    start: int
    end: int
    offset: int
    path: str
    build_id: bytes = b""

    def pack(self, who, _time):
        misc = MISC_USER | (MISC_MMAP_BUILD_ID if self.build_id else 0)
        size = self.end - self.start
        body = struct.pack("<iiQQQ", who.pid, who.tid, self.start, size, self.offset)
        body += struct.pack("<B3x20sII", len(self.build_id), self.build_id, 5, 2)  # r-x, private
        return 10, misc, body + string(self.path)


class KernelMmap(NamedTuple):
    start: int
    end: int
    offset: int
    name: str

    def pack(self, _who, _time):
        body = struct.pack("<iiQQQ", -1, 0, self.start, self.end - self.start, self.offset)
        return 1, MISC_KERNEL, body + string(self.name)


class Comm(NamedTuple):
    name: str
    is_exec: bool = False

    def pack(self, who, _time):
        misc = MISC_COMM_EXEC if self.is_exec else 0
        return 3, misc, struct.pack("<ii", who.pid, who.tid) + string(self.name)


class Fork(NamedTuple):
    pid: int
    tid: int

    def pack(self, who, time):
        return 7, 0, struct.pack("<iiiiQ", self.pid, who.pid, self.tid, who.tid, time)


class Exit(NamedTuple):
    parent: int

    def pack(self, who, time):
        return 4, 0, struct.pack("<iiiiQ", who.pid, self.parent, who.tid, self.parent, time)


class Switch(NamedTuple):
    """other is the pid and tid of the task switched to or from, in a CPU-wide record."""

    out: bool
    other: tuple = ()

    def pack(self, _who, _time):
        misc = MISC_SWITCH_OUT if self.out else 0
        return (15, misc, struct.pack("<ii", *self.other)) if self.other else (14, misc, b"")


class TraceStart(NamedTuple):
    def pack(self, who, _time):
        return 12, 0, struct.pack("<ii", who.pid, who.tid)


class Aux(NamedTuple):
    offset: int
    size: int
    truncated: bool

    def pack(self, _who, _time):
        return 11, 0, struct.pack("<QQQ", self.offset, self.size, self.truncated)


class Verbatim(NamedTuple):
    """A record that a real kernel wrote, less its trailer."""

    kind: int
    misc: int
    data: bytes

    def pack(self, _who, _time):
        return self
