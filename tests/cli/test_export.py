# SPDX-License-Identifier: GPL-2.0
"""The Perfetto and Chrome exports, and the timeline of a dump whose every record is known."""

import json
import shutil
import subprocess
import sys
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from fuzz import story  # noqa: E402

BRANCHES = Path(__file__).resolve().parents[1] / "fuzz/seeds/text/branches-kernel.txt"
INPUTS = [["story.data"], [BRANCHES], ["story.data", "story.data", BRANCHES]]
# Who woke whom in story.py, and when.
WAKES = {(7, 101, 13_000), (101, 100, 18_000)}


@pytest.fixture(autouse=True)
def story_file(tmp_path):
    (tmp_path / "story.data").write_bytes(story.dump())


def timeline(faultline, *args):
    rows = faultline.json("timeline", *args)
    return [(row["name"], row["start_ns"], row["duration_ns"], row["depth"]) for row in rows]


def test_everything_is_in_its_place(faultline):
    assert timeline(faultline, "story.data")[3:18] == [
        ("exec: /bin/job", 1000, 4000, 0),
        ("phase: prepare", 1000, 1000, 1),
        ("phase: header", 2000, 500, 1),
        ("load_elf_binary", 2500, 2300, 1),
        ("phase: header", 2500, 500, 2),
        ("phase: teardown", 3000, 1000, 2),
        ("phase: map", 4000, 800, 2),
        ("fault: file", 4100, 300, 3),
        ("phase: map", 4800, 200, 1),
        ("fault: anon", 7000, 250, 0),
        ("fault: file-io", 10_000, 10_000, 0),
        ("handle_mm_fault", 10_100, 9100, 1),
        ("filemap_fault", 10_200, 8900, 2),
        ("wait: filemap_fault", 11_000, 8000, 3),
        ("wait: preempted", 19_300, 300, 1),
    ]
    rows = faultline.json("timeline", "story.data")
    assert [(row["comm"], row["type"]) for row in rows if row["open"]] == [
        ("next", "fault"),
        ("next", "wait"),
    ]


def test_a_filter_keeps_what_lies_inside_its_faults(faultline):
    rows = timeline(faultline, "--kind", "file-io", "--comm", "job", "story.data")
    assert [name for name, *_ in rows] == [
        "fault: file-io",
        "handle_mm_fault",
        "filemap_fault",
        "wait: filemap_fault",
        "wait: preempted",
    ]


def decode(data):
    """A protobuf message as {field: [values]}. A fixed64 is a tuple, to tell it from a varint."""
    fields, at = defaultdict(list), 0

    def varint():
        nonlocal at
        value = shift = 0
        while True:
            value |= (data[at] & 0x7F) << shift
            at, shift = at + 1, shift + 7
            if data[at - 1] < 0x80:
                return value

    while at < len(data):
        field, wire = divmod(varint(), 8)
        assert wire in (0, 1, 2)
        if wire == 0:
            fields[field].append(varint())
            continue
        size = varint() if wire == 2 else 8
        value, at = data[at:at + size], at + size
        fields[field].append(value if wire == 2 else (int.from_bytes(value, "little"),))
    assert at == len(data)
    return fields


