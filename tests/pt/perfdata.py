# SPDX-License-Identifier: GPL-2.0
"""Writes perf.data, in each of the shapes that `perf record` gives it."""

import dataclasses
import itertools
import struct
from typing import NamedTuple

import zstandard

from .encoding import Options
from .records import MISC_KERNEL, MISC_USER, framed, padded, string

PMU_TYPE = 11
PT_ID, SIDEBAND_ID = 100, 200
CYC_BIT, MTC_BIT, TSC_BIT, NORETCOMP_BIT, MTC_SHIFT_BITS = 0x2, 0x200, 0x400, 0x800, 0x3C000
HEADER_SIZE = 104
FINISHED_ROUND = framed(68, 0, b"")
FEATURE_BUILD_ID, FEATURE_AUXTRACE = 2, 18


class Clock(NamedTuple):
    """perf's conversion from the TSC to its own nanoseconds."""

    zero: int
    mult: int
    shift: int

    def time(self, tsc):
        return (self.zero + (tsc * self.mult >> self.shift)) % 2**64

    def tsc(self, time):
        return ((time - self.zero) % 2**64 << self.shift) // self.mult


class Chunk(NamedTuple):
    """A piece of one buffer's trace, which perf read at tsc."""

    tsc: int
    buffer: int
    cpu: int
    tid: int
    offset: int
    data: bytes

    def pack(self):
        data = padded(self.data)
        fields = (len(data), self.offset, self.tsc, self.buffer, self.tid, self.cpu)
        return framed(71, 0, struct.pack("<QQQIii4x", *fields)) + data


@dataclasses.dataclass
class Recording:
    """What perf recorded, whatever the file's shape. A record at TSC 0 is one that perf made up."""

    options: Options
    clock: Clock
    sideband: list
    chunks: list
    per_cpu: bool = False
    cpu_wide: bool = False
    snapshot: bool = False
    filter_text: str = ""
    build_ids: dict = dataclasses.field(default_factory=dict)
    host: str = "synthesised"
    release: str = "6.1.0"
    cpus: int = 2


@dataclasses.dataclass(frozen=True)
class Shape:
    piped: bool = False
    compressed: int = 0  # the record type: 81, or 83 from newer perfs
    attr_size: int = 128
    directory: bool = False  # marks the file as the "data" in a directory


def _attr(kind, config, flags, size):
    sample_type = 0x10087  # IP, TID, TIME, CPU and IDENTIFIER
    attr = struct.pack("<IIQQQQQ", kind, size, config, 1, sample_type, 4, flags | 1 << 18)
    return attr.ljust(size, b"\0")


def _events(recording, size):
    """The attr and id of each event. PT's comes last, so that it has to be found by its type."""
    options = recording.options
    config = 0x2001 | options.cyc * CYC_BIT | options.tsc * TSC_BIT  # and pt, branch
    config |= options.mtc * (MTC_BIT | options.mtc_shift << 14)
    config |= (not options.compress_returns) * NORETCOMP_BIT
    config |= max(options.psb_period.bit_length() - 12, 0) << 24
    excluded = (not options.user) << 4 | (not options.kernel) << 5
    tracking = 1 << 8 | 1 << 9 | 1 << 13 | 1 << 23 | 1 << 24  # mmap, comm, task, mmap2, comm_exec
    dummy = _attr(1, 9, 3 << 5 | tracking | recording.per_cpu << 26, size)  # and context_switch
    return [(dummy, SIDEBAND_ID), (_attr(PMU_TYPE, config, excluded, size), PT_ID)]


def _describe_trace(recording):
    """TIME_CONV and AUXTRACE_INFO."""
    clock, options, text = recording.clock, recording.options, recording.filter_text
    conversion = (clock.shift, clock.mult, clock.zero)
    switches = (3 if recording.cpu_wide else 2) if recording.per_cpu else 0
    info = [PMU_TYPE, *conversion, 1, TSC_BIT, NORETCOMP_BIT, switches]
    info += [recording.snapshot, recording.per_cpu, MTC_BIT, MTC_SHIFT_BITS]
    info += [options.tsc_per_ctc * 2, 2, CYC_BIT, options.nominal_ratio, len(text)]
    body = struct.pack(f"<I4x{len(info)}Q", 1, *info) + (string(text) if text else b"")
    return framed(79, 0, struct.pack("<5QB7x", *conversion, 0, 0, 1)) + framed(70, 0, body)


def _sized_string(text):
    data = padded(text.encode() + b"\0", 64)
    return struct.pack("<I", len(data)) + data


