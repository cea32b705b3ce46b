#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The recorder's drain loop on one core, fed by 128 simulated rings.

Times are CPU times, so a disk that cannot keep up with the page cache is not counted.
"""

import json
import tempfile

from tracers import ROOT, output_of, print_row, verdict

BYTES = 2 << 30
RUNS = 3
PLACES = {"tmpfs": "/dev/shm", "disk file": ROOT / "build"}


def drain(folder, *rate):
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        return json.loads(output_of(ROOT / "build/bench/drain", f"{scratch}/dump", str(BYTES),
                                    *map(str, rate)))


def main():
    folders = PLACES.values()
    best = [min((drain(folder) for _ in range(RUNS)), key=lambda run: run["cpu_seconds"])
            for folder in folders]
    speeds = [run["bytes"] / run["cpu_seconds"] / 1e9 for run in best]
    rates = [run["faults"] / run["cpu_seconds"] for run in best]
    print_row("Draining 128 simulated rings, into", list(PLACES))
    print_row("GB a second", [f"{speed:.2f}" for speed in speeds], verdict(min(speeds) >= 1, "1"))
    print_row("Million brief faults a second, where loss begins",
              [f"{rate / 1e6:.0f}" for rate in rates])
    for share in (0.8, 2):
        runs = [drain(folder, rate * share) for folder, rate in zip(folders, rates)]
        print_row(f"The fullest ring, at {share} times that rate",
                  [f"{run['fullest']:.0%}" if run["fullest"] <= 1 else "overflows" for run in runs])


if __name__ == "__main__":
    main()