class Perfetto:
    """Reads a trace, and asserts what Perfetto's own importer relies on."""

    def __init__(self, data):
        self.strings, self.processes, self.threads = {}, {}, {}
        self.open, self.flows = defaultdict(list), {}
        self.slices, self.moments, self.wakes, self.now = [], [], set(), 0
        self.packets = [decode(packet) for packet in decode(data)[1]]
        assert self.packets[0][13] == [1]
        for packet in self.packets[1:]:
            assert packet[10] == self.packets[0][10] != [0]
            assert packet[8][0] >= self.now and len(packet[11] + packet[60]) == 1
            self.now = packet[8][0]
            for interned in packet[12]:
                self.intern(decode(interned))
            if packet[60]:
                self.describe(decode(packet[60][0]))
            else:
                assert packet[13] == [2]
                self.event(decode(packet[11][0]))
        assert not self.flows and not any(self.open.values())

    def intern(self, tables):
        for table, entries in tables.items():
            for entry in map(decode, entries):
                assert entry[1][0] > 0 and (table, entry[1][0]) not in self.strings
                self.strings[table, entry[1][0]] = entry[2][0].decode()

    def describe(self, track):
        (uuid,) = track[1]
        assert uuid and uuid not in self.threads and uuid not in self.processes and not track[5]
        if track[3]:
            (pid,) = decode(track[3][0])[1]
            assert pid not in self.processes.values()
            self.processes[uuid] = pid
            return
        thread = decode(track[4][0])
        assert thread[1][0] in self.processes.values()
        assert thread[2][0] not in [tid for _, tid, _ in self.threads.values()]
        self.threads[uuid] = (thread[1][0], thread[2][0], thread[5][0].decode())

    def arguments(self, event):
        found = {}
        for annotation in map(decode, event[4]):
            name = self.strings[3, annotation.pop(1)[0]]
            ((field, (value,)),) = annotation.items()
            found[name] = self.strings[29, value] if field == 17 else (field, value)
        return found

    def event(self, event):
        _, tid, _ = self.threads[event[11][0]]
        if event[9] == [2]:
            name, start, arguments = self.open[tid].pop()
            self.slices.append((name, start, self.now - start, len(self.open[tid]), arguments))
            return
        assert (1, event[3][0]) in self.strings
        name = self.strings[2, event[10][0]]
        if event[9] == [1]:
            self.open[tid].append((name, self.now, self.arguments(event)))
        elif self.strings[1, event[3][0]] == "task":
            self.moments.append((name, tid, self.now))
        for (flow,) in event[47]:
            assert flow not in self.flows
            self.flows[flow] = (tid, self.now)
        for (flow,) in event[48]:
            waker, time = self.flows.pop(flow)
            assert self.open[tid][-1][0].startswith("wait: ")
            self.wakes.add((waker, tid, time))


def export(faultline, target, *inputs):
    return faultline("export", "--to", target, "-o", "-", *inputs, text=False).stdout


@pytest.mark.parametrize("inputs", INPUTS)
def test_perfetto_holds_the_timeline(faultline, inputs):
    data = export(faultline, "perfetto", *inputs)
    trace = Perfetto(data)
    assert sorted(row[:4] for row in trace.slices) == sorted(timeline(faultline, *inputs))
    raw = subprocess.run(["protoc", "--decode_raw"], input=data, capture_output=True, check=True)
    assert raw.stdout.splitlines().count(b"1 {") == len(trace.packets)


def test_perfetto_tracks_arguments_and_flows(faultline):
    trace = Perfetto(export(faultline, "perfetto", "story.data"))
    assert trace.wakes == WAKES
    threads = sorted(trace.threads.values())
    assert threads[:3] == [(7, 7, "kworker/0:1"), (100, 100, "job"), (100, 101, "helper")]
    assert threads[3][2] == "next (tid 100 in story.data)"
    arguments = {(name, start): arguments for name, start, _, _, arguments in trace.slices}
    fault = arguments["fault: file-io", 10_000]
    assert fault["address"] == (7, 0x7F0000002000) and fault["blocked_ns"] == (3, 7000)
    assert fault["file"] == '/data/"x"\\xff\x1b.db' and fault["function"] == "main"
    assert arguments["exec: /no/job", 100]["result"] == (4, 2**64 - 2)
    assert arguments["fault: file", 44_000]["open"] == (2, 1)


def chrome_events(faultline, *inputs):
    return json.loads(export(faultline, "chrome", *inputs), parse_float=Decimal)["traceEvents"]


