# SPDX-License-Identifier: GPL-2.0
"""The recorded command: its user, its secrets, its marks, and its dump in a pipe."""

import json
import re

import pytest
from dump_contents import contents, notes_of
from outcome import only, where

commands = pytest.mark.scenario("commands", kernels=["6.12"])
marks = pytest.mark.scenario("marks", kernels=["6.12"])


def answers_among_errors(run, job):
    return [json.loads(line) for line in run.errors(job).splitlines() if line.startswith("{")]


@commands
def test_the_user_has_ids_groups_and_home(run):
    said = dict(re.findall(r"^(\w+):\s+(.*)$", run.errors("user"), re.M))
    assert said["Uid"].split() == ["1234"] * 4 and said["Gid"].split() == ["5678"] * 4
    assert sorted(said["Groups"].split()) == ["5678", "999"]
    assert int(said["CapEff"], 16) == 0
    assert "tester /home/tester\n" in run.errors("user")
    run.check_pages("user")


@commands
def test_commands_that_cannot_be_run(run):
    run.check_refusal("no-user", "no user no-such-user", "getent")
    run.check_refusal("no-program", "./no-such-program", "not found")
    run.check_refusal("not-a-program", "./passwd", "cannot be run")
    assert run.text("not-a-program.data") == "precious\n"


@commands
def test_no_argv_leaves_no_argument_anywhere(run):
    dump = run.dump("no-argv")
    assert b"MALLOC_TRIM_THRESHOLD_" in contents(dump)
    assert b"hunter2" not in contents(dump)
    assert {call["argv"] for call in dump.execs} == {None}
    assert notes_of(dump)["command"] == "env"


@commands
def test_settings_are_noted(run):
    notes = notes_of(run.dump("no-argv"))
    assert notes["env.MALLOC_TRIM_THRESHOLD_"] == "4096"
    assert notes["fault_around_bytes"] == "65536"
    assert notes["allocator"] == "glibc"
    for name, value in (line.split("=") for line in run.text("settings").splitlines()):
        assert notes[name] == value


@commands
def test_stacks_can_be_turned_off(run):
    assert not any(fault["user_stack"] for fault in run.dump("no-stacks").faults)


@commands
def test_a_piped_dump_has_names_and_stacks_and_no_stack_bytes(run):
    dump, answer = run.dump("piped"), only(answers_among_errors(run, "piped"))
    fault = only(dump.at(answer["tid"], answer["address"]))
    assert fault["user_stack"][:2] == ["workload::store", "main"]
    assert b"hunter2" not in contents(dump)
    assert run.text("left-behind") == ""
    dump.check_accounts()


@commands
def test_raw_pages_are_piped_without_stacks(run):
    dump = run.dump("raw")
    dump.check_region(only(answers_among_errors(run, "raw")))
    assert not any(fault["user_stack"] for fault in dump.faults)


@commands
def test_a_pipe_with_no_reader_ends_the_recording(run):
    assert run.text("unread.inner") == "1\n"
    assert "nothing is reading" in only(run.errors("unread").splitlines())


@marks
def test_a_mark_with_no_recording_does_nothing(run):
    run.succeeded("idle")
    assert run.errors("idle") == ""


@marks
def test_sections(run):
    dump, answers = run.dump("marked"), run.answers("marked")
    sections = [only({fault["section"] for fault in dump.check_region(answer)})
                for answer in answers]
    assert sections == ["warm-up", '<b>=1,"x', "script", "outside"]


@marks
def test_a_user_who_is_not_traced_cannot_mark(run):
    run.succeeded("stranger")
    assert where(run.dump("marked").faults, section="forged") == []


@marks
def test_a_mark_fires_the_flight_recorder(run):
    run.succeeded("flight")
    dump, answer = run.file("flight.data.1"), run.answer("flight", "section-1")
    assert only(dump.report["inputs"])["trigger"] == f"the mark slow in thread {answer['tid']}"
    dump.check_region(answer)
    assert not (run.directory / "flight.data.2").exists()


@marks
def test_other_marks_do_not(run):
    assert "nothing triggered" in run.errors("quiet")
    assert not (run.directory / "quiet.data.1").exists()
