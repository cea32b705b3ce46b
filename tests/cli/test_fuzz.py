# SPDX-License-Identifier: GPL-2.0
"""The fuzzers' short form: their seeds, all past findings, and a fixed set of mutations."""

import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from fuzz import corpus  # noqa: E402

# About a second's worth of each.
MUTATIONS = {"codec": 600, "unwind": 300, "dump": 300, "pt": 60}
USUAL_MUTATIONS = 1500


@pytest.mark.parametrize("target", corpus.TARGETS)
def test_short_fuzz(root, tmp_path, target):
    program = f"build/fuzz/replay-{target}"
    subprocess.run(["make", "-s", "-C", root, program], check=True)
    places, environment = corpus.prepare(target, tmp_path, short=True)
    files = sorted(path for place in places for path in place.iterdir())
    mutations = MUTATIONS.get(target, USUAL_MUTATIONS)
    result = subprocess.run(
        [root / program, str(mutations), *files],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        timeout=120,
        check=False,
    )
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    assert result.stdout.decode() == f"{len(files) + mutations} inputs\n"
