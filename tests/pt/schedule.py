# SPDX-License-Identifier: GPL-2.0
"""Places stepped threads on CPUs and in time, and makes the sideband that the kernel would.

The instructions are real. The times, the CPUs and the preemptions are made up here.
"""

import collections
import dataclasses
import itertools
import math
from pathlib import Path

from . import records
from .flow import Branch, Kind
from .stepping import KERNEL, Exec, Mapping, Spawn

TICKS_PER_INSTRUCTION = 2
KERNEL_TICKS = 3000  # between any two things that the kernel does
BRANCHES_PER_SLICE = 700


@dataclasses.dataclass
class Task:
    pid: int
    tid: int
    parent: int
    steps: collections.deque
    ready_at: int
    started: bool = False


@dataclasses.dataclass
class Slice:
    """A task's turn on a CPU."""

    cpu: int
    pid: int
    tid: int
    branches: list


class Schedule:
    """slices and sideband (of records.Record) say what happened; end is the TSC after it all.

    The program is run rounds times over, each time with the same ids.
    """

    def __init__(self, threads, start_tsc, preempted=True, rounds=1, cpus=2):
        self.slices, self.sideband = [], []
        self._threads = threads
        self._slice = BRANCHES_PER_SLICE if preempted else math.inf
        self._clocks = [start_tsc] * cpus
        leader = next(iter(threads))
        self._queue = collections.deque()
        # Taking the CPUs in turn makes tasks migrate, and the extra turn makes them stay.
        turns = itertools.cycle([*range(cpus), 0])
        for _ in range(rounds):
            self._wake(leader, leader, 1, max(self._clocks))
            while self._queue:
                self._run(self._queue.popleft(), next(turns))
        self.end = max(self._clocks) + KERNEL_TICKS
        self.sideband.sort(key=lambda record: record.tsc)

    def _wake(self, pid, tid, parent, tsc):
        self._queue.append(Task(pid, tid, parent, collections.deque(self._threads[tid]), tsc))

    def _tick(self, cpu, ticks=KERNEL_TICKS):
        self._clocks[cpu] += ticks
        return self._clocks[cpu]

    def _report(self, task, cpu, body):
        self.sideband.append(records.Record(self._tick(cpu), cpu, task.pid, task.tid, body))

    def _note(self, task, cpu, step):
        if isinstance(step, Mapping):
            self._report(task, cpu, records.Mmap(*step))
        elif isinstance(step, Exec):
            self._report(task, cpu, records.Comm(Path(step.path).name[:15], is_exec=True))
        elif isinstance(step, Spawn):
            pid = task.pid if step.is_thread else step.tid
            self._report(task, cpu, records.Fork(pid, step.tid))
            self._wake(pid, step.tid, task.pid, self._clocks[cpu])

    def _run(self, task, cpu):
        self._clocks[cpu] = max(self._clocks[cpu], task.ready_at)
        self._report(task, cpu, records.Switch(out=False))
        if not task.started:
            self._report(task, cpu, records.TraceStart())
            task.started = True
        branches = [Branch(self._tick(cpu), KERNEL, KERNEL, Kind.START)]
        while task.steps and (len(branches) < self._slice or branches[-1].target == KERNEL):
            step = task.steps.popleft()
            if isinstance(step, Branch):
                ticks = KERNEL_TICKS if step.source == KERNEL else step.tsc * TICKS_PER_INSTRUCTION
                branches.append(step._replace(tsc=self._tick(cpu, ticks)))
            else:
                self._note(task, cpu, step)
        if task.steps:
            resume = branches[-1].target
            branches.append(Branch(self._tick(cpu, 1), resume, KERNEL, Kind.INTERRUPT))
            task.steps.appendleft(Branch(0, KERNEL, resume, Kind.IRET))
            self._queue.append(task)
        else:
            self._report(task, cpu, records.Exit(task.parent))
        self.slices.append(Slice(cpu, task.pid, task.tid, branches))
        self._report(task, cpu, records.Switch(out=True))
        task.ready_at = self._clocks[cpu]
