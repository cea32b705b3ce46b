# SPDX-License-Identifier: GPL-2.0
"""Asks a faultline binary everything about the dumps that release 0.1.0 made.

As a program, it saves the release's own answers: release_answers.py "$(scripts/release)"

The dumps were recorded under `scripts/vm --icount`, from programs in tests/vm/workloads:

    packed.data     every kind of fault and every form of exec
    raw.data        record --no-pack --all-waits
    calls.data      record --calls
    pt.data         record --pt, with mock_pt for the driver; symfs/ has the traced program
    snapshot.data   the module's bare snapshot, with one fault still open
"""

import json
import lzma
import subprocess
import sys
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures/0.1.0"
ANSWERS = FIXTURES / "answers.json.xz"
DUMPS = ("packed.data", "raw.data", "calls.data", "pt.data", "snapshot.data")

TABLES = [
    "report", "report --by host", "report --top 2",
    "faults", "faults --list", "faults --open", "faults --slowest 3", "faults --top 2",
    *(f"faults --by {key}" for key in "file exe comm pid ip cpu host".split()),
    "execs", "execs --by host", "execs --list", "execs --open", "execs --slowest 2", "execs --tree",
    "waits", "waits --list",
    *(f"waits --by {key}" for key in "stack waker file comm host".split()),
    "explain", "explain 2 --all", "explain --exec", "explain --kind anon",
    "timeline", "timeline --events --min-duration 100us", "timeline --keep-thunks --kind uffd",
    "hot", "hot --of faults", "hot --of waits", "hot --by module", "hot --by host",
    "events", "check", "diff calls.data", "diff calls.data --fail-above 10 --jitter 0",
    "faults --kind cow,file --comm *_fault*", "faults --file held_fault", "faults --pid 210,211",
    "faults --from 3ms --until 0.02", "waits --min-duration 1ms",
]
QUERIES = [
    *(f"{table} --format {form}" for table in TABLES for form in ("json", "csv")),
    "export --to chrome -o -",
    "stacks --folded", "stacks --folded --of faults --by pid", "stacks --folded --of waits",
]


def ask(binary, query, dump):
    """The exit status and the output. With --symfs, no name comes from this machine's files."""
    result = subprocess.run([binary, *query.split(), "--symfs", "symfs", dump], cwd=FIXTURES,
                            capture_output=True, text=True, timeout=120, check=False)
    return result.returncode, result.stdout


def saved():
    return json.loads(lzma.decompress(ANSWERS.read_bytes()))


if __name__ == "__main__":
    release = Path(sys.argv[1]).resolve() / "build/faultline"
    answers = {dump: {query: ask(release, query, dump) for query in QUERIES} for dump in DUMPS}
    ANSWERS.write_bytes(lzma.compress(json.dumps(answers).encode()))