def _build_id_records(recording, kind):
    for path, build_id in recording.build_ids.items():
        misc = 1 << 15 | (MISC_KERNEL if path.startswith("[kernel") else MISC_USER)
        body = struct.pack("<i20sB3x", -1, build_id, len(build_id))
        yield framed(kind, misc, body + padded(path.encode() + b"\0", 64) + bytes(4))


def _features(recording, shape):
    features = {
        3: _sized_string(recording.host),
        4: _sized_string(recording.release),
        6: _sized_string("x86_64"),
        7: struct.pack("<II", recording.cpus, recording.cpus),
        8: _sized_string("none: this trace is synthesised"),
        9: _sized_string("GenuineIntel,6,106,6"),
    }
    if shape.directory:
        features[24] = struct.pack("<Q", 0)
    if shape.compressed:
        features[27] = struct.pack("<5I", 0, 1, 1, 1, 528384)  # zstd, and perf's buffer size
    return features


def _compress(stream, data, kind):
    """Cuts at sizes that leave inner records straddling the compressed ones."""
    for start in range(0, len(data), 500):
        piece = stream.compress(data[start:start + 500])
        piece += stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
        if kind == 83:
            piece = struct.pack("<Q", len(piece)) + padded(piece)
        yield framed(kind, 0, piece)


def _rounds(recording, shape):
    """The file's records, as perf drains them: a CPU at a time, so not in time order."""
    stream = zstandard.ZstdCompressor().compressobj()
    pending = sorted(recording.sideband, key=lambda record: record.tsc, reverse=True)
    while pending and not pending[-1].tsc:
        yield pending.pop().pack(0, SIDEBAND_ID)
    for chunk in [*sorted(recording.chunks, key=lambda chunk: chunk.tsc), None]:
        due = []
        while pending and (chunk is None or pending[-1].tsc <= chunk.tsc):
            due.append(pending.pop())
        due.sort(key=lambda record: record.cpu)
        data = b"".join(r.pack(recording.clock.time(r.tsc), SIDEBAND_ID) for r in due)
        yield from _compress(stream, data, shape.compressed) if shape.compressed else [data]
        if chunk:
            yield chunk
        # Through a pipe perf decodes as it reads, so a round must not end before its trace.
        if not (shape.piped and chunk):
            yield FINISHED_ROUND


def _write_piped(out, recording, shape):
    out.write(b"PERFILE2" + struct.pack("<Q", 16))
    for attr, event_id in _events(recording, shape.attr_size):
        out.write(framed(64, 0, attr + struct.pack("<Q", event_id)))
    for bit, data in _features(recording, shape).items():
        out.write(framed(80, 0, struct.pack("<Q", bit) + padded(data)))
    out.write(_describe_trace(recording))
    out.writelines(_build_id_records(recording, 67))
    for item in _rounds(recording, shape):
        out.write(item.pack() if isinstance(item, Chunk) else item)


def _write_file(out, recording, shape):
    events = _events(recording, shape.attr_size)
    out.write(bytes(HEADER_SIZE))
    out.writelines(struct.pack("<Q", event_id) for _, event_id in events)
    attrs = out.tell()
    for i, (attr, _) in enumerate(events):
        out.write(attr + struct.pack("<QQ", HEADER_SIZE + 8 * i, 8))
    data = out.tell()
    out.write(_describe_trace(recording))
    index = []
    for item in _rounds(recording, shape):
        if isinstance(item, Chunk):
            index.append(struct.pack("<QQ", out.tell(), 48))
        out.write(item.pack() if isinstance(item, Chunk) else item)
    end = out.tell()

    features = _features(recording, shape)
    features[FEATURE_AUXTRACE] = struct.pack("<Q", len(index)) + b"".join(index)
    if recording.build_ids:
        features[FEATURE_BUILD_ID] = b"".join(_build_id_records(recording, 0))
    bodies = [features[bit] for bit in sorted(features)]
    offsets = itertools.accumulate(map(len, bodies), initial=end + 16 * len(bodies))
    out.writelines(struct.pack("<QQ", at, len(body)) for body, at in zip(bodies, offsets))
    out.writelines(bodies)

    out.seek(0)
    sections = (attrs, data - attrs, data, end - data, 0, 0)
    out.write(struct.pack("<8s8Q", b"PERFILE2", HEADER_SIZE, shape.attr_size + 16, *sections))
    out.write(sum(1 << bit for bit in features).to_bytes(32, "little"))


def write(path, recording, shape=Shape()):
    with open(path, "wb") as out:
        (_write_piped if shape.piped else _write_file)(out, recording, shape)
