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


def test_the_device_serves_without_debugfs(run):
    run.check_pages("by-device")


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


lockdown = pytest.mark.scenario("lockdown", last=True, needs="SECURITYFS")


@lockdown
def test_lockdown_for_integrity_allows_recording(run):
    assert "not permitted" in run.errors("debugfs")
    run.check_pages("integrity")
    run.succeeded("flight")
    run.file("flight.data.1").check_region(run.answer("flight", "section-1"))


@lockdown
@pytest.mark.parametrize("job, word", [("confidentiality", "integrity"), ("unloaded", "sign")])
def test_lockdown(run, job, word):
    run.check_refusal(job, "lockdown", word)
    assert run.text(f"{job}.data") == "precious\n"


@pytest.mark.scenario("kprobes_off")
def test_kprobes_that_are_off_are_refused(run):
    run.check_refusal("before", "kprobes/enabled")


@pytest.mark.scenario("kprobes_off")
def test_kprobes_that_are_switched_off_are_noticed(run):
    run.succeeded("during")
    assert "kprobes were switched off" in run.errors("during")
    report = faultline("report", run.directory / "during.data")
    assert "probes" in report.stdout + report.stderr
