#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""A real job with a million faults: the dump's size, and `report` beside trace-cmd's profile.

FAULTS=N changes the job's length.
"""

import os
import shlex

from tracers import (FAULTLINE, FTRACE, KERNELS, ROOT, TOOL, cost, faultline, print_row,
                     run_in_guest, verdict)

FAULTS = int(os.environ.get("FAULTS", 1_000_000))
# A tenth is plenty for an average, since the ring's records do not shrink as a job goes on.
RAW_FAULTS = FAULTS // 10
PREPARE = f"""
cp -r {shlex.quote(str(ROOT))}/{{postproc/base,scripts/guest/build-job}} .
cat >job <<'EOF'
faults() {{ awk '$1 == "pgfault" {{ print $2 }}' /proc/vmstat; }}
first=$(faults)
while [ $(($(faults) - first)) -lt $1 ]; do ./build-job; done
echo result $(($(faults) - first)) 0
EOF
./build-job
"""


def record():
    """Under icount or without ASLR, times and addresses would pack better than real ones."""
    jobs = [(FAULTLINE, f"sh job {FAULTS}"), (faultline("--no-pack"), f"sh job {RAW_FAULTS}"),
            # Its trace holds no user addresses, and without ASLR emulation is much quicker.
            (FTRACE, f"setarch -R sh job {FAULTS}")]
    runs = run_in_guest(KERNELS[-1], ["--memory", "2G", "--aslr"], jobs, PREPARE)
    for run in runs:
        # The kernel's count takes in the recorder's own faults.
        run.demand_faults(run.count * 0.95)
    return runs


def print_size(label, run, faults, limit=None, aim=None):
    each = run.trace.stat().st_size / faults
    print_row(label, [f"{faults:,}", f"{each:.1f}"],
              verdict(each <= limit, f"at most {limit}, aim {aim}") if limit else "")


def main():
    packed, raw, peer = record()
    print_row(f"Compiles and a shell loop on {KERNELS[-1]}", ["faults", "bytes each"])
    print_size("faultline, ring pages with every other record", raw,
               raw.report["faults"]["count"], 24, 16)
    print_size("faultline, dump", packed, packed.report["faults"]["count"], 8, 4)
    print_size("trace-cmd, function_graph, compressed", peer, peer.count)

    ours = cost(TOOL, "report", packed.trace)
    theirs = cost("trace-cmd", "report", "--profile", "-F", "funcgraph_entry,funcgraph_exit",
                  peer.trace)
    print_row("Reading those", ["CPU s", "peak MB"])
    for label, (seconds, memory) in ("faultline report", ours), ("trace-cmd report --profile",
                                                                 theirs):
        print_row(label, [f"{seconds:.3f}", f"{memory:.0f}"])
    ratio = (theirs[0] / peer.count) / (ours[0] / packed.count)
    print_row("Times as fast", [f"{ratio:.1f}", ""], verdict(ratio >= 10, "at least 10, aim 30"))


if __name__ == "__main__":
    main()
