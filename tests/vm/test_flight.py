# SPDX-License-Identifier: GPL-2.0
"""The flight recorder."""

import re

import pytest
from outcome import HOOKS, MS, only, where

pytestmark = pytest.mark.scenario("flight", deep_hooks=HOOKS)


def numbers(run, job):
    run.succeeded(job)
    return sorted(int(path.suffix[1:]) for path in run.directory.glob(f"{job}.data.*"))


def dumps(run):
    """By what triggered them. In a starved guest, bystanders can be slow enough too."""
    found = [run.file(f"flight.data.{number}") for number in numbers(run, "flight")]
    return [(only(dump.report["inputs"])["trigger"], dump) for dump in found]


def triggered_by(run, tid):
    return only(dump for trigger, dump in dumps(run) if re.search(rf"thread {tid}\b", trigger))


def test_every_dump_has_a_cause(run):
    assert numbers(run, "flight") == list(range(1, len(dumps(run)) + 1))
    assert dumps(run)[0][0] == "SIGUSR2"
    for trigger, dump in dumps(run)[1:]:
        assert float(re.search(r" of ([\d.]+) s ", trigger)[1]) >= 2
        dump.check_accounts()


def test_only_recent_history_is_kept(run):
    wrap = run.answer("wrap", "pages")
    assert len(where(run.file("flight.data.1").faults, pid=wrap["pid"])) < wrap["count"] / 2


@pytest.mark.parametrize("label", ["early-mapping", "late-child"])
def test_names_outlive_the_ring(run, label):
    faults = run.file("flight.data.1").check_region(run.answer("early", label))
    assert {fault["comm"] for fault in faults} == {"early_mapping"}


def test_a_fault_that_does_not_end_triggers(run):
    answer = run.answer("fault", "uffd")
    fault = only(triggered_by(run, answer["tid"]).at(answer["tid"], answer["address"]))
    assert fault["open"] and fault["duration_ns"] >= 1990 * MS


def test_an_exec_that_does_not_end_triggers(run):
    child = run.answer("exec", "held-exec")["child"]
    call = only(where(triggered_by(run, child).execs, pid=child))
    assert call["open"] and call["duration_ns"] >= 1990 * MS


def test_the_count_ends_it_and_each_dump_has_its_cause(run):
    assert numbers(run, "counted") == [1, 2]
    for number in (1, 2):
        dump = run.file(f"counted.data.{number}")
        spans = dump.faults + dump.execs + dump.json("ops", "--list")
        assert max(span["duration_ns"] or 0 for span in spans) >= 495_000
