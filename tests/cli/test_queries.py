# SPDX-License-Identifier: GPL-2.0
"""report, faults, execs, waits, explain, events and check, on synthesised dumps.

Totals are checked against what the synthesiser says that it wrote, and everything else against
the lists, worked out again here.
"""

import csv
import io
import json
import math
import re
import resource
import shlex
import subprocess
from collections import defaultdict

import pytest

from conftest import Faultline


class Dump:
    def __init__(self, root, binary, directory, seed):
        self.path = directory / f"run {seed}.data"
        made = subprocess.run([root / "build/synth-dump", self.path, "3000", "250", str(seed)],
                              capture_output=True, check=True)
        self.truth = json.loads(made.stdout)
        self.faults = Faultline(binary, directory).json("faults", "--list", self.path)


@pytest.fixture(scope="module")
def dumps(root, binary, tmp_path_factory):
    return [Dump(root, binary, tmp_path_factory.mktemp("dump"), seed) for seed in (1, 2)]


@pytest.fixture
def dump(dumps):
    return dumps[0]


def total(rows, key="duration_ns"):
    return sum(row[key] for row in rows)


def check_figures(group, members):
    durations = sorted(member["duration_ns"] for member in members)
    assert (group["count"], group["total_ns"]) == (len(durations), sum(durations))
    assert group["max_ns"] == durations[-1]
    for percent in 50, 90, 99:
        exact = durations[math.ceil(len(durations) * percent / 100) - 1]
        assert group[f"p{percent}_ns"] == pytest.approx(exact, rel=0.01)


def test_the_list_has_every_fault_in_order_of_start(dump):
    assert (len(dump.faults), total(dump.faults)) == (dump.truth["faults"], dump.truth["fault_ns"])
    starts = [fault["start_ns"] for fault in dump.faults]
    assert starts == sorted(starts)
    for fault in dump.faults:
        assert fault["cpu_ns"] + fault["blocked_ns"] + fault["runnable_ns"] == fault["duration_ns"]
        assert (fault["file"] is None) == (fault["offset"] is None) == (fault["kind"] == "anon")


@pytest.mark.parametrize("key", ["kind", "file", "exe", "comm", "pid", "ip", "cpu", "host"])
def test_groups_agree_with_the_list(faultline, dump, key):
    column = "symbol" if key == "ip" else key
    members = defaultdict(list)
    for fault in dump.faults:
        members["[anon]" if fault[column] is None else fault[column]].append(fault)
    groups = faultline.json("faults", "--by", key, dump.path)
    assert len(groups) == len(members)
    for group in groups:
        check_figures(group, members[group[column]])
    assert groups == sorted(groups, key=lambda group: -group["total_ns"])


@pytest.mark.parametrize("keys", ["kind,exe", "access,cpu,retries", "offset"])
def test_any_columns_of_the_list_are_keys(faultline, dump, keys):
    members = defaultdict(list)
    for fault in dump.faults:
        members[tuple(fault[key] for key in keys.split(","))].append(fault)
    groups = faultline.json("faults", "--by", keys, dump.path)
    assert len(groups) == len(members)
    for group in groups:
        check_figures(group, members[tuple(group[key] for key in keys.split(","))])


def test_a_list_is_the_same_in_csv_and_json(faultline, dump):
    def spelled(value):
        return "" if value is None else value if isinstance(value, str) else json.dumps(value)

    text = faultline("faults", "--list", "--format", "csv", dump.path).stdout
    assert list(csv.DictReader(io.StringIO(text))) == [
        {key: spelled(value) for key, value in fault.items()} for fault in dump.faults]


def test_the_report_of_several_dumps_is_that_of_their_merged_faults(faultline, dumps):
    report = faultline.json("report", *(dump.path for dump in dumps))
    check_figures(report["faults"], dumps[0].faults + dumps[1].faults)
    assert report["execs"]["count"] == sum(dump.truth["execs"] for dump in dumps)
    assert (report["hook"], report["clock"], report["lost_events"]) == ("direct", "monotonic", 0)
    assert total(report["histogram"], "count") == total(report["hosts"], "count") == 6000


def test_the_report_fits_a_screen_and_says_how_it_was_made(faultline, dump):
    text = faultline("report", dump.path).stdout
    assert "direct hook, monotonic clock, 0 events lost" in text
    assert len(text.splitlines()) <= 55


def test_the_commands_that_the_report_suggests_keep_its_filters(faultline, dump):
    arguments = ["--comm", "prog*", "--from", "1ms", dump.path]
    slowest = faultline.json("report", *arguments)["slowest"][0]
    *findings, explain = re.findall(r"faultline (.*)", faultline("report", *arguments).stdout)
    assert slowest["address"] in faultline(*shlex.split(explain)).stdout
    reads = [f for f in dump.faults if f["kind"] == "file-io" and f["start_ns"] >= 1_000_000]
    assert total(faultline.json(*shlex.split(findings[0])), "total_ns") == total(reads)


def test_explain_numbers_faults_as_the_slowest_list_does(faultline, dump):
    slowest = faultline.json("faults", "--slowest", 3, dump.path)
    durations = sorted((fault["duration_ns"] for fault in dump.faults), reverse=True)
    assert [fault["duration_ns"] for fault in slowest] == durations[:3]
    story = faultline.json("explain", 3, dump.path)
    assert {"rank": 3, **story["faults"][0]} == slowest[2]
    wait, = (step for step in story["steps"] if step["type"] == "wait")
    assert (wait["name"], wait["stack"][2]) == ("disk read", "filemap_fault")
    assert "there is no fault 3001" in faultline("explain", 3001, dump.path, status=1).stderr