@pytest.mark.parametrize("inputs", INPUTS)
def test_chrome_holds_the_timeline(faultline, inputs):
    events = chrome_events(faultline, *inputs)
    named = {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"}
    ends, slices = defaultdict(list), []
    for event in events:
        assert (event["pid"], event["tid"]) in named
        if event["ph"] != "X" or event["cat"] == "wake":
            continue
        start, end = event["ts"] * 1000, (event["ts"] + event["dur"]) * 1000
        stack = ends[event["tid"]]
        while stack and stack[-1] <= start:
            stack.pop()
        assert not stack or end <= stack[-1]
        stack.append(end)
        slices.append((event["name"], start, end - start))
    assert sorted(slices) == sorted(row[:3] for row in timeline(faultline, *inputs))


def test_chrome_arguments_and_flows(faultline):
    events = chrome_events(faultline, "story.data")
    starts = {event["id"]: event for event in events if event["ph"] == "s"}
    ends = [event for event in events if event["ph"] == "f"]
    assert {(starts[end["id"]]["tid"], end["tid"], end["ts"] * 1000) for end in ends} == WAKES
    wait = next(event for event in events if event["ts"] == 11)
    assert wait["args"]["stack"] == "__schedule < io_schedule < filemap_fault"
    assert next(event for event in events if event["ts"] == 7)["args"]["address"] == "0x600010"


def test_forks_renames_and_exits_are_moments(faultline):
    moments = [(event["name"], event["tid"], event["ts"] * 1000, event["args"])
               for event in chrome_events(faultline, "story.data") if event["ph"] == "i"]
    assert moments == [
        ("fork", 100, 6000, {"child_pid": 100, "child_tid": 101}),
        ("rename", 101, 6500, {"comm": "helper"}),
        ("exit", 101, 30_000, {"status": 0}),
        ("exit", 100, 31_000, {"status": 0, "last_thread": True}),
    ]
    trace = Perfetto(export(faultline, "perfetto", "story.data"))
    assert trace.moments == [moment[:3] for moment in moments]


@pytest.mark.parametrize(
    "args, status, complaint",
    [
        (["-o", "out"], 2, "--to perfetto"),
        (["--to", "chrome"], 2, "-o FILE"),
        (["--to", "chrome", "-o", "out", "--of", "waits"], 2, "--to pprof"),
        (["--to", "perfetto", "-o", "out", "-"], 1, "needs times"),
    ],
)
def test_a_failure_leaves_the_old_file(faultline, tmp_path, args, status, complaint):
    (tmp_path / "out").write_text("old")
    assert complaint in faultline("export", *args, stdin="a;b 1\n", status=status).stderr
    assert (tmp_path / "out").read_text() == "old"


TRACE_ENGINE = "@paulirish/trace_engine@0.0.71"
DEVTOOLS = """
import {readFileSync} from 'node:fs';
import {polyfillDOMRect} from '@paulirish/trace_engine/analyze-trace.mjs';
import {Processor} from '@paulirish/trace_engine';
polyfillDOMRect();
const model = Processor.TraceProcessor.createWithAllHandlers();
await model.parse(JSON.parse(readFileSync(0)).traceEvents, {});
const rows = [];
for (const process of model.data.Renderer.processes.values())
  for (const thread of process.threads.values())
    for (const walk = [...thread.tree?.roots ?? []]; walk.length; ) {
      const node = walk.pop();
      rows.push([node.entry.name, Math.round(node.entry.ts * 1000), node.depth]);
      walk.push(...node.children);
    }
console.log(JSON.stringify(rows));
"""


@pytest.mark.deep
def test_chrome_devtools_nests_it_as_we_do(faultline, root):
    assert shutil.which("npm"), "needs Node.js 20 or later, with npm"
    prefix = root / "build/trace-engine"
    prefix.mkdir(exist_ok=True)
    install = ["npm", "install", "--prefix", prefix, "--ignore-scripts", TRACE_ENGINE]
    subprocess.run(install, check=True, capture_output=True)
    result = subprocess.run(
        ["node", "--input-type=module", "-e", DEVTOOLS],
        input=export(faultline, "chrome", "story.data"),
        cwd=prefix,
        stdout=subprocess.PIPE,
        check=True,
    )
    theirs = [tuple(row) for row in json.loads(result.stdout) if row[0] != "wake"]
    ours = [(name, start, depth) for name, start, _, depth in timeline(faultline, "story.data")]
    assert sorted(theirs) == sorted(ours)
