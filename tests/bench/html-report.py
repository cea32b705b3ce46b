#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The HTML report of a synthesised dump: its size, and the time Chromium takes to open it.

FAULTS=N changes the dump's length.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tracers import ROOT, print_row, verdict

sys.path.append(str(ROOT / "tests/cli"))

from browser import Browser  # noqa: E402

FAULTS = int(os.environ.get("FAULTS", 10_000_000))
RUNS = 3
# The second frame begins once the first has been painted.
AFTER_PAINT = "requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now())))"


def make_report(work):
    """Gives the CPU seconds and the peak memory in MB."""
    dump = work / "faultline.data"
    made = subprocess.run([ROOT / "build/synth-dump", dump, str(FAULTS)], stdout=subprocess.PIPE,
                          check=True)
    assert json.loads(made.stdout)["faults"] == FAULTS
    subprocess.run(["/usr/bin/time", "-o", "cost", "-f", "%U %S %M", ROOT / "build/faultline",
                    "report", "--html", "report.html"], cwd=work, capture_output=True, check=True)
    user, system, peak = map(float, (work / "cost").read_text().split())
    return user + system, peak / 1024


def seconds_to_open(page):
    """From the start of navigation until the page is painted, in a browser that is new to it.

    Gives the time on the clock, and the CPU time of the process that drew the page.
    """
    with Browser() as browser:
        browser.execute_cdp_cmd("Performance.enable", {})
        browser.open(page)
        milliseconds = browser.execute_async_script(f"const done = arguments[0]; {AFTER_PAINT}")
        metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        shown = browser.texts("#totals .value")[0]
        if shown != f"{FAULTS:,}" or browser.errors():
            sys.exit(f"the page is broken: it shows {shown} faults")
    return milliseconds / 1000, next(m["value"] for m in metrics if m["name"] == "ProcessTime")


def main():
    with tempfile.TemporaryDirectory() as directory:
        page = Path(directory) / "report.html"
        cpu_seconds, memory = make_report(page.parent)
        size = page.stat().st_size / 1e6
        opening, drawing = sorted(seconds_to_open(page) for _ in range(RUNS))[RUNS // 2]
    print(f"report --html of {FAULTS:,} synthesised faults")
    print_row("CPU seconds and peak MB to make it", [f"{cpu_seconds:.1f}", f"{memory:.0f}"])
    print_row("Size, MB", [f"{size:.2f}"], verdict(size < 5, "under 5"))
    print_row(f"Seconds and CPU seconds to open, median of {RUNS}",
              [f"{opening:.2f}", f"{drawing:.2f}"], verdict(opening < 2, "under 2"))


if __name__ == "__main__":
    main()
