# SPDX-License-Identifier: GPL-2.0
"""Runs faults.c in a guest while the module records it, and makes PT of what the CPU ran.

As a program, given a directory and perhaps a kernel, it leaves faultline.data, perf.data and
symfs/ there.
"""

import dataclasses
import json
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from . import buffers, elf, instructions, known, perfdata, records
from .encoding import Options, encode
from .perfdata import Clock, Recording
from .tools import ROOT, tool

# Run from tmpfs: a read from the host would let the guest idle, and its clock would jump.
PROGRAM = "/run/faults"
OPTIONS = Options(kernel=True, cyc=True, pip=True, psb_period=4096, nominal_ratio=10, core_ratio=10)
TRAILER = struct.Struct("<iiQi4xQ")
SWITCH_CPU_WIDE = 15
KERNEL_FILES = ("kcore", "kallsyms", "modules")


def run(directory, kernel="6.12", parameters=""):
    """Leaves faultline.data and symfs/ in directory, and in guest/ what Capture reads."""
    scratch, symfs = directory / "guest", directory / "symfs"
    for stale in scratch, symfs:
        shutil.rmtree(stale, ignore_errors=True)
    scratch.mkdir(parents=True)
    program = symfs / PROGRAM.lstrip("/")
    program.parent.mkdir(parents=True)
    shutil.copy(tool("faults"), program)

    plugin = f"{tool('qemu_plugin.so')},log=instructions"
    script = f'cp "$0" {PROGRAM} && faultline record -o faultline.data -- {PROGRAM}'
    vm = [ROOT / "scripts/vm", "--kernel", kernel, "--icount", "--plugin", plugin]
    vm += ["--append", parameters] if parameters else []
    subprocess.run([*vm, "sh", "-c", script, tool("faults")], cwd=scratch, check=True)

    (symfs / "proc").mkdir()
    for name in KERNEL_FILES:
        (scratch / name).rename(symfs / "proc" / name)
    (scratch / "faultline.data").replace(directory / "faultline.data")


def _read_sideband(path):
    """The guest's perf clock, and the records that its kernel wrote."""
    data = path.read_bytes()
    shift, mult, _, zero = struct.unpack_from("<HIQQ", data, 50)
    clock, found, offset = Clock(zero, mult, shift), [], 4096
    while offset < len(data):
        kind, misc, size = struct.unpack_from("<IHH", data, offset)
        trailer = offset + size - TRAILER.size
        pid, tid, time, cpu, _ = TRAILER.unpack_from(data, trailer)
        body = records.Verbatim(kind, misc, data[offset + 8:trailer])
        found.append(records.Record(clock.tsc(time), cpu, pid, tid, body))
        offset += size
    return clock, found


class Capture:
    """What run() left: facts (from faults.c), symbols, slices and their edges."""

    def __init__(self, directory):
        self.directory, self.symfs = directory, directory / "symfs"
        self.facts = json.loads((directory / "guest/facts.json").read_text())
        rows = map(str.split, (self.symfs / "proc/kallsyms").read_text().splitlines())
        self.symbols = {row[2]: int(row[0], 16) for row in rows}
        self.clock, self._sideband = _read_sideband(directory / "guest/sideband")

        first, last = self.facts["first_tsc"], self.facts["last_tsc"]
        steps = instructions.read(directory / "guest/instructions")
        self.slices, counted = instructions.slices(steps, self.symbols, self._tasks(), first)
        # The count is what puts the trace on the module's clock, so the guest has to confirm it.
        if counted != last:
            raise ValueError(f"{counted - first} instructions were logged in {last - first} ticks")
        self.edges = known.edges(self.slices, OPTIONS)

    def _tasks(self):
        """The pid and tid of each task that ran between the markers, in turn."""
        return [(self.facts["pid"],) * 2] + [
            struct.unpack("<ii", record.body.data)
            for record in self._sideband
            if record.body.kind == SWITCH_CPU_WIDE
            and record.body.misc & records.MISC_SWITCH_OUT
            and record.tsc > self.facts["first_tsc"]
        ]

    def _existing(self):
        """The bodies that perf would make up for what was there before it started."""
        text = self.symbols["_text"]
        yield records.KernelMmap(text, self.symbols["_etext"], text, "[kernel.kallsyms]_text")
        for row in map(str.split, (self.symfs / "proc/modules").read_text().splitlines()):
            start = int(row[5], 16)
            yield records.KernelMmap(start, start + int(row[1]), 0, f"[{row[0]}]")
        yield records.Comm(Path(PROGRAM).name)
        for row in map(str.split, (self.directory / "guest/maps").read_text().splitlines()):
            if row[1] == "r-xp":
                start, end = (int(address, 16) for address in row[0].split("-"))
                yield records.Mmap(start, end, int(row[2], 16), row[5])

    def recording(self, **changes):
        """The system-wide recording, with those changes to OPTIONS."""
        options, facts = dataclasses.replace(OPTIONS, **changes), self.facts
        task = (0, facts["pid"], facts["pid"])
        sideband = [records.Record(0, *task, body) for body in self._existing()]
        sideband += self._sideband
        sideband.append(records.Record(facts["first_tsc"] - 2, *task, records.TraceStart()))
        trace = encode((branch for turn in self.slices for branch in turn.branches), options)
        spans = buffers.streamed(trace, 32768)
        return Recording(
            options,
            self.clock,
            sideband,
            list(buffers.chunks(trace, (0, 0, -1), spans, facts["last_tsc"])),
            per_cpu=True,
            cpu_wide=True,
            build_ids={PROGRAM: elf.build_id(self.symfs / PROGRAM.lstrip("/"))},
            host=facts["host"],
            release=facts["release"],
            cpus=1,
        )

    def write_kcore_directory(self, path, recording):
        """As `perf record --kcore` does."""
        (path / "kcore_dir").mkdir(parents=True)
        for name in KERNEL_FILES:
            shutil.copy(self.symfs / "proc" / name, path / "kcore_dir")
        perfdata.write(path / "data", recording, perfdata.Shape(directory=True))


def make(directory, *kernel):
    run(directory, *kernel)
    capture = Capture(directory)
    perfdata.write(directory / "perf.data", capture.recording())
    return capture


if __name__ == "__main__":
    make(Path(sys.argv[1]).resolve(), *sys.argv[2:])
