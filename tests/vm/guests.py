# SPDX-License-Identifier: GPL-2.0
"""Runs scenarios in as few guests as will do."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The kernel whose guests randomise their own addresses and their programs', as real machines do.
RANDOMISED_KERNEL = "6.1"


@cache
def release_tree():
    """Where the last release is built."""
    return subprocess.check_output([ROOT / "scripts/release"], text=True).strip()


@dataclass(frozen=True, order=True)
class Scenario:
    """scenarios/NAME.sh with one hook. The fields sort scenarios into the order they run in."""

    cpus: int
    vm: str  # more options for scripts/vm
    last: bool  # no other can follow it in the same guest
    name: str
    hook: str

    def __str__(self):
        return f"{self.name}.{self.hook}"

    def can_follow(self, other):
        return (self.cpus, self.vm) == (other.cpus, other.vm) and not other.last


class Guests:
    def __init__(self, kernel, deep):
        self.kernel = kernel
        self.deep = deep
        self.results = ROOT / "build/vm" / kernel
        self.accidents = []  # what scripts/vm said of guests that crashed, hung or logged a splat

    def directory(self, scenario):
        return self.results / str(scenario)

    def run(self, scenarios):
        # A module that does not build is told once, and not by every guest.
        subprocess.run([ROOT / "scripts/kernel", "module", self.kernel], stdout=subprocess.DEVNULL,
                       check=True)
        pending = sorted(scenarios)
        for scenario in pending:
            shutil.rmtree(self.directory(scenario), ignore_errors=True)
        self.results.mkdir(parents=True, exist_ok=True)
        while pending:
            batch = []
            for scenario in pending:
                if batch and not scenario.can_follow(batch[-1]):
                    break
                batch.append(scenario)
            del pending[: self.boot(batch)]

    def boot(self, batch):
        """Returns how many of the scenarios the guest dealt with, well or badly."""
        limit = 7200 if self.deep else 300
        overall = limit + 100 * len(batch)  # for a kernel too stuck to keep the scenarios' limit
        environment = {
            **os.environ,
            "FAULTLINE_TEST_DEEP": "1" if self.deep else "",
            "FAULTLINE_TEST_TIMEOUT": str(limit),
        }
        if any(scenario.name == "bad_input" for scenario in batch):
            other = "6.12" if self.kernel == "6.1" else "6.1"
            environment["FAULTLINE_TEST_OTHER_MODULE"] = subprocess.check_output(
                [ROOT / "scripts/kernel", "module", other], text=True).strip()
        if any(scenario.name == "released" for scenario in batch):
            environment["FAULTLINE_TEST_RELEASE"] = release_tree()
        command = [ROOT / "scripts/vm", "--kernel", self.kernel, "--cpus", str(batch[0].cpus)]
        command += ["--numa"] if batch[0].cpus > 1 else []
        command += ["--disk", "64M", "--disk", "64M", "--timeout", str(overall)]
        command += ["--kaslr", "--aslr"] if self.kernel == RANDOMISED_KERNEL else []
        command += shlex.split(batch[0].vm)
        command += ["--console", self.results / f"console-from-{batch[0]}"]
        command += ["tests/vm/in-guest", self.results, *map(str, batch)]
        guest = subprocess.run(
            command, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, errors="replace", check=False,
        )
        done = sum((self.directory(scenario) / "verdict").exists() for scenario in batch)
        if not guest.returncode:
            return max(done, 1)
        self.accidents.append(guest.stdout)
        was_cut_short = "the command's result was 0" not in guest.stdout
        return done + was_cut_short
