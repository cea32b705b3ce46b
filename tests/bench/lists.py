#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Listing every fault of a synthesised dump, beside adding them up."""

import tempfile

from tracers import ROOT, TOOL, cost, output_of, print_row, verdict

FAULTS = 3_000_000
CSV_LIMIT = 20


def main():
    with tempfile.TemporaryDirectory() as directory:
        dump = f"{directory}/faults.data"
        output_of(ROOT / "build/synth-dump", dump, str(FAULTS))
        grouping, _ = cost(TOOL, "faults", "--by", "kind", dump)
        print_row(f"A synthesised dump of {FAULTS:,} faults", ["CPU s", "times"])
        print_row("faults --by kind", [f"{grouping:.3f}", "1.0"])
        for form in "csv", "json", "text":
            seconds, _ = cost(TOOL, "faults", "--list", "--format", form, dump)
            ratio = seconds / grouping
            print_row(f"faults --list --format {form}", [f"{seconds:.3f}", f"{ratio:.1f}"],
                      verdict(ratio <= CSV_LIMIT, f"at most {CSV_LIMIT}, aim 10")
                      if form == "csv" else "")


if __name__ == "__main__":
    main()
