#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Guest instructions that each tracer adds to a fault."""

from tracers import (FAULTLINE, FTRACE_EVENTS, KERNELS, PEERS, PERF_STACKS, UNTRACED, Tracer,
                     chosen, faultline, on_each_kernel, print_row, run_in_guest, verdict)

IDLE = Tracer("faultline loaded, not recording")
OUTSIDE = Tracer(
    "faultline, a task outside the traced command",
    before="mkfifo started finish; "
           "faultline record -o trace -- sh -c 'echo >started; read _ <finish' & read _ <started",
    after="echo >finish; wait $!; rm started finish")
NO_STACKS = faultline("--stacks none")
ALL_STACKS = faultline("--stacks all")
TRACERS = [FAULTLINE, NO_STACKS, ALL_STACKS, faultline("--sample 0"), faultline("--hook kretprobe"),
           OUTSIDE, IDLE, *PEERS, PERF_STACKS]


def measure(kernel):
    tracers = [UNTRACED, *chosen(TRACERS)]
    runs = run_in_guest(kernel, ["--icount"], [(tracer, "load faults 0") for tracer in tracers])
    for run in runs:
        run.demand_faults(run.count)
    return {run.tracer: run.each - runs[0].each for run in runs[1:]} | {UNTRACED: runs[0].each}


def main():
    costs = on_each_kernel(measure)
    limits = {FAULTLINE: (120, "at most 120, aim 100"), OUTSIDE: (31, "at most 31, aim 20"),
              IDLE: (0, "0")}
    print_row("Instructions a fault", KERNELS)
    print_row(UNTRACED.name, [round(cost[UNTRACED]) for cost in costs])
    for tracer in chosen(TRACERS):
        added = [round(cost[tracer]) for cost in costs]
        note = ""
        if tracer in limits:
            note = verdict(max(added) <= limits[tracer][0], limits[tracer][1])
        print_row(tracer.name, [f"{count:+}" for count in added], note)

    for label, peers in (("the cheapest peer", PEERS), ("ftrace with events", [FTRACE_EVENTS])):
        if all(tracer in costs[0] for tracer in (FAULTLINE, *peers)):
            ratios = [min(cost[peer] for peer in peers) / cost[FAULTLINE] for cost in costs]
            print_row(f"Times cheaper than {label}", [f"{ratio:.1f}" for ratio in ratios])
    if all(tracer in costs[0] for tracer in (FAULTLINE, NO_STACKS)):
        added = [cost[FAULTLINE] - cost[NO_STACKS] for cost in costs]
        print_row("Of faultline's, sampled stacks", [f"{count:+.1f}" for count in added],
                  verdict(max(added) <= 10, "at most 10"))
    if all(tracer in costs[0] for tracer in (ALL_STACKS, PERF_STACKS)):
        ratios = [cost[PERF_STACKS] / cost[ALL_STACKS] for cost in costs]
        print_row("Times cheaper than perf, with every stack", [f"{ratio:.1f}" for ratio in ratios],
                  verdict(min(ratios) >= 3, "at least 3"))


if __name__ == "__main__":
    main()
