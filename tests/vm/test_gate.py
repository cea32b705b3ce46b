# SPDX-License-Identifier: GPL-2.0
"""`assert` on a real-time loop, and names from marks, cgroups and arguments."""

import csv
import io

import pytest

from outcome import HOOKS, faultline, only, where

pytestmark = pytest.mark.scenario("gate")

NAME = '=1+1,\033[2J"'


def gate(run, job, *arguments):
    return faultline("assert", "--max-faults", 0, *arguments, run.dump(job).path)


def test_a_loop_with_locked_memory_passes(run):
    assert gate(run, "clean", "--during", "steady").returncode == 0
    assert gate(run, "clean", "--during", "warm-up").returncode == 3
    steady = only(where(run.dump("clean").report["sections"], section="steady"))
    assert steady["count"] == 0 and steady["duration_ns"] >= 20_000_000


def test_one_malloc_fails_and_its_line_is_named(run):
    line = run.answer("allocating", "loop")["allocating_line"]
    result = gate(run, "allocating", "--during", "steady")
    assert result.returncode == 3
    assert "control_step" in result.stdout and f"real_time.c:{line}" in result.stdout


@pytest.mark.parametrize("option, name", [("--during", "stedy"), ("--comm", "realtime"),
                                          ("--cgroup", "/absent"), ("--pid", "1")])
def test_a_name_that_matches_nothing_does_not_pass(run, option, name):
    result = gate(run, "clean", option, name)
    assert result.returncode == 1 and name in only(result.stderr.splitlines())


def test_an_unknown_caller_does_not_pass(run):
    result = gate(run, "without_stacks", "--during", "steady", "--caller", "control_step")
    assert result.returncode == 1 and "--stacks all" in result.stderr


@pytest.mark.parametrize("command", ["report", "faults --by section,cgroup", "execs --list",
                                     "execs --tree", "costs --by cgroup", "events"])
def test_names_stay_text(run, command):
    text = run.dump("names").text(*command.split())
    assert "\033" not in text and r"=1+1,\x1b[2J" in text


def test_names_are_no_formulas_in_csv_and_whole_in_json(run):
    dump = run.dump("names")
    last = dump.execs[-1]
    assert (last["section"], last["cgroup"], last["argv"]) == (NAME, f"/{NAME}", ["nothing", NAME])
    rows = list(csv.DictReader(io.StringIO(dump.text("execs", "--list", "--format", "csv"))))
    assert rows[-1]["section"] == "'" + NAME.replace("\033", r"\x1b")


@pytest.mark.scenario("loss", hooks=HOOKS)
def test_loss_that_could_hide_a_breach_does_not_pass(run):
    seen = len(run.dump("stalled").faults)
    result = faultline("assert", "--max-faults", seen, run.dump("stalled").path)
    assert result.returncode == 1 and "--buffer-size" in only(result.stderr.splitlines())
