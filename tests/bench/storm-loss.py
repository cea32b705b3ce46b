#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Events lost with default buffers while every CPU does nothing but fault."""

from tracers import FAULTLINE, KERNELS, on_each_kernel, print_row, run_in_guest, verdict

CPUS = 4
# 600,000 faults a CPU, which is more than twice what its ring holds.
ROUNDS = 30


def measure(kernel):
    run, = run_in_guest(kernel, ["--cpus", str(CPUS)], [(FAULTLINE, f"load storm {ROUNDS}")])
    run.demand_faults(run.count - run.report["lost_events"])
    return run


def main():
    runs = on_each_kernel(measure)
    lost = [run.report["lost_events"] for run in runs]
    print_row(f"A fault storm on {CPUS} CPUs", KERNELS)
    print_row("Faults", [f"{run.count:,}" for run in runs])
    print_row("Faults a second", [f"{1e9 / run.each:,.0f}" for run in runs])
    print_row("Events lost", lost, verdict(not any(lost), "0"))


if __name__ == "__main__":
    main()
