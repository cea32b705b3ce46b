#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""A job of a million faults: the dump's size, and `report` beside trace-cmd's profile.

FAULTS=N changes the job's length.
"""

import os
import shlex

from tracers import (FAULTLINE, FTRACE, KERNELS, ROOT, TOOL, cost, faultline, print_row,
                     run_in_guest, verdict)

FAULTS = int(os.environ.get("FAULTS", 1_000_000))
# The loop runs wholly from tmpfs. On the host's files each exec would add five waits for 9p.
PREPARE = f"""
cp /bin/sh .
cp -r {shlex.quote(str(ROOT))}/{{postproc/base,scripts/guest/build-job}} .
cat >job <<'EOF'
faults() {{ awk '$1 == "pgfault" {{ print $2 }}' /proc/vmstat; }}
first=$(faults)
[ -z "$2" ] || ./build-job
while [ $(($(faults) - first)) -lt $1 ]; do
    chroot . /sh -c 'i=0; while [ $((i += 1)) -le 400 ]; do /true; done'
done
echo result $(($(faults) - first)) 0
EOF
"""


def print_size(label, path, faults, limit=None, aim=None):
    each = path.stat().st_size / faults
    print_row(label, [f"{faults:,}", f"{each:.1f}"],
              verdict(each <= limit, f"at most {limit}, aim {aim}") if limit else "")


def main():
    # Not under icount, whose regular times would pack better than real ones. With ASLR emulation
    # is several times as slow, so a shorter job shows what that does to the size.
    short = "sh job 20000"
    long = f"setarch -R sh job {FAULTS} build"
    runs = packed, peer, randomised, fixed, raw, storm = run_in_guest(
        KERNELS[-1], ["--memory", "2G", "--aslr"],
        [(FAULTLINE, long), (FTRACE, long), (FAULTLINE, short), (FAULTLINE, f"setarch -R {short}"),
         (faultline("--no-pack"), f"setarch -R {short}"),
         (faultline("--no-pack"), "load faults 0")],
        PREPARE)
    for run in runs:
        # The kernel's count takes in the recorders' own faults.
        run.demand_faults(run.count * 0.95)

    print_row(f"Compiles and a shell loop on {KERNELS[-1]}", ["faults", "bytes each"])
    print_size("faultline's ring, in fault-cost's loop instead", storm.trace, storm.count)
    print_size("faultline's ring, with every exec and sample", raw.trace, raw.count)
    print_size("faultline's dump", packed.trace, packed.count)
    print_size("  of a short loop", fixed.trace, fixed.count)
    print_size("  of the short loop with ASLR", randomised.trace, randomised.count, 12, 6)
    print_size("trace-cmd's file, function_graph alone", peer.trace, peer.count)

    ours = cost(TOOL, "report", packed.trace)
    theirs = cost("trace-cmd", "report", "--profile", "-F", "funcgraph_entry,funcgraph_exit",
                  peer.trace)
    print_row("Reading those", ["CPU s", "peak MB"])
    print_row("faultline report", [f"{ours[0]:.3f}", f"{ours[1]:.0f}"])
    print_row("trace-cmd report --profile", [f"{theirs[0]:.3f}", f"{theirs[1]:.0f}"])
    ratio = theirs[0] / ours[0]
    print_row("Times as fast", [f"{ratio:.1f}", ""], verdict(ratio >= 10, "at least 10, aim 20"))


if __name__ == "__main__":
    main()
