# SPDX-License-Identifier: GPL-2.0
"""A short made-up dump that has every type of record, written from include/faultline alone.

A tick is a nanosecond. Process 100 execs, and then two of its threads fault and wait. It exits,
and its pid is reused by a process whose fault never ends.
"""

import struct

KERNEL = 0xFFFFFFFF81000000
FUNCTIONS = ["handle_mm_fault", "__schedule", "io_schedule", "load_elf_binary", "filemap_fault"]
ODD_PATH = b'/data/"x"\xff\x1b.db'
NO_CPU = 0xFFFFFFFF
INFO, PAGES, FILES, TOTALS, TRAILER, PACKED_PAGES, STREAM, SHAPED_PAGES = range(1, 9)
NOTES, KERNEL_SYMBOLS, USER_SYMBOLS, PERF_DATA = range(4)
FAULT, ATTEMPT, WAIT, EXEC_BEGIN, EXEC, FORK, EXIT, RENAME, SAMPLE, ENTER, LEAVE = range(1, 12)
PLACE, CODE, TASK, BRIEF = 0x40, 0x50, 0x60, 0x80
MAP_ANON, MAP_FILE = 0x01, 0x42
MAPPED, MAJOR, IN_EXEC, OPEN = 1 << 7, 1 << 10, 1 << 17, 1 << 20
IN_FAULT, PREEMPTED, BY_INTERRUPT, STILL_WAITING = 0x01, 0x10, 0x40, 0x80
END = 50_000


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc ^ 0xFFFFFFFF


def checked(data):
    return data + struct.pack("<I", crc32c(data))


def chunk(kind, payload, cpu=NO_CPU, first=0, last=0):
    header = (0x4B4843F1, kind, 0, len(payload), cpu, first, last, crc32c(payload))
    return checked(struct.pack("<IHHIIQQI", *header)) + payload


def address(name):
    return KERNEL + 0x1000 * FUNCTIONS.index(name)


def low(name):
    return address(name) & 0xFFFFFFFF


class Page:
    """Times are given from the recording's start."""

    def __init__(self, cpu, start):
        self.cpu, self.start = cpu, start
        self.records, self.events = b"", 0

    def add(self, kind, layout, *fields, flags=0, tail=b""):
        body = struct.pack("<" + layout, *fields) + tail
        body += bytes(-(len(body) + 4) % 8)
        self.records += struct.pack("<BBH", kind, flags, len(body) + 4) + body
        self.events += kind < PLACE

    def timed(self, kind, first, time, layout="", *fields, **more):
        self.add(kind, "IQ" + layout, first & 0xFFFFFFFF, self.start + time, *fields, **more)

    def task(self, pid, tid, comm, birth=1):
        self.add(TASK, "iiiQII16s", pid, tid, 1, birth, 1, 0, comm)

    def enter(self, name, time):
        self.timed(ENTER, low(name), time)

    def leave(self, name, start, end):
        self.timed(LEAVE, low(name), end, "Q", self.start + start)

    def fault(self, start, end, facts, blocked=0, runnable=0, retries=0):
        where = (0x7F0000002000, 0x401004, 2, 1, 0x2000, 0x1004)
        fields = (self.start + start, *where, blocked, runnable, 0, 0, retries, 0)
        self.timed(FAULT, MAPPED | facts, end, "3Q2I6Q2I", *fields, flags=MAP_FILE)

    def brief_fault(self, start, end):
        self.add(PLACE, "IQQ", 0, 0x600000, 0, flags=MAP_ANON)
        self.add(CODE, "IQQ", 1, 0x400000, 0, flags=MAP_FILE)
        word, time = BRIEF | (end - start) << 12, (self.start + end) & 0xFFFFFFFF
        self.records += struct.pack("<4I", word, time, 0x600010, 0x401004)
        self.events += 1

    def wait(self, start, woken, end, flags, waker=(-1, -1, b"")):
        names = [] if flags & PREEMPTED else ["__schedule", "io_schedule", "filemap_fault"]
        stack = b"".join(struct.pack("<I", low(name) + 4) for name in names)
        fields = (self.start + start, self.start + woken, *waker)
        self.timed(WAIT, len(names), end, "QQii16s", *fields, flags=flags, tail=stack)

    def exec(self, start, end, result, path, steps):
        tail = b"".join(struct.pack("<Q", time - start << 8 | step) for step, time in steps) + path
        fields = (self.start + start, 0, 0, 100, len(path), 0, len(steps))
        self.timed(EXEC, result, end, "3QiHBB", *fields, flags=2, tail=tail)

    def bytes(self):
        times = (self.start, self.start + END)
        header = (1, 56 + len(self.records), self.cpu, 0, 0, 0, *times, self.events, 0)
        return struct.pack("<HHI5QII", *header) + self.records


