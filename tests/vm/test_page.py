# SPDX-License-Identifier: GPL-2.0
"""The HTML report, in a browser, of a job with callers, causes, sections, cgroups and reads."""

import json
import sys

import pytest
from guests import ROOT
from outcome import faultline, only, where

sys.path.append(str(ROOT / "tests/cli"))
pytest.register_assert_rewrite("report_page")

from browser import Browser  # noqa: E402
from report_page import (check_page, check_table, nanoseconds, number, open_story,  # noqa: E402
                         range_options, table_rows, tooltips, totals)

pytestmark = pytest.mark.scenario("page", kernels=["6.12"])
MARKUP = "<img src=x onerror=alert(1)>"


class Commands:
    """Runs the tool on one dump."""

    def __init__(self, dump):
        self.dump = dump

    def __call__(self, *arguments):
        result = faultline(*arguments, self.dump)
        assert result.returncode == 0, result.stderr
        return result

    def json(self, *arguments):
        return json.loads(self(*arguments, "--format", "json").stdout)


@pytest.fixture(scope="module")
def chromium():
    with Browser() as started:
        yield started


@pytest.fixture
def cli(run):
    return Commands(run.dump("job").path)


@pytest.fixture
def page(chromium, run):
    path = run.directory / "report.html"
    run.dump("job").text("report", "--html", path)
    chromium.open(path)
    yield chromium
    assert chromium.errors() == []


def check_work_and_droppers(page, cli, *filters):
    faults = cli.json("faults", "--list", *filters)
    whole_ns = sum(fault["duration_ns"] for fault in faults)
    work = [{"work": key, "count": 1, "total_ns": fault[key], "max_ns": fault[key]}
            for fault in faults for key in ("reclaim_ns", "compact_ns", "readahead_ns")
            if fault[key]]
    check_table(page, "work", work, "work", whole_ns)
    droppers = cli.json("faults", "--by", "dropped_by", "--why", "brk", *filters)
    check_table(page, "dropped-by", droppers, "dropped_by", whole_ns)


def test_every_figure_is_the_command_lines(page, cli):
    assert len(page.all("#caller-table, #why-table, #section-table, #cgroup-table, #op-table")) == 5
    report = check_page(page, cli)
    check_work_and_droppers(page, cli)
    assert "readahead_ns" in table_rows(page, "work")
    check_table(page, "read", where(cli.json("ops", "--by", "file,op"), op="read"), "file")
    assert page.texts("#findings .finding") == [finding["text"] for finding in report["findings"]]


def test_the_costs_are_the_command_lines(page, cli):
    programs = cli.json("costs", "--by", "exe")
    cpu_ns, other_ns = (sum(row[key] for row in programs) for key in ("cpu_ns", "other_ns"))
    assert page.text("#costs .verdict b") == f"{1 - other_ns / cpu_ns:.0%}"
    for shown, row in zip(page.rows("#cost-table"), programs, strict=True):
        assert shown["Program"] == row["exe"]
        for heading, key in [("CPU", "cpu_ns"), ("fork", "fork_ns"), ("faults", "fault_ns"),
                             ("mapping calls", "mapping_ns"), ("the rest", "other_ns")]:
            assert nanoseconds(shown[heading]) == row[key]


def test_choosing_a_caller_filters_the_page(page, cli):
    everything = totals(page)
    assert "≈ Time" in page.texts("#caller-table th")
    page.click_text("#caller-table td button", "render_page")
    assert page.text("#chosen") == "caller: render_page (estimated)"
    check_page(page, cli, "--caller", "render_page", but=["caller"])
    check_work_and_droppers(page, cli, "--caller", "render_page")
    assert "update_cache" in table_rows(page, "caller")
    assert page.text("#costs .verdict").startswith("Not filtered")

    page.click_text("#caller-table td button", "render_page")
    assert totals(page) == everything


def test_no_section_is_charged_to_a_caller_that_never_ran_in_it(cli):
    """load_cache() and handle_request() both fault inside malloc(), at one instruction."""
    rows = cli.json("faults", "--by", "section,caller")
    assert [row["section"] for row in where(rows, caller="load_cache")] == ["load"]


def test_a_section_and_a_range_together(page, cli):
    page.click_text("#section-table td button", "snapshot")
    assert page.text("#section-strip [aria-pressed=true]") == "snapshot"
    starts = sorted(fault["start_ns"] for fault in cli.json("faults", "--list", "--during",
                                                            "snapshot"))
    duration_ns = cli.json("report")["duration_ns"]
    page.drag("#heat-map .plots", 0.01, starts[len(starts) // 2] / duration_ns)
    report = check_page(page, cli, "--during", "snapshot", *range_options(page), but=["section"])
    assert 0 < report["faults"]["count"] < len(starts)


def test_a_story_tells_who_gave_the_page_back(page, cli):
    page.click_text("#why-table td button", "brk")
    slowest = only(cli.json("faults", "--slowest", "1", "--why", "brk"))
    assert number(totals(page)["Faults"]) == cli.json("report", "--why", "brk")["faults"]["count"]
    story = open_story(page)
    for part in (slowest["address"], "Given back at", "by brk", *(slowest["user_stack"] or [])):
        assert part in story
    _, *command, _ = page.text(".story .command").split()
    assert only(cli.json(*command)["faults"])["address"] == slowest["address"]


def test_forks_exits_and_calls_have_stories(page, cli):
    page.click_text("#story-tabs button", "Forks")
    slowest = only(cli.json("ops", "--slowest", "1"))
    assert f"called {slowest['op']}" in open_story(page)
    assert nanoseconds(page.texts("#stories summary b")[0]) == slowest["duration_ns"]
    for name in ("fork", "exit", "brk"):
        assert name in page.texts("#stories summary > :nth-child(4)")


def test_a_file_that_was_only_read_has_a_map(page, cli):
    page.click_text("#file-tabs button", "Reads")
    page.click_text("#read-table td button", "/mnt/data")
    assert page.text("#offset-map .mono") == "/mnt/data"
    assert page.all("#offset-map path[style*='--read']")
    slots = {lines[0]: lines[-1].split() for key in ("ArrowLeft", "ArrowRight")
             for lines in tooltips(page, "#offset-map .plots", key, 200)}
    shown = sum(float(words[0]) * {"KiB": 2**10, "MiB": 2**20}[words[1]]
                for words in slots.values() if words[-1] == "disk")
    read = only(where(cli.json("pages"), file="/mnt/data"))["read_bytes"]
    assert shown == pytest.approx(read, rel=0.01)


def test_names_from_marks_cgroups_and_arguments_stay_text(page):
    page.click_text("#cgroup-table td button", f"/{MARKUP}"[:8])
    page.execute_script("document.querySelectorAll('details').forEach(d => d.open = true)")
    for part in ("#chosen", "#section-table", "#process-tree"):
        assert MARKUP in page.text(part)
    assert page.all("img") == []
