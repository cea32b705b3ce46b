# SPDX-License-Identifier: GPL-2.0
"""Finds the branches in a stream of executed instructions.

This uses neither libipt nor perf, so it is a witness against both.
"""

import enum
import functools
from typing import NamedTuple


class Kind(enum.IntEnum):
    """In the order of enum kind, in encoder.c."""

    NOT_TAKEN = 0
    TAKEN = 1
    JUMP = 2
    JUMP_INDIRECT = 3
    CALL = 4
    CALL_INDIRECT = 5
    RETURN = 6
    SYSCALL = 7
    SYSRET = 8
    IRET = 9
    INTERRUPT = 10  # or a fault; the instruction at the source has not run
    CR3 = 11  # the target is the new value
    START = 12  # tracing is switched on, with the CPU at the target
    STOP = 13  # and off, before the instruction at the source
    OVERFLOW = 14  # branches were lost, and the CPU is now at the target


class Branch(NamedTuple):
    """In the order of struct branch, in encoder.c."""

    tsc: int
    source: int
    target: int
    kind: Kind
    size: int = 0


PREFIXES = bytes([0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65, 0x66, 0x67, 0xF0, 0xF2, 0xF3])
PREFIXES += bytes(range(0x40, 0x50))
BY_OPCODE = {
    **{bytes([op]): (Kind.TAKEN, 2) for op in [*range(0x70, 0x80), *range(0xE0, 0xE4)]},
    **{bytes([0x0F, op]): (Kind.TAKEN, 6) for op in range(0x80, 0x90)},
    b"\xeb": (Kind.JUMP, 2),
    b"\xe9": (Kind.JUMP, 5),
    b"\xe8": (Kind.CALL, 5),
    b"\xc3": (Kind.RETURN, 1),
    b"\xc2": (Kind.RETURN, 3),
    b"\xcf": (Kind.IRET, 1),
    b"\x0f\x05": (Kind.SYSCALL, 2),
    b"\x0f\x07": (Kind.SYSRET, 2),
}
DIRECT = (Kind.TAKEN, Kind.JUMP, Kind.CALL)


def _operand_size(operand):
    """The bytes that a ModRM byte takes, with its SIB byte and displacement."""
    mode, register = operand[0] >> 6, operand[0] & 7
    if mode == 3:
        return 1
    has_sib = register == 4
    base = operand[1] & 7 if has_sib else register
    return 1 + has_sib + (4 if base == 5 else 0, 1, 4)[mode]


@functools.cache
def classify(code):
    """The kind and size of the x86-64 instruction that starts code, or (None, 0) for no branch.

    A conditional branch is TAKEN.
    """
    bare = code.lstrip(PREFIXES)
    kind, size = BY_OPCODE.get(bare[:1]) or BY_OPCODE.get(bare[:2]) or (None, 0)
    if bare[:1] == b"\xff":
        kind = {2: Kind.CALL_INDIRECT, 4: Kind.JUMP_INDIRECT}.get(bare[1] >> 3 & 7)
        size = 1 + _operand_size(bare[1:])
    elif bare[:2] == b"\x0f\x22" and bare[2] >> 3 & 7 == 3:
        kind, size = Kind.CR3, 3
    return (None, 0) if kind is None else (kind, len(code) - len(bare) + size)


def direct_target(address, code):
    """Where a branch of a DIRECT kind goes when taken."""
    size = classify(code)[1]
    width = 4 if len(code[:size].lstrip(PREFIXES)) > 2 else 1
    return address + size + int.from_bytes(code[size - width:size], "little", signed=True)


def branch_between(tsc, address, code, successor):
    """The branch that the instruction at address made to reach successor, or None."""
    kind, size = classify(code)
    if kind is None:
        return None
    if kind == Kind.TAKEN and successor == address + size:
        kind = Kind.NOT_TAKEN
    elif kind in DIRECT and successor != direct_target(address, code):
        raise ValueError(f"the branch at {address:#x} cannot lead to {successor:#x}")
    return Branch(tsc, address, successor, kind, size)
