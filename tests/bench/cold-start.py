#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""A cold start of Python from a slow disk: alone, after a prefetch, and after reading whole files.

IOPS=N changes the disk's limit on requests a second. It is low, as the emulated CPU is slow too.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict

from tracers import ROOT, TOOL, print_row

IOPS = int(os.environ.get("IOPS", 25))
RUNS = 3
SECTOR = 512
WAYS = {
    "cold start": ":",
    "prefetch, then start": "./faultline prefetch cold.data >/dev/null",
    "read the same files whole, 16 at a time, then start":
        "xargs -a files -P 16 -n 8 cat >/dev/null",
}
PREPARE = f"""set -e
cd /tmp
cp {TOOL} .
mkfs.ext4 -q -F -E nodiscard -O ^has_journal /dev/vda
mount /dev/vda /mnt
{ROOT}/tests/vm/install-python /mnt/python
make_cold() {{ umount /mnt; mount /dev/vda /mnt; sleep 1; }}
moment() {{ echo "$1 $EPOCHREALTIME $(</sys/block/vda/stat)"; }}
make_cold
./faultline record --reads --stacks none -o cold.data -- /mnt/python/start
./faultline pages --format csv cold.data | grep -o '/mnt/.*' >files
"""


def measure():
    """Gives, for each way, its runs as (seconds before the start, seconds, requests, bytes)."""
    script = PREPARE
    for _ in range(RUNS):
        for index, command in enumerate(WAYS.values()):
            script += (f"make_cold; moment {index}; {command}; moment {index}; "
                       f"/mnt/python/start; moment {index}\n")
    with tempfile.TemporaryDirectory() as directory:
        guest = subprocess.run([ROOT / "scripts/vm", "--disk", f"128M,iops={IOPS}", "bash", "-c",
                                script], cwd=directory, stdout=subprocess.PIPE, text=True,
                               check=False)
    if guest.returncode:
        sys.exit("the guest failed")
    moments = [[float(word) for word in line.split()] for line in guest.stdout.splitlines()]
    runs = defaultdict(list)
    for first, ready, last in zip(moments[::3], moments[1::3], moments[2::3]):
        runs[int(first[0])].append((ready[1] - first[1], last[1] - first[1], last[2] - first[2],
                                    (last[4] - first[4]) * SECTOR))
    return runs


def main():
    runs = measure()
    print(f"Python's start from ext4 at {IOPS} requests a second, emulated; median of {RUNS}")
    print_row("", ["before, s", "start, s", "in all, s", "requests", "MiB"])
    for index, name in enumerate(WAYS):
        before, seconds, requests, size = map(statistics.median, zip(*runs[index]))
        print_row(name, [f"{before:.2f}", f"{seconds - before:.2f}", f"{seconds:.2f}",
                         f"{requests:.0f}", f"{size / 2**20:.1f}"])


if __name__ == "__main__":
    main()
