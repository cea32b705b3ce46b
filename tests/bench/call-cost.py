#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Guest instructions that `record --calls` adds to each call that it records."""

from tracers import (FAULTLINE, FTRACE, KERNELS, TOOL, faultline, ftrace, on_each_kernel, output_of,
                     print_row, run_in_guest)

CALLS = faultline("--calls --buffer-size 64M")
# Each fault calls this once.
FTRACE_CALLS = ftrace("ftrace function_graph on two functions", "-l __handle_mm_fault")


def measure(kernel):
    plain, calls, one, two = run_in_guest(
        kernel, ["--icount"],
        [(tracer, "load faults 0") for tracer in (FAULTLINE, CALLS, FTRACE, FTRACE_CALLS)])
    calls.demand_faults(calls.count)
    two.demand_faults(2 * two.count)
    events = output_of(TOOL, "events", "--format", "csv", calls.trace)
    each = round(events.count("call-exit") / calls.report["faults"]["count"])
    return each, calls.each - plain.each, two.each - one.each


def main():
    results = on_each_kernel(measure)
    print_row("faultline --calls", KERNELS)
    print_row("Calls recorded a fault", [calls for calls, _, _ in results])
    print_row("Instructions added a call", [f"{added / calls:+.0f}" for calls, added, _ in results])
    print_row("The same for ftrace function_graph", [f"{peer:+.0f}" for _, _, peer in results])


if __name__ == "__main__":
    main()
