# SPDX-License-Identifier: GPL-2.0
"""The recorder gets symbols from awkward file systems, and never waits on a stuck one."""

import pytest
from outcome import MS, only, where

stuck = pytest.mark.scenario("stuck_fs", needs="FUSE_FS", kernels=["6.12"])
odd = pytest.mark.scenario("odd_mounts", needs="OVERLAY_FS")
STORE = "workload::store(char*)"


def function(run, dump, job):
    """Where the fault of `named_code` was, as far as the dump alone can say."""
    answer = run.answer(job, "named-code")
    return only(dump.at(answer["tid"], answer["address"]))["function"]


@stuck
@pytest.mark.parametrize("job, name", [("late", "late.data"), ("draining", "draining.data"),
                                       ("flight", "flight.data.1")])
def test_only_the_stuck_file_system_loses_its_symbols(run, job, name):
    run.succeeded(job)
    warning = only(line for line in run.errors(job).splitlines() if "does not answer" in line)
    assert "/fuse/" in warning
    assert function(run, run.file(name), f"{job}-healthy") == STORE
    run.file(name).check_accounts()


@stuck
def test_a_killed_helper_costs_one_program_its_symbols_and_leaves_no_file(run):
    warning = only(line for line in run.errors("killed").splitlines() if "warning" in line)
    assert "/fuse/named_code" in warning and "out of memory" in warning
    assert function(run, run.file("killed.data"), "killed-healthy") == STORE
    assert [name for name in run.text("files").split() if name.startswith(".")] == []


@stuck
def test_a_stuck_program_keeps_its_faults(run):
    assert function(run, run.file("late.data"), "late-fuse") != STORE
    ticker = run.answer("ticker", "ticker")
    assert run.dump("timed").at(ticker["tid"], ticker["address"])


@stuck
def test_the_time_limit_holds(run):
    assert 990 * MS <= run.dump("timed").report["duration_ns"] < 2900 * MS


@stuck
def test_draining_goes_on(run):
    """The rings hold less than this."""
    for answer in run.answers("draining-pages", "pages"):
        run.dump("draining").check_region(answer)


@stuck
def test_a_command_that_cannot_start_yet(run):
    assert only(run.dump("command").execs)["open"]
    assert where(run.answers("command"), label="pages")


@odd
@pytest.mark.parametrize("job", ["user-fuse", "xino", "chmod", "touch"])
def test_symbols(run, job):
    assert "Permission denied" in run.errors("root-is-shut-out")
    assert function(run, run.dump("all"), job) == STORE


@odd
def test_a_program_that_was_overwritten_gets_no_names(run):
    answer = run.answer("replaced", "named-code")
    assert only(run.dump("all").at(answer["tid"], answer["address"]))["source"] is None
