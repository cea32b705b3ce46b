# SPDX-License-Identifier: GPL-2.0
"""Long runs stay within bounds, and say so."""

import re

import pytest
from outcome import only, where

scenario = pytest.mark.scenario
RELAY_EXECS = 20  # see workloads/relay.c


@scenario("limits")
def test_max_size(run):
    dump = run.dump("max-size")
    assert dump.path.stat().st_size <= 1 << 20
    assert "max-size" in run.errors("max-size")
    assert dump.report["faults"]["count"] > 1000
    dump.check_accounts()


@scenario("limits")
def test_full_tables_are_reported(run):
    report = run.dump("tables").report
    traced = [call for call in run.dump("tables").execs if call["path"].endswith("/nothing")]
    assert 0 < report["untraced_tasks"] == 40 - len(traced)
    assert "--max-tasks" in run.errors("tables")
    assert run.dump("unread").report["unnamed_files"] > 0
    assert "--max-files" in run.errors("unread")


@scenario("limits")
def test_an_overlong_path_is_not_blamed_on_the_table(run):
    assert "paths are over 4095 bytes" in run.errors("long-path")
    assert "--max-files" not in run.errors("long-path") + run.dump("long-path").text("report")


@scenario("limits")
def test_a_file_has_its_own_name_or_none(run):
    for answer in run.answers("tables", "many-files"):
        (fault,) = run.dump("tables").at(answer["tid"], answer["address"])
        assert fault["file"] in (bytes.fromhex(answer["path_hex"]).decode(), None)
        assert fault["kind"] == "shmem"


@scenario("limits")
def test_task_slots_are_used_again(run):
    run.check_pages("tables")


@scenario("many_execs")
def test_more_execs_than_slots(run):
    dump = run.dump("long")
    made = RELAY_EXECS * sum(answer["count"] for answer in run.answers("loops"))
    assert (dump.report["untraced_tasks"], dump.report["lost_events"]) == (0, 0)
    relay = only(where(dump.json("execs", "--by", "path"), path="/tmp/bin/relay"))
    assert (relay["count"], relay["failed"]) == (made, 0)


@scenario("many_execs")
@pytest.mark.parametrize("field, slack_kb", [("RssAnon", 128), ("VmallocUsed", 512)])
def test_memory_is_flat(run, field, slack_kb):
    first, second = (int(re.search(rf"^{field}:\s*(\d+)", run.text(f"memory-{name}"), re.M)[1])
                     for name in ("first", "second"))
    assert second - first <= slack_kb
