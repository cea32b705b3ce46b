#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""How fast `perf script` samples become folded stacks, on synthesised text."""

import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FAULTLINE = ROOT / "build/faultline"
PEER = "stackcollapse-perf.pl"
SIZE = 200_000_000
PERIOD = 250_000
RUNS = 3
TARGET_MB_PER_SECOND = 150
TARGET_RATIO = 15

WORDS = "alloc page lock read map flush node tree cache copy parse queue task free zone".split()
FILES = ("[kernel.kallsyms]", "/usr/lib/x86_64-linux-gnu/libc.so.6", "/usr/bin/server")


def make_frames(rng, dso, base):
    """Lines for 2,000 functions, with four call sites in each."""
    frames = []
    for i in range(2000):
        name = "_".join(rng.sample(WORDS, 3))
        if dso == FILES[-1]:
            name = f"app::{name}<long, {i}>::run(char const*, int)"
        for offset in rng.sample(range(1024), 4):
            frames.append(f"\t{base + i * 1024 + offset:16x} {name}+{offset:#x} ({dso})\n")
    return frames


def make_stacks(rng):
    """20,000 distinct stacks of up to 40 frames, which share their roots as real ones do."""
    bases = (0xFFFFFFFF81000000, 0x7F0000000000, 0x400000)
    kernel, libc, program = (make_frames(rng, *pair) for pair in zip(FILES, bases))
    stacks = [[]]
    while len(stacks) <= 20_000:
        stack = rng.choice(stacks[-2000:])[: rng.randrange(8, 35)]
        for _ in range(rng.randrange(1, 7)):
            depth = len(stack)
            stack = stack + [rng.choice(program if depth < 6 else libc if depth < 8 else kernel)]
        stacks.append(stack)
    return ["".join(reversed(stack)) for stack in stacks[1:]]


def write_samples(path):
    """Returns how many there are."""
    rng = random.Random(1)
    stacks = make_stacks(rng)
    count = written = 0
    with open(path, "w", encoding="ascii") as out:
        while written < SIZE:
            count += 1
            header = f"server {4000 + count % 8:5} [{count % 4:03}] {9000 + count / 4000:.6f}:"
            written += out.write(f"{header} {PERIOD:10} cycles: \n{rng.choice(stacks)}\n")
    return count


def measure(command, work, samples, runs):
    """The least CPU seconds of some runs, and that run's peak memory in MB."""
    results = []
    for _ in range(runs):
        timed = ["/usr/bin/time", "-o", work / "cost", "-f", "%U %S %M", *command]
        folded = subprocess.run(timed, stdout=subprocess.PIPE, check=True).stdout
        if sum(int(line.split()[-1]) for line in folded.splitlines()) != samples * PERIOD:
            sys.exit(f"{command[0]} did not count every sample")
        user, system, memory = map(float, (work / "cost").read_text().split())
        results.append((user + system, memory / 1024))
    return min(results)


def verdict(value, target):
    return f"target {target}: {'met' if value >= target else 'MISSED'}"


def main():
    with tempfile.TemporaryDirectory() as directory:
        work = Path(directory)
        path = work / "samples.txt"
        samples = write_samples(path)
        size = path.stat().st_size / 1e6
        print(f"{samples:,} samples in {size:.0f} MB of synthesised text; CPU seconds, one thread")
        ours, memory = measure([FAULTLINE, "stacks", "--folded", path], work, samples, RUNS)
        print(
            f"  faultline stacks --folded {ours:6.2f} s {memory:4.0f} MB "
            f"{size / ours:5.0f} MB/s; {verdict(size / ours, TARGET_MB_PER_SECOND)}"
        )
        if not (peer := shutil.which(PEER)):
            print(f"  {PEER}: not on PATH, so the ratio is not measured")
            return
        theirs, memory = measure(["perl", peer, path], work, samples, 1)
        print(
            f"  {PEER:25} {theirs:6.2f} s {memory:4.0f} MB {size / theirs:5.0f} MB/s; "
            f"{theirs / ours:.1f} times ours; {verdict(theirs / ours, TARGET_RATIO)}"
        )


if __name__ == "__main__":
    main()
