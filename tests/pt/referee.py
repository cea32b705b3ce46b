# SPDX-License-Identifier: GPL-2.0
"""Has perf decode a file."""

import collections
import re
import subprocess
import tempfile
from typing import NamedTuple

from .known import Edge

FIELDS = "pid,tid,flags,ip,addr,sym,symoff,dso,event,period"
BRANCH = re.compile(
    r" *-?\d+/(-?\d+) +(?:(\d+)\.(\d+):)? +1 +branches\S* +(.+?) +([0-9a-f]+) .* => +([0-9a-f]+) "
)


class Verdict(NamedTuple):
    text: str
    edges: dict  # {tid: [(nanoseconds, edge)]}
    errors: list


def decode(path, *options, piped=False, timed=True):
    """What `perf script --itrace=be` finds in path."""
    fields = FIELDS + ",time" if timed else FIELDS
    command = ["perf", "script", "--ns", "--itrace=be", "-F", fields, *options]
    command += ["-i", "-" if piped else path]
    # An empty home keeps the user's perf configuration and build-id cache out of it.
    with tempfile.TemporaryDirectory() as home:
        run = subprocess.run(
            command,
            input=path.read_bytes() if piped else b"",
            capture_output=True,
            env={"HOME": home, "PATH": "/usr/bin:/bin"},
            check=False,
        )
    if run.returncode:
        raise RuntimeError(f"perf refuses {path}: {run.stderr.decode()}")
    verdict = Verdict(run.stdout.decode(), collections.defaultdict(list), [])
    for line in verdict.text.splitlines():
        if "instruction trace error" in line:
            verdict.errors.append(line)
            continue
        tid, seconds, fraction, kind, source, target = BRANCH.match(line).groups("0")
        if not kind.startswith("tr "):
            edge = Edge(kind, int(source, 16), int(target, 16))
            verdict.edges[int(tid)].append((int(seconds + fraction), edge))
    return verdict
