# SPDX-License-Identifier: GPL-2.0
"""Seeds for the fuzzers of user stacks and their names."""

import struct
import subprocess
from pathlib import Path

from . import story

PROGRAMS = Path(__file__).resolve().parents[1] / "symbols/programs"
USER_STACK, STACK_WORDS, CODE_MAP = 17, 0x61, 0x62
SP, BP, IP = 7, 6, 16
START, JIT, STACK = 1 << 32, 0x7000_0000, 0x7FFF_0000


def make_unwind(seeds, *_):
    small = ["-Os", "-Wl,-z,noseparate-code,-z,norelro"]
    for name, flags in {"stripped": ["-s"], "dwarf": ["-g1", "-fno-asynchronous-unwind-tables"],
                        "inlined": ["-g1", "-Dnoinline=unused"]}.items():
        subprocess.run(["gcc", *small, *flags, PROGRAMS / "calls.c", "-o", seeds / name],
                       check=True)


def columns(*parts):
    return b"".join(bytes([len(part)]) + part for part in parts)


def go_table():
    """One function of 64 bytes, in the form of Go 1.20."""
    names, units, files = b"main.f\0\0", struct.pack("<I", 0), b"f.go\0\0\0\0"
    values = bytes([0, 2, 4, 48, 60, 0, 2, 64, 0, 22, 64, 0])
    functions = struct.pack("<14I4x", 0, 16, 64, 0, 0, 0, 0, 0, 1, 6, 9, 0, 0, 10)
    parts = [names, units, files, values, functions]
    offsets = [72 + sum(map(len, parts[:i])) for i in range(5)]
    return struct.pack("<I2xBB8Q", 0xFFFFFFF1, 1, 8, 1, 1, 0x401000, *offsets) + b"".join(parts)


def make_names(seeds, *_):
    for name, seed in {
        "go": go_table(),
        "jit": b"10 20 JS:~a b.js:1\n0x28 10 later\r\nnonsense\n80 8 cut",
        "c++": b"_ZN4shop4CartIiE3addEiPKc.isra.0",
        "rust": b"_RNvMs_NtCs1234_5alloc3vecINtB4_3VechE4push",
        "stacks": columns(bytes([2, 1, 1, 4]), bytes([0, 0, 1, 0]), bytes([1, 16, 1, 99, 0, 7])),
        "names": columns(b"f\0f.c\0g\0", bytes([16, 4, 8]), bytes([8, 1, 5, 0]),
                         bytes([1, 1, 1, 3, 2, 0]), bytes([20, 3])),
        "symbols": bytes([1, 16, 4, 9]) + b"f\0f.c\0",
    }.items():
        (seeds / name).write_bytes(seed)


def stack_page(cpu):
    """A fault in JIT code, which two frames of the same have called. Its code map comes late."""
    page = story.Page(cpu, START)
    page.task(100, 100, b"jit")
    page.add(STACK_WORDS, "I4Q", STACK % 0x10000, STACK + 16, JIT + 9, 0, JIT + 17, flags=1)
    registers = [{SP: STACK, BP: STACK, IP: JIT}.get(number, 0) for number in range(17)]
    page.timed(USER_STACK, 0, 20, "QQQQII17Q", START + 10, 0, 1, STACK, 32, 0, *registers)
    page.timed(story.FAULT, story.MAPPED, 20, "QQQIIQQ", START + 10, 0x1000, JIT, 0, 0, 0, 0)
    page.add(CODE_MAP, "BBHQQQQII", 16, 32, 0, 1, JIT, JIT + 0x1000, 0, 0, 0, flags=1)
    return page.bytes()


def make_stack_pages(seeds, *_):
    others = [page.bytes() for page in story.pages(START)]
    for number, seed in enumerate([stack_page(0), stack_page(0) * 30, others[0] + stack_page(1),
                                   b"".join(others)]):
        (seeds / str(number)).write_bytes(seed)


MAKERS = {"names": make_names, "stack_pages": make_stack_pages, "unwind": make_unwind}
