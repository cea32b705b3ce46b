# SPDX-License-Identifier: GPL-2.0
"""What is in a dump's chunks, read without the program under test."""

import struct
import subprocess

HEADER_SIZE = 16
CHUNK = struct.Struct("<IHHIIQQII")
STREAM, NOTES, ZSTD = 7, 0, 1


def chunks(dump):
    """Each one's type, its CPU or stream, and its payload, decompressed."""
    data, offset = dump.path.read_bytes(), HEADER_SIZE
    while offset < len(data):
        _, kind, flags, size, number, *_ = CHUNK.unpack_from(data, offset)
        offset += CHUNK.size + size
        payload = data[offset - size:offset]
        if flags & ZSTD:
            payload = subprocess.check_output(["zstd", "-dc"], input=payload)
        yield kind, number, payload


def contents(dump):
    return b"".join(payload for _, _, payload in chunks(dump))


def notes_of(dump):
    text = b"".join(payload for kind, number, payload in chunks(dump)
                    if (kind, number) == (STREAM, NOTES)).decode()
    return dict(note.split("=", 1) for note in text.split("\0") if note)
