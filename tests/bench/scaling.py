#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Whether faultline's cost a fault grows with the number of traced tasks or of CPUs."""

from tracers import KERNELS, UNTRACED, faultline, on_each_kernel, print_row, run_in_guest, verdict

SLEEPERS = (0, 100, 2000)
MANY_CPUS = 8
# While QEMU 7.2 counts instructions, this kernel never gets past starting its second CPU.
ONE_CPU_ONLY = "6.1"
NOISE = 1.05
# The guest's clock counts every CPU's instructions, so their timers would be charged to the fault.
UNSAMPLED = faultline("--sample 0 --stacks none")


def added(kernel, cpus, sleeper_counts):
    jobs = [(tracer, f"load faults {sleepers}") for sleepers in sleeper_counts
            for tracer in (UNTRACED, UNSAMPLED)]
    # With several CPUs the kernel would distrust the TSC, and the clock's cost would change.
    runs = run_in_guest(kernel, ["--icount", "--cpus", str(cpus), "--append", "tsc=reliable"], jobs)
    for run in runs:
        run.demand_faults(run.count)
    return [traced.each - untraced.each for untraced, traced in zip(runs[::2], runs[1::2])]


def measure(kernel):
    many = [None] if kernel == ONE_CPU_ONLY else added(kernel, MANY_CPUS, [0])
    return added(kernel, 1, SLEEPERS) + many


def main():
    costs = on_each_kernel(measure)
    labels = [f"1 CPU, {count} other traced tasks" for count in SLEEPERS] + [f"{MANY_CPUS} CPUs"]
    print_row("Instructions added a fault", KERNELS)
    for row, label in enumerate(labels):
        flat = [cost[row] <= cost[0] * NOISE for cost in costs if cost[row] is not None]
        cells = ["not run" if cost[row] is None else f"{cost[row]:+.0f}" for cost in costs]
        print_row(label, cells,
                  verdict(all(flat), "within 5% of the first") if row and flat else "")
    if ONE_CPU_ONLY in KERNELS:
        print(f"{ONE_CPU_ONLY} cannot start a second CPU while QEMU counts instructions.")


if __name__ == "__main__":
    main()
