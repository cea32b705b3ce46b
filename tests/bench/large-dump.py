#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Reading synthesised dumps of 1, 10 and 100 million faults: time must be linear, memory flat.

FAULTS=N changes the largest.
"""

import json
import os
import tempfile

from tracers import ROOT, TOOL, cost, output_of, print_row, verdict

LARGEST = int(os.environ.get("FAULTS", 100_000_000))
SIZES = [LARGEST // 100, LARGEST // 10, LARGEST]
COMMANDS = ["report", "faults --by file", "faults --by pid", "flame -o /dev/null",
            "flame --of faults -o /dev/null"]
MEMORY_LIMIT_MB = 256
GROWTH_LIMIT = 11


def synthesise(path, faults):
    """A reader that gave up early would look fast, so its totals are checked first."""
    truth = json.loads(output_of(ROOT / "build/synth-dump", path, str(faults)))
    found = json.loads(output_of(TOOL, "report", "--format", "json", path))["faults"]
    if (found["count"], found["total_ns"]) != (truth["faults"], truth["fault_ns"]):
        raise SystemExit(f"{path}: the report has {found}, but the dump holds {truth}")


def main():
    with tempfile.TemporaryDirectory() as directory:
        dumps = [f"{directory}/{faults}.data" for faults in SIZES]
        for path, faults in zip(dumps, SIZES):
            synthesise(path, faults)
        print_row("Synthesised dumps; CPU s for this many faults",
                  [*(f"{faults / 1e6:g}M" for faults in SIZES), "growth", "peak MB"])
        for command in COMMANDS:
            costs = [cost(TOOL, *command.split(), path) for path in dumps]
            growth, memory = costs[2][0] / costs[1][0], costs[2][1]
            print_row(command,
                      [*(f"{seconds:.3f}" for seconds, _ in costs), f"{growth:.1f}",
                       f"{memory:.0f}"],
                      verdict(growth <= GROWTH_LIMIT and memory < MEMORY_LIMIT_MB,
                              f"at most {GROWTH_LIMIT} times, under {MEMORY_LIMIT_MB} MB"))


if __name__ == "__main__":
    main()
