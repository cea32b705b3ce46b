#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The recorder's drain loop on one core, fed by 128 simulated rings.

Times are CPU times, so a disk that cannot keep up with the page cache is not counted.
"""

import json
import tempfile

from tracers import ROOT, output_of, print_row, verdict

BYTES = 4 << 30
RUNS = 3
RATE_STEP = 5e6
PLACES = {"tmpfs": "/dev/shm", "disk file": ROOT / "build"}


def drain(folder, *rate):
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        return json.loads(output_of(ROOT / "build/bench/drain", f"{scratch}/dump", str(BYTES),
                                    *map(str, rate)))


def highest_rate_without_loss(folder, flat_out):
    """Steps down from the rate at which the loop never sleeps. Every run must hold."""
    rate = flat_out["faults"] / flat_out["cpu_seconds"] // RATE_STEP * RATE_STEP
    while rate and any(drain(folder, rate)["fullest"] > 1 for _ in range(RUNS)):
        rate -= RATE_STEP
    return rate


def main():
    folders = PLACES.values()
    best = [min((drain(folder) for _ in range(RUNS)), key=lambda run: run["cpu_seconds"])
            for folder in folders]
    speeds = [run["bytes"] / run["cpu_seconds"] / 1e9 for run in best]
    print_row("Draining 128 simulated rings, into", list(PLACES))
    print_row("GB a second", [f"{speed:.2f}" for speed in speeds], verdict(min(speeds) >= 1, "1"))
    print_row("Million brief faults a second, without loss",
              [f"{highest_rate_without_loss(*pair) / 1e6:.0f}" for pair in zip(folders, best)])


if __name__ == "__main__":
    main()
