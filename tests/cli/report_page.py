# SPDX-License-Identifier: GPL-2.0
"""Reads the HTML report in a browser, and holds each of its figures to the command line's."""

import re
from collections import defaultdict

import pytest
from profiles import read_folded
from selenium.webdriver.common.keys import Keys

UNITS = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}
# A table's id, the command that has its rows, and the field that names a row.
TABLES = [
    ("kind", "faults --by kind", "kind"),
    ("file", "faults --by file", "file"),
    ("exe", "faults --by exe", "exe"),
    ("caller", "faults --by caller", "caller"),
    ("why", "faults --by why", "why"),
    ("section", "faults --by section", "section"),
    ("cgroup", "faults --by cgroup", "cgroup"),
    ("reason", "waits", "reason"),
    ("path", "execs --by path", "path"),
    ("op", "ops --by op", "op"),
]
FLAMES = {"Callers": "callers", "Faults": "faults", "Waits": "waits", "CPU": "cpu",
          "Calls": "calls"}


def nanoseconds(text):
    """What a duration shown to three figures can stand for."""
    number, unit = text.lstrip("≈>").split()
    return pytest.approx(float(number) * UNITS[unit], rel=0.0051)


def number(text):
    return int(text.replace(",", ""))


def visible(name):
    """The page spells out control characters."""
    return name.replace("\n", r"\n").replace("\x1b", r"\x1b")


def totals(page):
    return dict(zip(page.texts("#totals dt"), page.texts("#totals .value")))


def chosen_range(page):
    return [round(float(seconds) * 1e9) for seconds in re.findall(r"[\d.]+", page.text("#range"))]


def range_options(page):
    start, end = chosen_range(page)
    return ["--from", f"{start}ns", "--until", f"{end}ns"]


def open_story(page):
    """The text of the first in the list."""
    page.one("#stories summary").send_keys(Keys.ENTER)
    page.implicitly_wait(5)
    story = page.one(".story").text
    page.implicitly_wait(0)
    return story


def tooltips(page, chart, key, presses):
    """The lines of the tooltip after each press of `key` in a chart over time."""
    return page.execute_script(
        """const [chart, key, presses] = arguments;
        return Array.from({length: presses}, () => {
            document.querySelector(chart).dispatchEvent(new KeyboardEvent("keydown", {key}));
            return [...tooltip.children].map(line => line.textContent);
        })""", chart, key, presses)


def flame_frames(page):
    """The visible frames, as (depth, label, the text of the weight)."""
    found = page.execute_script(
        """return [...document.querySelectorAll(".flame g:not(.hide)")].map(
            g => [g.children[1].y.baseVal.value, g.firstChild.textContent])""")
    rows = sorted({y for y, _ in found})
    return [(rows.index(y), *re.fullmatch(r"(.*) \((.*), [\d.]+%\)", title).groups())
            for y, title in found]


def table_rows(page, table):
    """{a full name: the rows that have it}. The row of all others is under None."""
    names = page.execute_script(
        """return [...document.querySelectorAll(arguments[0])].map(row => row.dataset.name)""",
        f"#{table}-table tbody tr")
    rows = defaultdict(list)
    for name, cells in zip(names, page.rows(f"#{table}-table")):
        rows[name].append(cells)
    return dict(rows)


def check_percentile(text, exact):
    """One that is marked as an estimate comes from bins that are 9% wide."""
    if text.startswith("≈"):
        assert nanoseconds(text).expected == pytest.approx(exact, rel=0.06)
    else:
        assert nanoseconds(text) == exact


def check_row(cells, groups, whole_ns):
    count, total = (sum(group[key] for group in groups) for key in ("count", "total_ns"))
    assert number(cells.get("Faults") or cells.get("Reads") or cells["Count"]) == count
    assert nanoseconds(cells["Time"]) == total
    if "Share" in cells:
        assert float(cells["Share"].strip("%")) == pytest.approx(100 * total / whole_ns, abs=0.051)
    if "Mean" in cells:
        assert nanoseconds(cells["Mean"]) == total / count
    if "Max" in cells:
        assert nanoseconds(cells["Max"]) == max(group["max_ns"] for group in groups)
    for percentile in {"p50", "p99"} & cells.keys():
        check_percentile(cells[percentile], groups[0][f"{percentile}_ns"])


def check_table(page, table, groups, key, whole_ns=None):
    shown = table_rows(page, table)
    whole_ns = whole_ns or sum(group["total_ns"] for group in groups)
    by_row = {}
    for group in groups:
        name = visible(group[key] or "unknown")
        by_row.setdefault(name if name in shown else None, []).append(group)
    assert shown.keys() == by_row.keys(), table
    for name, rows in shown.items():
        # Different files can have one path. Both sides list them costliest first.
        members = [[group] for group in by_row[name]] if len(rows) > 1 else [by_row[name]]
        for cells, alike in zip(rows, members, strict=True):
            check_row(cells, alike, whole_ns)


def check_totals(page, report):
    shown, faults = totals(page), report["faults"]
    assert number(shown["Faults"]) == faults["count"]
    assert nanoseconds(shown["Fault time"]) == faults["total_ns"]
    assert nanoseconds(shown["Slowest"]) == faults["max_ns"]
    check_percentile(shown["Median"], faults["p50_ns"])
    check_percentile(shown["99th percentile"], faults["p99_ns"])
    assert nanoseconds(page.texts("#stories summary b")[0]) == faults["max_ns"]


def check_heat_map(page, report):
    """The bars of time by slot add up to the fault time, by the scale beside them."""
    scale = nanoseconds(page.texts("#heat-map .plot .tick")[0]).expected
    outlines = page.one("#heat-map .plot svg").get_attribute("innerHTML")
    heights = sum(map(float, re.findall(r"v-([\d.e-]+)h", outlines)))
    assert heights / 100 * scale == pytest.approx(report["faults"]["total_ns"], rel=0.0051)


def check_flame(page, faultline, of, arguments):
    """The root and the frames on it weigh what `stacks --folded` gives them."""
    folded = read_folded(faultline("stacks", "--folded", "--of", of, *arguments).stdout)
    stacks = {stack: float(weight) for stack, weight in folded.items()}
    frames = flame_frames(page)
    weigh = nanoseconds if of != "cpu" else lambda text: number(text.split()[0])
    assert [weigh(text) for depth, _, text in frames if depth == 0] == [sum(stacks.values())]
    for _, label, text in (frame for frame in frames if frame[0] == 1):
        assert weigh(text) == sum(weight for stack, weight in stacks.items()
                                  if stack.split(";")[0] in (label, label.replace(" ", "_"))), label


def check_flames(page, faultline, arguments):
    for tab in page.texts("#flame-tabs button"):
        page.execute_script(
            """[...document.querySelectorAll("#flame-tabs button")]
                .find(tab => tab.textContent === arguments[0]).click()""", tab)
        if page.all(".flame") and "Not filtered" not in page.text("#flame-details"):
            check_flame(page, faultline, FLAMES[tab], arguments)


def check_page(page, faultline, *arguments, but=()):
    """All that follows a choice shows what the command line gives for `arguments`."""
    report = faultline.json("report", *arguments)
    check_totals(page, report)
    for table, command, key in TABLES:
        if table not in but and page.all(f"#{table}-table"):
            check_table(page, table, faultline.json(*command.split(), *arguments), key)
    if "path" not in but:
        assert number(totals(page)["Execs"]) == report["execs"]["count"]
    check_flames(page, faultline, arguments)
    return report
