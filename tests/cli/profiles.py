# SPDX-License-Identifier: GPL-2.0
"""Small inputs with known profiles, and readers for what the profile commands print."""

import re
import subprocess
from decimal import Decimal
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = "</script><img src=x onerror=alert(1)>"

# 100 samples. walk calls itself, and even and odd call each other.
FOLDED = """\
app`main 5
app`main;app`walk 10
app`main;app`walk;app`walk 20
app`main;app`walk;app`walk;libc`memcpy 30
app`main;app`even 1
app`main;app`even;app`odd 4
app`main;app`even;app`odd;app`even;libc`memcpy 25
app`main;app`Parse 5
"""


def perf_samples(*samples):
    """`perf script` text for (command, period, frames): "symbol (file)" each, leaf first."""
    lines = []
    for i, (command, period, frames) in enumerate(samples):
        lines.append(f"{command} 70/71 [000] 5.{i:06}: {period} cycles:")
        lines += [f"\t{0x1000 + depth:x} {frame}" for depth, frame in enumerate(frames)]
        lines.append("")
    return "\n".join(lines) + "\n"


def perf_branches(call):
    """`perf script` branch lines for a call: (name, [callee or nanoseconds of its own...])."""
    lines = []
    now = 0
    addresses = {}

    def place(name, offset):
        address = addresses.setdefault(name, 0x1000 * (len(addresses) + 1)) + offset
        return f"{address:x} {name}+0x{offset:x} (/bin/app)"

    def branch(kind, source, target):
        lines.append(f"7/7 1.{now:09}: 1 branches:u: {kind} {source} => {target}\n")

    def run(caller, name, parts):
        nonlocal now
        branch("call", place(caller, 8), place(name, 0))
        for part in parts:
            if isinstance(part, int):
                now += part
            else:
                run(name, *part)
        branch("return", place(name, 16), place(caller, 13))

    run("start", *call)
    return "".join(lines)


def read_folded(text):
    pairs = [line.rsplit(" ", 1) for line in text.splitlines()]
    assert len({stack for stack, _ in pairs}) == len(pairs)
    return {stack: Decimal(weight) for stack, weight in pairs}


def read_stacks(text):
    """[(frames, weight)], from the layout of a DTrace aggregation."""
    stacks = []
    frames = []
    for line in text.splitlines()[3:]:
        if re.fullmatch(r" *[\d.]+", line):
            stacks.append((frames, Decimal(line)))
            frames = []
        elif line:
            frames.append(line.strip())
    assert not frames
    return stacks


def read_tooltips(svg):
    return [title.text for title in ElementTree.fromstring(svg).iter(f"{SVG}title")]


def flame_total(svg):
    return Decimal(read_tooltips(svg)[0].split()[1].strip("(").replace(",", ""))


def read_flat_profile(text):
    """{name: the row's other columns}."""
    rows = text.split("\f")[0].splitlines()[5:]
    return {name: row.split() for row, name in (line.rsplit("  ", 1) for line in rows)}


def read_call_graph(text):
    """{name: (callers, primary, callees)}. A line is its words, without any [index]."""
    entries = {}
    body = text.split("\f")[1].split(" name\n", 1)[1]
    for entry in re.split(r"-{10,}\n", body)[:-1]:
        lines = entry.splitlines()
        (primary,) = [i for i, line in enumerate(lines) if line.startswith("[")]
        words = [" ".join(re.sub(r"\[\d+\]", "", line).split()) for line in lines]
        name = re.sub(r"^[\d.+ ]+", "", words[primary])
        entries[name] = (words[:primary], words[primary], words[primary + 1:])
    return entries


def run(*command, **options):
    """The standard output of another tool, which must succeed without complaint."""
    result = subprocess.run(command, capture_output=True, check=False, **options)
    assert (result.returncode, result.stderr.decode()) == (0, "")
    return result.stdout.decode()


def read_pprof_top(path, *options):
    """{function: (flat, cumulative)}, as `go tool pprof` sees them."""
    text = run("go", "tool", "pprof", "-top", "-nodefraction=0", "-nodecount=0", *options, path)
    rows = [line.split(None, 5) for line in text.split("cum%\n")[1].splitlines()]
    return {row[5]: (int(row[0].rstrip("ns")), int(row[3].rstrip("ns"))) for row in rows}


def totals_of_views(faultline, *args):
    """The total weight according to each view but gprof, whose unit can differ."""
    faultline("export", "--to", "pprof", "-o", "total.pb.gz", *args)
    top = read_pprof_top(faultline.directory / "total.pb.gz", "-unit=ns")
    return {
        "hot": sum(row["count"] for row in faultline.json("hot", *args)),
        "stacks": sum(weight for _, weight in read_stacks(faultline("stacks", *args).stdout)),
        "folded": sum(read_folded(faultline("stacks", "--folded", *args).stdout).values()),
        "flame": flame_total(faultline("flame", *args).stdout),
        "reversed": flame_total(faultline("flame", "--reverse", *args).stdout),
        "pprof": sum(flat for flat, _ in top.values()),
    }


def gprof_total(text):
    return Decimal(list(read_flat_profile(text).values())[-1][1])
