# SPDX-License-Identifier: GPL-2.0
"""What binutils says of a program."""

import functools
import re
import subprocess


def _output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def build_id(path):
    return bytes.fromhex(re.search(r"Build ID: (\w+)", _output("readelf", "-n", path))[1])


@functools.cache
def functions(path):
    """The start and end address of each function, by name."""
    rows = (line.split() for line in _output("nm", "-S", "--defined-only", path).splitlines())
    return {
        row[3]: (int(row[0], 16), int(row[0], 16) + int(row[1], 16))
        for row in rows
        if len(row) == 4 and row[2] in "tTW"
    }
