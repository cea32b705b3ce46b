#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""What each tracer, its recorder included, adds to a fork and exec of true from tmpfs."""

from tracers import (FAULTLINE, KERNELS, PEERS, UNTRACED, chosen, faultline, on_each_kernel,
                     print_row, run_in_guest, verdict)

EXECS = 1000
LEAST_FAULTS_AN_EXEC = 30
TRACERS = chosen([FAULTLINE, faultline("--sample 0"), faultline("--stacks none"), *PEERS])
TARGETS = {FAULTLINE: (3, "at most 3%, aim 2%")}


def measure(kernel):
    """The untraced cost, each tracer's cost, and faultline's work after the loop; all an exec."""
    jobs = [(tracer, f"load execs {EXECS}") for tracer in (UNTRACED, *TRACERS)]
    if FAULTLINE in TRACERS:
        # The first of these fills the caches; the second is what starting and stopping take.
        jobs = [(FAULTLINE, "load execs 0")] * 2 + jobs
    runs = run_in_guest(kernel, ["--icount"], jobs)
    costs = {}
    for run in runs:
        if run.count:
            run.demand_faults(EXECS * LEAST_FAULTS_AN_EXEC)
            costs[run.tracer] = run.each
            if run.tracer is FAULTLINE:
                costs["afterwards"] = (run.cpu_ns - runs[1].cpu_ns) / EXECS - run.each
    return costs


def main():
    costs = on_each_kernel(measure)
    print_row("Instructions a fork and exec", KERNELS)
    print_row(UNTRACED.name, [f"{cost[UNTRACED]:,.0f}" for cost in costs])
    for tracer in TRACERS:
        added = [100 * (cost[tracer] / cost[UNTRACED] - 1) for cost in costs]
        note = ""
        if tracer in TARGETS:
            note = verdict(max(added) <= TARGETS[tracer][0], TARGETS[tracer][1])
        print_row(tracer.name, [f"{percent:+.2f}%" for percent in added], note)
    if FAULTLINE in TRACERS:
        print_row("faultline's last read and packing, after the loop",
                  [f"{100 * cost['afterwards'] / cost[UNTRACED]:+.2f}%" for cost in costs])


if __name__ == "__main__":
    main()
