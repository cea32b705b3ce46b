# SPDX-License-Identifier: GPL-2.0
"""Runs a program under the stepper, and gives what each of its threads did."""

import dataclasses
import subprocess
import tempfile
from typing import NamedTuple

from .flow import Branch, Kind, branch_between
from .tools import tool

# Stands for all of the kernel, which ptrace cannot see into.
KERNEL = 0xFFFFFFFF81000000


class Mapping(NamedTuple):
    start: int
    end: int
    offset: int
    path: str


class Exec(NamedTuple):
    path: str


class Spawn(NamedTuple):
    tid: int
    is_thread: bool


@dataclasses.dataclass
class Thread:
    """steps holds Branch, Mapping, Exec and Spawn. A branch's tsc is the instructions it ends."""

    steps: list = dataclasses.field(default_factory=list)
    _address: int = 0  # the instruction about to run, or 0 while in the kernel
    _code: bytes = b""
    _instructions: int = 0
    _maps: set = dataclasses.field(default_factory=set)

    def _add(self, branch):
        self.steps.append(branch._replace(tsc=self._instructions))
        self._instructions = 0

    def enter_kernel(self):
        """Completes the system call that the thread stopped before, if it has not been yet."""
        if self._address:
            self._instructions += 1
            self._add(branch_between(0, self._address, self._code, KERNEL))
            self._address = 0

    def interrupt(self):
        self._add(Branch(0, self._address, KERNEL, Kind.INTERRUPT))
        self._address = 0

    def arrive(self, address, code):
        if address == self._address:  # a repeated string instruction, or a second stop
            return
        if self._code.startswith(b"\x0f\x05"):
            self.enter_kernel()
        self._instructions += 1
        if not self._address:
            self._add(Branch(0, KERNEL, address, Kind.SYSRET))
        elif branch := branch_between(0, self._address, self._code, address):
            self._add(branch)
        self._address, self._code = address, code

    def note(self, event):
        if isinstance(event, Exec):
            self._maps.clear()
        elif event in self._maps:
            return
        self._maps.add(event)
        if self._code.startswith(b"\x0f\x05"):
            self.enter_kernel()
        self.steps.append(event)


def _read_line(thread, word, rest):
    if word == "at":
        address, code = rest.split()
        thread.arrive(int(address, 16), bytes.fromhex(code))
    elif word == "map":
        *numbers, path = rest.split(maxsplit=3)
        if path != "[vsyscall]":
            thread.note(Mapping(*(int(number, 16) for number in numbers), path))
    elif word == "exec":
        thread.note(Exec(rest))
    elif word == "signal":
        thread.interrupt()
    else:
        thread.note(Spawn(int(rest), word == "clone"))


def _drop_inherited_maps(steps):
    """The kernel reports no mapping that a new task inherits, so a decoder must follow the fork."""
    while isinstance(steps[0], Mapping):
        del steps[0]
    return steps


def step(*command):
    """The steps of each thread, by id. The first is the program's own."""
    threads = {}
    with tempfile.NamedTemporaryFile("r") as log:
        subprocess.run([tool("stepper"), log.name, *command], check=True)
        for line in log:
            tid, word, rest = (line.rstrip("\n") + " ").split(" ", 2)
            if tid not in threads:
                threads[tid] = Thread()
            _read_line(threads[tid], word, rest[:-1])
    for thread in threads.values():
        thread.enter_kernel()
    return {int(tid): _drop_inherited_maps(thread.steps) for tid, thread in threads.items()}
