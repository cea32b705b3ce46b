#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""PT decoding beside perf's, on synthesised traces: see docs/pt-testing.md.

With --reuse, the traces of the last run are measured again.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[0] = str(ROOT / "tests")

from pt import forms, guest, perfdata, repeat  # noqa: E402
from pt.encoding import Options  # noqa: E402

BRANCHES = 10_000_000
RUNS = 3
WORK = ROOT / "build/bench/pt"
FAULTLINE = ROOT / "build/faultline"
SYMFS = ["--symfs", WORK / "symfs"]
PERF_SYMFS = [*SYMFS, "--kallsyms", WORK / "symfs/proc/kallsyms"]
# An empty home keeps the user's perf configuration and build-id cache out of it.
ENVIRONMENT = {"PATH": os.environ["PATH"], "HOME": str(WORK / "home")}


def make_traces():
    """Both have perf's default packets, with an MTC every 800 instructions."""
    (WORK / "home").mkdir(parents=True, exist_ok=True)
    user = forms.make(forms.Form("wordcount", Options(mtc_shift=5), preempted=False))
    guest.run(WORK)
    kernel = guest.Capture(WORK)
    short = {
        "user": (user.recording, user.slices),
        "kernel": (kernel.recording(cyc=False, psb_period=16384, mtc_shift=4), kernel.slices),
    }
    counts = {}
    for name, (recording, slices) in short.items():
        recording, counts[name] = repeat.lengthen(recording, slices, BRANCHES)
        perfdata.write(WORK / f"{name}.data", recording)
    (WORK / "branches.json").write_text(json.dumps(counts))


def measure(*command, runs=RUNS):
    """The least CPU seconds of some runs, and that run's peak memory in MB."""
    results = []
    for _ in range(runs):
        # Through time(1), because a child of ours would start out as large as we are.
        timed = ["/usr/bin/time", "-o", WORK / "memory", "-f", "%M", *command]
        with open(WORK / "stderr", "w", encoding="utf-8") as log:
            child = subprocess.Popen(timed, stdout=subprocess.DEVNULL, stderr=log, env=ENVIRONMENT)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            sys.exit(f"{command} failed: {(WORK / 'stderr').read_text()}")
        results.append((usage.ru_utime + usage.ru_stime, int((WORK / "memory").read_text()) / 1024))
    return min(results)


def show(label, result, remark=""):
    print(f"  {label:<32} {result[0]:7.3f} s {result[1]:6.0f} MB  {remark}".rstrip(), flush=True)


def require_clean(path, options, perf_options):
    """A decoder that gave up early would look fast."""
    subprocess.run([FAULTLINE, "check", *options, path], stdout=subprocess.DEVNULL, check=True)
    command = ["perf", "script", "--itrace=e", "-i", path, *perf_options]
    if errors := subprocess.run(command, capture_output=True, env=ENVIRONMENT, check=True).stdout:
        sys.exit(f"perf has trouble with {path}: {errors[:500]}")


def compare(name, branches, options, perf_options):
    """Returns what our profile cost."""
    path = WORK / f"{name}.data"
    print(f"{name}: {branches:,} taken branches in {path.stat().st_size / 1e6:.1f} MB, synthesised")
    require_clean(path, options, perf_options)
    ours = measure(FAULTLINE, "hot", "--threads", "1", *options, path)
    show("faultline hot --threads 1", ours)
    call_graph = measure(FAULTLINE, "gprof", "--threads", "1", *options, path)
    show("faultline gprof --threads 1", call_graph)
    for peer, target, runs in ("script --itrace=be", 10, 1), ("report --stdio", 3, RUNS):
        theirs = measure("perf", *peer.split(), "-i", path, *perf_options, runs=runs)
        ratio = theirs[0] / ours[0]
        verdict = "met" if ratio >= target else "MISSED"
        show(f"perf {peer}", theirs, f"{ratio:.1f} times hot's; target {target}: {verdict}")
    return ours


def main():
    if sys.argv[1:] != ["--reuse"]:
        make_traces()
    counts = json.loads((WORK / "branches.json").read_text())
    print("CPU seconds and peak memory, one thread each")
    compare("user", counts["user"], [], [])
    everything = compare("kernel", counts["kernel"], SYMFS, PERF_SYMFS)
    files = (WORK / "faultline.data", WORK / "kernel.data")
    one = measure(FAULTLINE, "explain", "--threads", "1", "--kind", "uffd", *SYMFS, *files)
    show("faultline explain, one fault", one, f"{one[0] / everything[0]:.0%} of hot's")


if __name__ == "__main__":
    main()
