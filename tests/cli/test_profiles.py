# SPDX-License-Identifier: GPL-2.0
"""hot, stacks, gprof and pprof, on inputs whose profiles are known by construction."""

import gzip
import re
import shutil
from decimal import Decimal

import profiles
import pytest
from profiles import FOLDED, perf_branches, perf_samples, read_call_graph, read_folded, run

LEAF = ("leaf", [100])
# In nanoseconds: main 50, a 3 x 10, b 2 x 20, r 3 x 7, leaf 4 x 100.
CALLS = perf_branches(
    (
        "main",
        [
            20,
            ("a", [5, LEAF, 2, ("b", [10, ("a", [5, LEAF, 5]), 10]), 3]),
            10,
            ("r", [3, ("r", [3, ("r", [3, LEAF, 4]), 4]), 4]),
            10,
            ("b", [10, ("a", [5, LEAF, 5]), 10]),
            10,
        ],
    )
)


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    (tmp_path / "in.folded").write_text(FOLDED)
    (tmp_path / "calls.perf").write_text(CALLS)


def test_hot_ranks_leaves_hottest_last(faultline):
    lines = [line.split() for line in faultline("hot", "in.folded").stdout.splitlines()]
    assert lines[0] == ["FUNCTION", "COUNT", "PCNT"]
    assert lines[-2:] == [["app`walk", "30", "30.0%"], ["libc`memcpy", "55", "55.0%"]]
    assert faultline.json("hot", "--by", "module", "in.folded") == [
        {"module": "app", "count": 45, "percent": 45},
        {"module": "libc", "count": 55, "percent": 55},
    ]


@pytest.mark.parametrize("name, total, seconds", [("in.folded", 100, 1), ("calls.perf", 541, 1e-9)])
def test_totals_agree(faultline, name, total, seconds):
    totals = profiles.totals_of_views(faultline, name)
    assert totals == dict.fromkeys(totals, total)
    in_gprof = profiles.gprof_total(faultline("gprof", name).stdout)
    assert float(in_gprof) == pytest.approx(total * seconds)


def test_dtrace_sample(faultline, shared_views):
    path = shared_views / "dtrace-stacks.txt"
    rows = faultline.json("hot", path)
    assert sum(row["count"] for row in rows) == 16958
    counts = {row["function"]: row["count"] for row in rows}
    assert (counts["unix`i86_mwait"], counts["[no stack]"]) == (16862, 18)
    text = faultline("stacks", path).stdout
    assert " ".join(text.split()).endswith(" ".join(path.read_text().split()[-9:]))


def test_folded_input_comes_back_in_byte_order(faultline):
    lines = ["a 1", "a.b 2", "a;b 3", "a;b_[k] 4", "a::b(int) const 5", "ab;c_[j] 6"]
    output = faultline("stacks", "--folded", "-", stdin="\n".join(reversed(lines))).stdout
    assert output.splitlines() == sorted(lines, key=lambda line: line.rsplit(" ", 1)[0])


def test_stacks_keep_offsets_and_can_be_read_again(faultline):
    text = perf_samples(
        ("app", 3, ["f+0x10 (/lib/a.so)", "main+0x4 (/bin/app)"]),
        ("app", 2, ["f+0x20 (/lib/a.so)", "main+0x4 (/bin/app)"]),
        ("42", 1, ["operator+ (/bin/app)", "[unknown] (/lib/a.so)"]),
    )
    stacks = faultline("stacks", "-", stdin=text).stdout
    assert profiles.read_stacks(stacks) == [
        (["app`operator++0x0", "a.so`0x1001", "42+0x0"], 1),
        (["a.so`f+0x20", "app`main+0x4", "app"], 2),
        (["a.so`f+0x10", "app`main+0x4", "app"], 3),
    ]
    assert read_folded(faultline("stacks", "--folded", "-", stdin=stacks).stdout) == {
        "app;app`main;a.so`f": 5,
        "42;a.so`0x1001;app`operator+": 1,
    }


def test_folded_names(faultline):
    names = {
        "ns::f(int, char const*) const": "ns::f",
        "std::function<void (int)>::operator()(int) const": "std::function<void (int)>::operator()",
        "(anonymous namespace)::g(int)": "(anonymous namespace)::g",
        "ptr<T>::operator->() const": "ptr<T>::operator->",
        "operator<<(ostream&, int)": "operator<<",
        "f(int)::{lambda(int)#1}::operator()(int)": "f",
        "net/http.(*Client).Do": "net/http.(*Client).Do",
        "<[u8; 4] as Foo<'a>>::bar": "<[u8: 4] as Foo<a>>::bar",
        "<fn() -> u8 as Job>::run": "<fn() -> u8 as Job>::run",
        "outer->inner": "outer;inner_[i]",
        "worker 2": "worker_2",
        "[unknown]": "[lib.so]",
    }
    text = perf_samples(*[("my app", i + 1, [f"{n} (/x/lib.so)"]) for i, n in enumerate(names)])
    folded = read_folded(faultline("stacks", "--folded", "-", stdin=text).stdout)
    assert folded == {f"my_app;{name}": i + 1 for i, name in enumerate(names.values())}


