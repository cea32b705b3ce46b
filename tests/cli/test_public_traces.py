# SPDX-License-Identifier: GPL-2.0
"""Other tools' public files must give those tools' known answers.

The files are from the tests of Jane Street's magic-trace and Brendan Gregg's FlameGraph.
"""

import lzma
import re
from collections import Counter

import pytest

INFERRED = " [inferred start time]"
# FlameGraph's script loses a last sample that no blank line follows.
LOSES_LAST_SAMPLE = {
    "dd-stacks-01": 111111110,
    "iperf-stacks-pidtid-01": 201,
    "mirageos-stacks-01": 53,
    "numa-stacks-01": 200,
}
FLAMEGRAPH_RESULTS = {
    "cycles-instructions-01": "all jit",
    "dd-stacks-01": "jit pid",
    "funcab-pid-01": "all",
    "iperf-stacks-pidtid-01": "all jit pid tid",
    "java-faults-01": "all",
    "java-stacks-02": "all addrs",
    "js-stacks-01": "all kernel",
    "mirageos-stacks-01": "all jit",
    "numa-stacks-01": "all",
    "rust-Yamakaky-dcpu": "jit addrs",
}


def read(path):
    if path.exists():
        return path.read_text()
    return lzma.decompress(path.with_name(path.name + ".xz").read_bytes()).decode()


def rounded(ns):
    """A time as magic-trace prints it."""
    for unit, size in (("s", 10**9), ("ms", 10**6), ("us", 10**3)):
        if ns >= size:
            return f"{ns / size:.3f}".rstrip("0").rstrip(".") + unit
    return f"{ns}ns"


def expected_events(text):
    events = []
    for time, edge, name in re.findall(r"^-> +(\S*) (BEGIN|END) +(.*)$", text, re.MULTILINE):
        events.append((time or events[-1][0], edge, name))
    return events


@pytest.mark.parametrize(
    "name, spans",
    [
        ("page_fault", 169),
        ("hello_world_userspace", 946),
        ("memmove_decode_error", 6),
        ("c_demo_sampling", 2184),
    ],
)
def test_magic_trace_events(faultline, shared_data, name, spans):
    trace = read(shared_data / f"magic-trace/{name}.perf")
    expected = expected_events(read(shared_data / f"magic-trace/{name}.expected"))
    assert len(expected) == 2 * spans
    # magic-trace does not mark a call that is already running when the trace starts again.
    resumed = ("67ns", "BEGIN", "__memmove_avx_unaligned_erms")
    expected = [(*each[:2], each[2] + INFERRED) if each == resumed else each for each in expected]

    rows = faultline.json("timeline", "--keep-thunks", "-", stdin=trace)
    ours = []
    for row in rows:
        ours.append((rounded(row["start_ns"]), "BEGIN", row["name"] + INFERRED * row["inferred"]))
        ours.append((rounded(row["start_ns"] + row["duration_ns"]), "END", row["name"]))
    assert Counter(ours) == Counter(expected)

    result = faultline("timeline", "--keep-thunks", "--events", "-", stdin=trace)
    lines = re.findall(r"^ *(\d+)\.(\d{9})  (BEGIN|END) +(.*)$", result.stdout, re.MULTILINE)
    printed = [(rounded(int(whole + part)), edge, name) for whole, part, edge, name in lines]
    assert Counter(printed) == Counter(expected)
    assert result.stderr == ""

    # magic-trace writes late what it infers, what starts at 0, and errors. The rest is in order.
    def in_order(events):
        return [
            (time, edge, name)
            for time, edge, name in events
            if not name.endswith(INFERRED) and time != "0ns" and "[decode error" not in name
        ]

    assert in_order(printed) == in_order(expected)


def test_timeline_and_profile_agree(faultline, shared_data):
    trace = shared_data / "magic-trace/page_fault.perf"
    rows = faultline.json("timeline", trace)
    assert sum(row["duration_ns"] for row in rows if row["depth"] == 0) == 1373
    assert sum(row["count"] for row in faultline.json("hot", trace)) == 1373


@pytest.mark.parametrize(
    "name, option",
    [(name, option) for name, options in FLAMEGRAPH_RESULTS.items() for option in options.split()],
)
def test_flamegraph_results(faultline, shared_data, name, option):
    samples = read(shared_data / f"flamegraph/perf-{name}.txt")
    expected = read(shared_data / f"flamegraph/perf-{name}-collapsed-{option}.txt")
    if name in LOSES_LAST_SAMPLE:
        samples = samples[: samples.rindex("\n\n")]
    flag = "--by" if option in ("pid", "tid") else "--annotate"
    result = faultline("stacks", "--folded", flag, option, "-", stdin=samples)
    assert sorted(result.stdout.splitlines()) == sorted(expected.splitlines())
    assert "unreadable" not in result.stderr


@pytest.mark.parametrize("name, total", LOSES_LAST_SAMPLE.items())
def test_last_sample_is_kept(faultline, shared_data, name, total):
    rows = faultline.json("hot", shared_data / f"flamegraph/perf-{name}.txt")
    assert sum(row["count"] for row in rows) == total


def test_second_event_type(faultline, shared_data):
    path = shared_data / "flamegraph/perf-cycles-instructions-01.txt"
    assert "cycles" in faultline("hot", path).stderr
    assert sum(row["count"] for row in faultline.json("hot", "--event", "cycles", path)) == 111


@pytest.mark.parametrize("line_breaks", [True, False])
def test_dtrace_example(faultline, shared_data, line_breaks):
    stacks = read(shared_data / "flamegraph/example-dtrace-stacks.txt")
    expected = read(shared_data / "flamegraph/example-dtrace-stacks-collapsed.txt")
    if not line_breaks:
        stacks = " ".join(stacks.split())
    result = faultline("stacks", "--folded", "-", stdin=stacks)
    assert sorted(result.stdout.splitlines()) == sorted(expected.splitlines())
    assert result.stderr == ""


def test_dtrace_saved_from_a_web_page(faultline, shared_views):
    path = shared_views / "dtrace-stacks.txt"
    counts = {row["function"]: row["count"] for row in faultline.json("hot", path)}
    assert sum(counts.values()) == 16958
    assert counts["unix`i86_mwait"] == 16862
    assert counts["[no stack]"] == 18
    assert faultline("hot", path).stderr == ""
