#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The commands that sort every fault, on synthesised dumps: their memory must be small and flat.

FAULTS=N changes the larger dump.
"""

import os
import tempfile

from tracers import ROOT, TOOL, cost, output_of, print_row, verdict

LARGEST = int(os.environ.get("FAULTS", 10_000_000))
SIZES = [LARGEST // 10, LARGEST]
COMMANDS = ["timeline", "export --to perfetto -o /dev/null", "export --to chrome -o /dev/null",
            "explain {median}"]
MEMORY_LIMIT_MB = 64


def main():
    with tempfile.TemporaryDirectory() as directory:
        dumps = {faults: f"{directory}/{faults}.data" for faults in SIZES}
        for faults, path in dumps.items():
            output_of(ROOT / "build/synth-dump", path, str(faults))
        print_row("Synthesised dumps, of this many faults",
                  [f"{faults / 1e6:g}M, {unit}" for unit in ("s", "MB") for faults in SIZES])
        for command in COMMANDS:
            seconds, memory = zip(*(cost(TOOL, *command.format(median=faults // 2).split(), path)
                                    for faults, path in dumps.items()))
            print_row(command.format(median="N, the median").removesuffix(" -o /dev/null"),
                      [*(f"{each:.1f}" for each in seconds), *(f"{each:.0f}" for each in memory)],
                      verdict(max(memory) <= MEMORY_LIMIT_MB, f"at most {MEMORY_LIMIT_MB} MB"))


if __name__ == "__main__":
    main()
