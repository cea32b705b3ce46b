#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Listing every fault of a synthesised dump, and adding up a hundredth, beside adding up all."""

import json
import tempfile

from tracers import ROOT, TOOL, cost, output_of, print_row, verdict

FAULTS = 10_000_000
CSV_LIMIT = 20
WINDOW_LIMIT = 0.1


def main():
    with tempfile.TemporaryDirectory() as directory:
        dump = f"{directory}/faults.data"
        output_of(ROOT / "build/synth-dump", dump, str(FAULTS))
        grouping, _ = cost(TOOL, "faults", "--by", "kind", dump)
        print_row(f"A synthesised dump of {FAULTS:,} faults", ["CPU s", "times"])
        print_row("faults --by kind", [f"{grouping:.3f}", "1.0"])
        duration_ns = json.loads(output_of(TOOL, "report", "--format", "json", dump))["duration_ns"]
        seconds, _ = cost(TOOL, "faults", "--by", "kind", "--from", f"{duration_ns // 2}ns",
                          "--until", f"{duration_ns * 51 // 100}ns", dump)
        print_row("  of a hundredth of it", [f"{seconds:.3f}", f"{seconds / grouping:.2f}"],
                  verdict(seconds / grouping <= WINDOW_LIMIT, f"at most {WINDOW_LIMIT}"))
        for form in "csv", "json":
            seconds, _ = cost(TOOL, "faults", "--list", "--format", form, dump)
            ratio = seconds / grouping
            print_row(f"faults --list --format {form}", [f"{seconds:.3f}", f"{ratio:.1f}"],
                      verdict(ratio <= CSV_LIMIT, f"at most {CSV_LIMIT}, aim 10")
                      if form == "csv" else "")


if __name__ == "__main__":
    main()
