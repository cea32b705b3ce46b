# SPDX-License-Identifier: GPL-2.0
"""Each form that a user program's trace can take. As a program, writes them all to a directory."""

import dataclasses
import sys
from collections.abc import Callable
from pathlib import Path

from . import buffers, elf, known, perfdata, programs, records
from .encoding import Options, encode
from .flow import Branch, Kind
from .perfdata import Clock, Recording, Shape
from .schedule import Schedule
from .stepping import Mapping

START_TSC = 0xBC4CD2CFE8
# 2 GHz, with a zero that is negative as it is on most machines.
CLOCK = Clock(zero=2**64 - 32_694_350_959, mult=1 << 30, shift=31)
SMALL_PSB = Options(psb_period=128)
FILTERED = ("dispatch", "on_odd", "leaf")


@dataclasses.dataclass(frozen=True)
class Form:
    run: str = "alone"
    options: Options = Options()
    shape: Shape = Shape()
    per_cpu: bool = False
    cpu_wide: bool = False
    snapshots: Callable | None = None
    filtered: bool = False
    preempted: bool = True
    rounds: int = 1
    overflows: int = 0
    build_ids: str = "header"  # or "mmap", or "none"
    start_tsc: int = START_TSC

    @property
    def perf_reads(self):
        """Whether perf 6.1 does."""
        return self.shape.attr_size <= 128 and self.shape.compressed != 83


# A decoder can find every branch of these, but for those that an overflow drops.
FORMS = {
    "default": Form(),
    "uncompressed": Form(options=Options(compress_returns=False, full_ips=True)),
    "frequent-psb": Form(options=Options(psb_period=24)),
    "long-tnt": Form(options=Options(long_tnt=True, mtc=False, padding=True)),
    "deferred-tips": Form(options=Options(deferred_tips=True)),
    "no-time": Form(options=Options(tsc=False, mtc=False)),
    "tsc-only": Form(options=Options(mtc=False)),
    "cyc": Form(options=Options(cyc=True, psb_period=512)),
    "tsc-wraps": Form(start_tsc=(3 << 56) - 60_000),
    "overflow": Form(overflows=3),
    "filtered": Form(filtered=True),
    "no-build-ids": Form(build_ids="none"),
    "mmap-build-ids": Form(build_ids="mmap"),
    "dynamic": Form("dynamic"),
    "snapshot": Form(options=SMALL_PSB, snapshots=buffers.overlapping),
    "old-attr": Form(shape=Shape(attr_size=112)),
    "new-attr": Form(shape=Shape(attr_size=136)),
    "piped": Form(shape=Shape(piped=True)),
    "threads": Form("family"),
    "per-cpu": Form("family", per_cpu=True),
    "per-cpu-tsc-only": Form("family", Options(mtc=False), per_cpu=True),
    "per-cpu-piped": Form("family", shape=Shape(piped=True), per_cpu=True),
    "per-cpu-zstd": Form("family", shape=Shape(compressed=81), per_cpu=True),
    "per-cpu-snapshot": Form("family", SMALL_PSB, per_cpu=True, snapshots=buffers.overlapping),
    "cpu-wide": Form("family", Options(pip=True), per_cpu=True, cpu_wide=True),
    "cpu-wide-cyc": Form("family", Options(cyc=True, psb_period=256), per_cpu=True, cpu_wide=True),
    "newest-perf": Form("family", shape=Shape(True, 83, 144), per_cpu=True),
}
SNAPSHOTS_APART = Form(options=SMALL_PSB, snapshots=buffers.apart)
# These are long enough for the decoder to share each buffer out among its threads.
LONG_FORMS = {
    "per-thread": Form(options=Options(cyc=True, psb_period=64), rounds=6, overflows=5),
    "cpu-wide": Form("family", Options(cyc=True, psb_period=64), Shape(), True, True, rounds=6),
}


@dataclasses.dataclass
class Sample:
    form: Form
    recording: Recording
    slices: list
    edges: dict  # as known.edges() gives them

    def write(self, path):
        perfdata.write(path, self.recording, self.form.shape)
        return path


def _overflow(slices, count):
    """Drops branches from count slices.

    Each loss follows a return, so that the last packet accounts for every branch before it.
    """
    for turn in [turn for turn in slices if len(turn.branches) > 600][-count:]:
        first = next(i for i, b in enumerate(turn.branches) if i > 100 and b.kind == Kind.RETURN)
        last = turn.branches[first + 150]
        turn.branches[first + 1:first + 151] = [Branch(last.tsc, 0, last.target, Kind.OVERFLOW)]


def _filters(run):
    """The ranges of FILTERED in a program that is not relocated, and perf's words for them."""
    ranges = tuple(elf.functions(programs.binary(run))[name] for name in FILTERED)
    text = next(s for s in next(iter(programs.threads(run).values())) if isinstance(s, Mapping))
    words = (f"filter {a - text.start + text.offset:#x}/{b - a:#x}@{text.path}" for a, b in ranges)
    return ranges, ",".join(words)


def _add_build_ids(recording, place):
    for i, record in enumerate(recording.sideband):
        if isinstance(record.body, records.Mmap) and record.body.path.startswith("/"):
            build_id = elf.build_id(record.body.path)
            if place == "header":
                recording.build_ids[record.body.path] = build_id
            elif place == "mmap":
                body = record.body._replace(build_id=build_id)
                recording.sideband[i] = record._replace(body=body)


def make(form):
    schedule = Schedule(programs.threads(form.run), form.start_tsc, form.preempted, form.rounds)
    if form.overflows:
        _overflow(schedule.slices, form.overflows)
    ranges, filter_text = _filters(form.run) if form.filtered else ((), "")
    options = dataclasses.replace(form.options, filters=ranges)

    sideband = schedule.sideband
    if form.cpu_wide:
        sideband = list(buffers.cpu_wide(sideband))
    elif not form.per_cpu:
        sideband = [record for record in sideband if not isinstance(record.body, records.Switch)]
    recording = Recording(options, CLOCK, sideband, [], form.per_cpu, form.cpu_wide)
    recording.snapshot, recording.filter_text = bool(form.snapshots), filter_text
    _add_build_ids(recording, form.build_ids)

    shares = buffers.by_buffer(schedule.slices, form.per_cpu, continuous=form.cpu_wide)
    for index, (owner, branches) in enumerate(shares.items()):
        trace = encode(branches, options)
        spans = (form.snapshots or buffers.streamed)(trace)
        recording.chunks += buffers.chunks(trace, (index, *owner), spans, schedule.end)
    return Sample(form, recording, schedule.slices, known.edges(schedule.slices, options))


def main(directory):
    for name, form in {**FORMS, "snapshots-apart": SNAPSHOTS_APART}.items():
        sample = make(form)
        sample.write(directory / f"{name}.data")
        with open(directory / f"{name}.known", "w", encoding="ascii") as out:
            for tid, thread in sample.edges.items():
                for tsc, (kind, source, target) in thread:
                    print(tid, CLOCK.time(tsc), kind, f"{source:x} {target:x}", file=out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
