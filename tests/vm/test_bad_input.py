# SPDX-License-Identifier: GPL-2.0
"""A recording that cannot start says why and what to do, in one line, and destroys nothing."""

import pytest
from outcome import faultline, only

pytestmark = pytest.mark.scenario("bad_input")


@pytest.mark.parametrize("job, words", [
    ("not-root", ["root", "sudo"]),
    ("no-debugfs", ["debugfs", "mount"]),
    ("no-command", ["no-such-command"]),
    ("no-module", ["module", "make"]),
    ("other-kernel", ["built for kernel", "rebuild"]),
    ("second", ["another", "recording"]),
], ids=lambda value: value if isinstance(value, str) else "")
def test_refusal(run, job, words):
    run.check_refusal(job, *words)
    assert run.text(f"{job}.data") == "precious\n"


def test_an_unwritable_output_stops_the_command_from_running(run):
    run.check_refusal("unwritable", "/no/such/directory/x.data", "No such file")
    assert not (run.directory / "ran").exists()


def test_no_such_process(run):
    run.check_refusal("no-process", "4000000")
    assert not (run.directory / "no-process.data").exists()


def test_the_first_recorder_loads_the_module_and_is_not_disturbed(run):
    run.check_pages("first", "pages")


@pytest.mark.parametrize("name", ["first.out", "first.pid"], ids=["empty", "foreign"])
def test_not_a_dump(run, name):
    result = faultline("report", run.directory / name)
    assert result.returncode == 1
    assert name in only(result.stderr.splitlines())


@pytest.mark.scenario("lockdown", last=True, needs="SECURITY_LOCKDOWN_LSM")
@pytest.mark.parametrize("job", ["loaded", "unloaded"])
def test_lockdown(run, job):
    run.check_refusal(job, "lockdown")
    assert run.text(f"{job}.data") == "precious\n"