def test_gprof_of_calls_counts_them_and_finds_the_cycle(faultline):
    text = faultline("gprof", "calls.perf").stdout
    flat = profiles.read_flat_profile(text)
    assert flat["app`leaf"] == ["73.94", "0.000000400", "0.000000400", "4", "100.000", "100.000"]
    assert {name: row[3] for name, row in flat.items() if name != "app`start"} == {
        "app`leaf": "4", "app`main": "1", "app`b": "2", "app`a": "3", "app`r": "1",
    }
    graph = read_call_graph(re.sub(r"\b0\.0{6,8}(\d+)\b", r"\1", text).replace("app`", ""))
    assert graph["r"] == (
        ["2 r", "21 100 1/1 main"], "22.4 21 100 1+2 r", ["100 0 1/4 leaf", "2 r"],
    )
    assert graph["<cycle 1 as a whole>"] == (
        [], "68.4 70 300 2+3 <cycle 1 as a whole>", ["30 300 3 a <cycle 1>", "40 0 2 b <cycle 1>"],
    )
    # Each arc has the time that was really spent under it, not a share by its calls.
    assert graph["main"][1:] == (
        "100.0 50 491 1 main",
        ["40 200 1/2 a <cycle 1>", "30 100 1/2 b <cycle 1>", "21 100 1/1 r"],
    )


def test_gprof_of_samples_has_no_calls_and_counts_recursion_once(faultline):
    text = faultline("gprof", "in.folded").stdout
    assert profiles.read_flat_profile(text)["app`walk"] == ["30.00", "85.00", "30.00"]
    graph = read_call_graph(text)
    assert graph["app`main"][:2] == (["<spontaneous>"], "100.0 5.00 95.00 app`main")
    assert graph["app`walk"][1] == "60.0 30.00 30.00 app`walk"
    assert graph["<cycle 1 as a whole>"][1] == "30.0 5.00 25.00 <cycle 1 as a whole>"


@pytest.fixture(scope="session")
def gprof2dot(root):
    prefix = root / "build/gprof2dot"
    found = shutil.which("gprof2dot") or shutil.which(prefix / "bin/gprof2dot")
    if not found:
        assert shutil.which("micromamba"), "needs gprof2dot, or micromamba to install it"
        run("micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "gprof2dot")
    return found or prefix / "bin/gprof2dot"


@pytest.mark.deep
@pytest.mark.parametrize(
    "name, labels, arcs",
    [
        ("in.folded", [r"main\n100.00%\n(5.00%)", r"walk\n60.00%\n(30.00%)"], 8),
        ("calls.perf", [r"leaf\n73.94%\n(73.94%)\n4", r"r\n22.37%\n(3.88%)\n3"], 9),
    ],
)
def test_gprof2dot_reads_gprof(faultline, gprof2dot, name, labels, arcs):
    dot = run(gprof2dot, "-n0", "-e0", input=faultline("gprof", name, text=False).stdout)
    assert all(f'label="app`{label}' in dot for label in labels), dot
    assert dot.count(" -> ") == arcs


def test_pprof_and_protoc_read_the_export(faultline, tmp_path):
    path = tmp_path / "out.pb.gz"
    faultline("export", "--to", "pprof", "-o", path, "calls.perf")
    decoded = run("protoc", "--decode_raw", input=gzip.decompress(path.read_bytes()))
    assert decoded.startswith('6: ""\n')
    assert '6: "/bin/app"' in decoded
    times = profiles.read_pprof_top(path, "-unit=ns")
    assert (times["r"], times["a"], times["leaf"]) == ((21, 121), (30, 350), (400, 400))
    assert profiles.read_pprof_top(path, "-sample_index=calls")["a"][0] == 3


def test_several_inputs_add_up_whatever_their_precision(faultline, tmp_path):
    (tmp_path / "fine.folded").write_text("app`main 0.25\napp`other 1.5\n")
    folded = read_folded(faultline("stacks", "--folded", "in.folded", "fine.folded").stdout)
    assert (folded["app`main"], folded["app`other"]) == (Decimal("5.25"), Decimal("1.5"))
    assert faultline.json("hot", "fine.folded")[-1]["count"] == 1.5


def test_weights_in_different_units_are_refused(faultline, tmp_path):
    (tmp_path / "cycles.perf").write_text(perf_samples(("app", 9, ["f (/a)"])))
    result = faultline("hot", "in.folded", "cycles.perf", status=1)
    assert "cycles.perf: counts cycles" in result.stderr


@pytest.mark.parametrize("command", ["flame", "hot", "stacks", "gprof"])
def test_missing_data_is_named(faultline, command):
    result = faultline(command, "--of", "waits", "in.folded", status=1)
    assert re.search("in.folded: .* has no waits.* can give --of cpu$", result.stderr)
    assert not result.stdout


def test_a_stack_100000_deep(faultline, tmp_path):
    """Distinct functions, the last calling the first, so that the cycle is as long."""
    stack = ";".join(f"f{i}" for i in range(100_000)) + ";f0"
    (tmp_path / "deep").write_text(f"{stack} 7\n")
    assert faultline("stacks", "--folded", "deep").stdout == f"{stack} 7\n"
    assert "100.0     7.00     0.00" in faultline("gprof", "deep").stdout
    for options in ([], ["--reverse"]):
        result = faultline("flame", *options, "deep")
        assert "stacks are drawn only" in result.stderr
        assert profiles.flame_total(result.stdout) == 7
    faultline("export", "--to", "pprof", "-o", "deep.pb.gz", "deep")


@pytest.mark.parametrize("command", ["hot", "stacks", "stacks --folded", "gprof"])
def test_names_cannot_act_on_a_terminal(faultline, command):
    output = faultline(*command.split(), "-", stdin=b"main;\x1b[2Jx\xff 1\n").stdout
    assert "\x1b" not in output
    assert r"\x1b[2Jx\xff" in output