def pages(start):
    first, second, still_open = (Page(cpu, start) for cpu in (0, 1, NO_CPU))
    first.task(100, 100, b"job")
    first.timed(EXEC_BEGIN, 0, 100)
    first.exec(100, 400, -2, b"/no/job", [(0, 100), (1, 200)])
    first.timed(EXEC_BEGIN, 0, 1000)
    first.enter("load_elf_binary", 2500)
    first.fault(4100, 4400, IN_EXEC)
    first.leave("load_elf_binary", 2500, 4800)
    first.exec(1000, 5000, 0, b"/bin/job", [(0, 1000), (3, 2000), (4, 3000), (5, 4000)])
    first.timed(FORK, 101, 6000, "QiI", 1, 100, 0)
    first.brief_fault(7000, 7250)
    first.enter("handle_mm_fault", 10_100)
    first.enter("filemap_fault", 10_200)
    first.wait(11_000, 18_000, 19_000, IN_FAULT, (100, 101, b"helper"))
    first.leave("filemap_fault", 10_200, 19_100)
    first.leave("handle_mm_fault", 10_100, 19_200)
    first.timed(ATTEMPT, 0, 19_200, "Q", start + 10_100, flags=1)
    first.wait(19_300, 19_300, 19_600, IN_FAULT | PREEMPTED)
    first.fault(10_000, 20_000, MAJOR, blocked=7000, runnable=1300, retries=1)
    first.timed(SAMPLE, 1, 21_000, "I", low("filemap_fault"))
    first.timed(EXIT, 0, 31_000, flags=1)
    first.task(100, 100, b"next", birth=2)
    first.brief_fault(40_000, 40_100)

    second.task(100, 101, b"job")
    second.timed(RENAME, 101, 6500, "16siI", b"helper", 100, 0)
    second.task(100, 101, b"helper")
    second.wait(12_000, 13_000, 13_000, IN_FAULT, (7, 7, b"kworker/0:1"))
    second.wait(14_000, 15_000, 15_500, IN_FAULT | BY_INTERRUPT)
    second.fault(11_500, 16_000, MAJOR, blocked=2000, runnable=500)
    second.timed(EXIT, 0, 30_000)

    still_open.task(100, 100, b"next", birth=2)
    still_open.wait(45_000, END, END, IN_FAULT | STILL_WAITING)
    still_open.fault(44_000, END, OPEN, blocked=5000)
    return first, second, still_open


def dump(start=1 << 32, perf_data=b""):
    """`start` is the clock at the recording's start."""
    info = struct.pack("<7Ii", 4, 1, 0, 997, 2, 2, 4, 0)
    info += struct.pack("<5Q72s72s256s", 10**6, start, 1, 1, KERNEL, b"story", b"6.1.0", b"")
    data = checked(b"\x89FLN\r\n\x1a\n" + struct.pack("<I", 1)) + chunk(INFO, info)
    rings = pages(start)
    for page in rings:
        data += chunk(PAGES, page.bytes(), page.cpu, start, start + END)
    files = b""
    for number, path in enumerate([b"/bin/job", ODD_PATH], 1):
        files += struct.pack("<IHBB40x32x", number, len(path), 0, 0) + path
    data += chunk(FILES, files)

    symbols = "".join(f"{address(name):x} T {name}\n" for name in FUNCTIONS)
    streams = {
        NOTES: f"command=job\0stext={KERNEL:x}\0".encode(),
        KERNEL_SYMBOLS: f"{symbols}{KERNEL + 0x10000:x} T _etext\n".encode(),
        USER_SYMBOLS: b"\x01\x84\x20\x04\x0cmain\0job.c\0",
        PERF_DATA: perf_data,
    }
    for number, content in streams.items():
        data += chunk(STREAM, content, number, 0, len(content)) if content else b""
    events = sum(page.events for page in rings[:2])
    totals = struct.pack("<II8QIiII", 88, 0, start + END, events, *[0] * 8, 2, 0)
    totals += b"".join(struct.pack("<IIQQ", page.cpu, 0, page.events, 0) for page in rings[:2])
    data += chunk(TOTALS, totals)
    return data + chunk(TRAILER, struct.pack("<Q", len(data)))
