# SPDX-License-Identifier: GPL-2.0
"""Finds the programs that pt.mk builds."""

import functools
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@functools.cache
def tool(name):
    """The path of build/pt/NAME, brought up to date."""
    target = f"build/pt/{name}"
    subprocess.run(["make", "-s", "--no-print-directory", "-C", ROOT, target], check=True)
    return ROOT / target
