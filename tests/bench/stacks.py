#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""User stacks: the cost to take, unwind and keep them, beside perf; and the error of sampling."""

import json
import os
import shlex
import statistics
import subprocess

from tracers import (KERNELS, ROOT, TOOL, UNTRACED, Faultline, Tracer, cost, faultline,
                     on_each_kernel, output_of, print_row, run_in_guest, verdict)

FRAMES = ROOT / "build/frames"
SAMPLED_RUNS = 20
NONE, AUTO, ALL = (faultline(f"--stacks {setting}") for setting in ("none", "auto", "all"))
UNFINISHED = Faultline("unfinished", ALL.command.replace("--stacks", "--no-pack --stacks"))
PERF = "perf record -o trace -B -N --no-bpf-event -m 64M -e page-faults -c 1 -d --call-graph dwarf"
PERF_DWARF = Tracer("perf record --call-graph dwarf", PERF + " {load}")
# With perf's usual 8 KiB it would stop early in the compiler's stacks, and so do less.
PERF_DEEP = Tracer("perf, 16 KiB", PERF + ",16384 {load}")
# Emulated, the recorder would be slow to inflate the C library's debug file.
PREPARE = f"""
mount -t tmpfs none /usr/lib/debug 2>/dev/null || :
cp -r {shlex.quote(str(ROOT))}/{{postproc/base,scripts/guest/build-job}} .
echo './build-job 3 && python3 -c "import json" && echo result 0 0' >job
"""


def measure_taking(kernel):
    tracers = [UNTRACED, NONE, AUTO, ALL, PERF_DWARF]
    runs = run_in_guest(kernel, ["--icount"], [(tracer, "load faults 0") for tracer in tracers])
    for run in runs:
        run.demand_faults(run.count - getattr(run, "report", {}).get("lost_events", 0))
    return {run.tracer: run for run in runs}


def show_taking():
    runs = on_each_kernel(measure_taking)

    def added(tracer, base=UNTRACED):
        return [each[tracer].each - each[base].each for each in runs]

    def signed(values):
        return [f"{value:+.0f}" for value in values]

    shares = [ours / theirs for ours, theirs in zip(added(ALL), added(PERF_DWARF))]
    lost = [each[ALL].report["lost_events"] for each in runs]
    print_row("Instructions a fault", KERNELS)
    for tracer in NONE, AUTO, ALL, PERF_DWARF:
        print_row(tracer.name, signed(added(tracer)))
    print_row("auto, over none", signed(added(AUTO, NONE)),
              verdict(max(added(AUTO, NONE)) <= 10, "at most 10"))
    print_row("all, as a share of perf", [f"{share:.2f}" for share in shares],
              verdict(max(shares) <= 1 / 3, "at most a third"))
    print_row("Events lost under all", lost, verdict(not any(lost), "0"))


def cpu_seconds(*command):
    """Of one run, and of the programs that it starts."""
    before = os.times()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def show_speed(unfinished, stacks, perf):
    script = ["perf", "script", "--force", "-i", perf]
    samples = len(output_of(*script, "-G", "-F", "tid").splitlines())
    rows = [
        ("faultline, unwinding alone", stacks, cost(FRAMES, unfinished, "count")[0]),
        ("faultline faults --by caller", stacks,
         cost(TOOL, "faults", "--by", "caller", unfinished)[0]),
        ("perf script --no-inline", samples, cost(*script, "--no-inline")[0]),
        # It finds inlined functions through addr2line, which is most of its time.
        ("perf script", samples, cpu_seconds(*script)),
    ]
    print_row("A build and a start of Python", ["stacks", "CPU s", "us each"])
    for label, count, seconds in rows:
        print_row(label, [f"{count:,}", f"{seconds:.2f}", f"{1e6 * seconds / count:.1f}"])
    unwinding, named, no_inline, whole = (seconds / count for _, count, seconds in rows)
    print_row("Times as fast, both with inlined functions", [f"{whole / named:.1f}"],
              verdict(whole >= 10 * named, "at least 10"))
    print_row("Unwinding alone, against --no-inline", [f"{no_inline / unwinding:.1f}"])


def show_unwinding_and_size():
    none, finished, unfinished, perf = run_in_guest(
        KERNELS[-1], ["--memory", "2G"],
        [(tracer, "sh job") for tracer in (NONE, ALL, UNFINISHED, PERF_DEEP)], PREPARE)
    whole, cut = map(int, output_of(FRAMES, unfinished.trace, "count").split())
    stacks = whole + cut
    show_speed(unfinished.trace, stacks, perf.trace)
    print_row("Stacks that reach the entry point", [f"{whole / stacks:.2%}"],
              verdict(whole >= 0.95 * stacks, "at least 95%"))
    size = (finished.trace.stat().st_size - none.trace.stat().st_size) / stacks
    print_row("Bytes a stack, with names, in the finished dump", [f"{size:.1f}"],
              verdict(size < 20, "under 20"))


def shares_of(run):
    rows = json.loads(output_of(TOOL, "faults", "--by", "caller", "--format", "json", run.trace))
    total = sum(row["total_ns"] for row in rows)
    return {row["caller"]: 100 * row["total_ns"] / total for row in rows}


def show_sampling_error():
    """Three of the job's four callers take turns at one instruction of memset."""
    output_of("make", "-s", "-C", ROOT, "vm-workloads")
    job = "callers shares 240 && echo result 0 0"
    every, *sampled = run_in_guest(
        KERNELS[-1], ["--icount"], [(ALL, job)] + [(AUTO, job)] * SAMPLED_RUNS,
        PREPARE + f"cp {shlex.quote(str(ROOT))}/build/vm/workloads/bin/callers .\n")
    estimates = [shares_of(run) for run in sampled]
    milliseconds = every.report["faults"]["total_ns"] / 1e6
    print_row(f"Shares of {milliseconds:.0f} ms, in {SAMPLED_RUNS} sampled runs",
              ["under all", "mean error", "deviation", "worst"])
    for caller, exact in list(shares_of(every).items())[:4]:
        errors = [shares.get(caller, 0) - exact for shares in estimates]
        worst = max(map(abs, errors))
        print_row(caller, [f"{exact:.1f}%", f"{statistics.mean(errors):+.1f}",
                           f"{statistics.stdev(errors):.1f}", f"{worst:.1f}"],
                  verdict(worst <= 5, "within 5 points"))


if __name__ == "__main__":
    show_taking()
    print()
    show_unwinding_and_size()
    print()
    show_sampling_error()