def test_execs_have_their_phases_and_the_faults_that_followed(faultline, dump):
    execs = faultline.json("execs", "--list", dump.path)
    assert len(execs) == dump.truth["execs"]
    for each in execs:
        assert sum(each["phases"].values()) == each["duration_ns"]
        after = [fault for fault in dump.faults if fault["pid"] == each["pid"]]
        assert (each["faults_after"], each["faults_after_ns"]) == (len(after), total(after))
    for group in faultline.json("execs", dump.path):
        check_figures(group, [each for each in execs if each["path"] == group["path"]])
    slowest = max(execs, key=lambda each: each["duration_ns"])
    assert faultline.json("explain", "--exec", dump.path)["execs"] == [slowest]
    assert total(faultline.json("execs", "--tree", dump.path), "fault_ns") == total(dump.faults)


def test_waits_account_for_the_blocked_time_of_the_faults_selected(faultline, dump):
    for key in "reason", "stack", "waker", "file":
        groups = faultline.json("waits", "--by", key, dump.path)
        assert total(groups, "blocked_ns") == total(dump.faults, "blocked_ns")
    slow = [fault for fault in dump.faults if fault["duration_ns"] >= 1_000_000]
    waits = faultline.json("waits", "--list", "--min-duration", "1ms", dump.path)
    assert slow and [wait["file"] for wait in waits] == [fault["file"] for fault in slow]


def test_events_and_check_see_every_record(faultline, dump):
    assert len(faultline.json("events", dump.path)) == dump.truth["events"]
    verdict, = faultline.json("check", dump.path)
    assert verdict["whole"] and sum(verdict["events"].values()) == dump.truth["events"]


def test_events_have_the_fields_of_the_lists(faultline, dump):
    events = [event for event in faultline.json("events", dump.path) if event["type"] == "fault"]
    events.sort(key=lambda event: (event["start_ns"], event["time_ns"]))
    for key in "start_ns", "kind", "address", "file", "offset", "retries", "open":
        assert [event[key] for event in events] == [fault[key] for fault in dump.faults]


def test_assert_holds_each_limit_exactly(faultline, dump):
    durations = [fault["duration_ns"] for fault in dump.faults]
    for option, spent, unit, offenders in [
            ("--max-faults", dump.truth["faults"], "", len(durations)),
            ("--max-total", dump.truth["fault_ns"], "ns", len(durations)),
            ("--max-duration", max(durations), "ns", durations.count(max(durations)))]:
        faultline("assert", option, f"{spent}{unit}", dump.path)
        rows = faultline.json("assert", option, f"{spent - 1}{unit}", dump.path, status=3)
        assert total(rows, "count") == offenders


def test_assert_never_passes_what_it_cannot_see(faultline, dump, root):
    generous = "assert", "--max-faults", 10 ** 6
    cut = dump.path.read_bytes()[:-100]
    assert "is incomplete" in faultline(*generous, "-", stdin=cut, status=1).stderr
    assert "before --from" in faultline(*generous, "--from", "1h", dump.path, status=1).stderr
    stuck = root / "tests/fixtures/0.1.0/snapshot.data"
    assert "had not ended" in faultline("assert", "--max-duration", "1s", stuck, status=1).stderr
    # A breach that was seen needs no more evidence.
    faultline("assert", "--max-duration", "1ms", stuck, status=3)


def under_memory_cap(root, megabytes, *arguments):
    """With the plain build: the sanitisers alone would take more address space than that."""
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)

    return subprocess.run([root / "build/faultline", *map(str, arguments)], preexec_fn=cap,
                          capture_output=True, text=True, check=False)


def test_five_hundred_dumps_fit_in_a_gigabyte(root, dump):
    result = under_memory_cap(root, 1024, "report", "--format", "json", *[dump.path] * 500)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["faults"]["total_ns"] == 500 * dump.truth["fault_ns"]


def test_running_out_of_memory_names_a_filter(root, tmp_path):
    path = tmp_path / "large.data"
    subprocess.run([root / "build/synth-dump", path, "400000"], capture_output=True, check=True)
    arguments = "faults", "--by", "start_ns", "--top", 1, path
    result = under_memory_cap(root, 100, *arguments)
    assert result.returncode == 1 and re.search("out of memory.*--until", result.stderr)
    assert under_memory_cap(root, 100, *arguments, "--until", "10ms").returncode == 0


def test_damage_is_never_passed_off_as_good(faultline, dump):
    data = bytearray(dump.path.read_bytes())
    data[len(data) // 2] ^= 1
    assert re.search("DAMAGED.*offset 0x", faultline("check", "-", stdin=data, status=1).stdout,
                     re.DOTALL)
    report = faultline("report", "-", stdin=data).stdout
    assert re.search("Warning.*damaged", report) and "--buffer-size" not in report


@pytest.mark.parametrize("command", ["report", "faults --slowest 2", "faults --by ip,pid", "execs",
                                     "execs --list", "execs --tree", "waits --by stack,waker",
                                     "waits --list", "explain", "explain --exec", "check"])
def test_csv_is_well_formed(faultline, dump, command):
    header, *rows = csv.reader(io.StringIO(
        faultline(*command.split(), "--format", "csv", dump.path).stdout))
    assert len(set(header)) == len(header)
    assert rows and {len(row) for row in rows} == {len(header)}


def test_what_cannot_be_answered_is_said(faultline, dump):
    assert "has no faults" in faultline("report", "-", stdin="main;work 3\n", status=1).stderr
    assert "no faults match" in faultline("faults", "--kind", "swap", dump.path).stderr
    assert faultline.json("report", "--kind", "swap", dump.path)["faults"]["p50_ns"] is None
    assert "choose one" in faultline("faults", "--by", "kind", "--list", status=2).stderr
