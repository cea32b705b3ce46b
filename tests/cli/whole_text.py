#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The text that each command shows on a terminal, for test_whole_text.py.

After a change to any text, run this to rewrite tests/cli/text/, and read the differences.
"""

import shlex
from pathlib import Path

from terminal import on_terminal

ROOT = Path(__file__).resolve().parents[2]
EXPECTED = ROOT / "tests/cli/text"
WIDTHS = (80, 120)

# They run in tests/fixtures.
RUNS = {
    "report": ["current/old.data", "0.1.0/packed.data", "0.1.0/snapshot.data",
               "--top 2 --kind anon,cow 0.1.0/raw.data 0.1.0/calls.data"],
    "faults": ["0.1.0/packed.data", "--by kind,file --top 5 0.1.0/packed.data",
               "--by ip --top 5 0.1.0/packed.data", "--by pid --top 3 0.1.0/packed.data",
               "--slowest 5 0.1.0/packed.data", "--open 0.1.0/snapshot.data",
               "--by caller,why --top 4 current/old.data", "--by cgroup current/old.data",
               "--slowest 3 --during steady current/old.data"],
    "execs": ["0.1.0/packed.data", "--slowest 5 0.1.0/packed.data", "--tree 0.1.0/packed.data",
              "current/old.data", "--list current/old.data", "--tree current/old.data"],
    "waits": ["0.1.0/raw.data", "--by stack --top 2 0.1.0/packed.data",
              "--by waker 0.1.0/raw.data", "--list --min-duration 1ms 0.1.0/packed.data"],
    "ops": ["current/old.data", "--slowest 8 current/old.data", "0.1.0/packed.data"],
    "costs": ["current/old.data", "--by cgroup current/old.data", "0.1.0/packed.data"],
    "pages": ["0.1.0/calls.data", "current/old.data"],
    "explain": ["0.1.0/packed.data", "--exec 0.1.0/packed.data", "0.1.0/snapshot.data",
                "--why brk current/old.data"],
    "timeline": ["--min-duration 4ms 0.1.0/packed.data"],
    "hot": ["--of waits 0.1.0/packed.data"],
    "stacks": ["--of waits --kind uffd 0.1.0/packed.data"],
    "gprof": ["--kind uffd 0.1.0/calls.data"],
    "diff": ["0.1.0/raw.data 0.1.0/packed.data --top 2 --fail-above 10",
             "current/old.data current/new.data"],
    "assert": ["--max-faults 2000 --max-total 1s 0.1.0/packed.data",
               "--max-duration 4ms 0.1.0/packed.data",
               "--during steady --max-faults 0 current/old.data"],
    "events": ["--min-duration 7ms 0.1.0/packed.data"],
    "check": ["0.1.0/packed.data"],
}


def text_of(command):
    """With the plain build, which is quick. With --symfs, no name comes from this machine."""
    text = ""
    for arguments in RUNS[command]:
        for width in WIDTHS:
            status, shown = on_terminal(
                [ROOT / "build/faultline", command, "--symfs", "0.1.0/symfs",
                 *shlex.split(arguments)], width, cwd=ROOT / "tests/fixtures", NO_COLOR="1")
            text += f"=== {command} {arguments}: {width} columns, status {status}\n{shown}"
    return text


if __name__ == "__main__":
    EXPECTED.mkdir(exist_ok=True)
    for name in RUNS:
        (EXPECTED / f"{name}.txt").write_text(text_of(name))
