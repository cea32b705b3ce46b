# SPDX-License-Identifier: GPL-2.0
"""The HTML report in a browser, and the profiles of a dump, on synthesised dumps."""

import json
import re
from collections import Counter

import profiles
import pytest
from conftest import Faultline
from profiles import HOSTILE, read_folded, run
from report_page import (check_heat_map, check_page, chosen_range, nanoseconds, number, open_story,
                         range_options, tooltips, totals)
from selenium.webdriver.common.keys import Keys

FAULTS = 6000


class Recording:
    """A dump in a directory of its own, what the synthesiser says it holds, and its report."""

    def __init__(self, root, binary, directory):
        self.faultline = Faultline(binary, directory)
        self.dump = directory / "faultline.data"
        self.page = directory / "report.html"
        synthesise = [root / "build/synth-dump", "-c", "-p", HOSTILE, self.dump, str(FAULTS), "150"]
        self.answers = json.loads(run(*synthesise))
        self.faults = self.faultline.json("faults", "--list")
        self.faultline("report", "--html", self.page)


@pytest.fixture(scope="module")
def recording(root, binary, tmp_path_factory):
    return Recording(root, binary, tmp_path_factory.mktemp("report"))


@pytest.fixture
def page(browser, recording):
    browser.open(recording.page)
    return browser


def test_the_whole_recording(page, recording):
    assert len(recording.faults) == FAULTS
    report = check_page(page, recording.faultline)
    check_heat_map(page, report)
    assert nanoseconds(totals(page)["Fault time"]) == recording.answers["fault_ns"]
    assert number(totals(page)["Execs"]) == recording.answers["execs"]
    assert len(page.all("#process-tree .exec")) == recording.answers["execs"]
    assert page.texts("#findings .finding") == [each["text"] for each in report["findings"]] != []
    assert page.execute_script("return performance.getEntriesByType('resource')") == []


def test_no_script_hides_a_function_of_another(recording):
    """They share one scope, where a second function of one name silently replaces the first."""
    names = re.findall(r"^function (\w+)", recording.page.read_text(), re.MULTILINE)
    assert len(names) == len(set(names)) > 50


def test_dragging_filters_everything_and_show_all_undoes_it(page, recording):
    page.actions().move_to_element(page.one(".flame g")).perform()
    page.drag("#heat-map .plot", 0.15, 0.45)
    report = check_page(page, recording.faultline, *range_options(page))
    assert 0.1 * FAULTS < report["faults"]["count"] < 0.6 * FAULTS
    assert 0 < len(page.all("#process-tree tbody tr")) < recording.answers["execs"]

    page.one("#reset-range").click()
    assert number(totals(page)["Faults"]) == FAULTS


def test_a_range_by_keyboard(page, recording):
    page.execute_script("document.querySelector('#heat-map .plots').focus()")
    page.press(Keys.PAGE_DOWN)
    page.actions().key_down(Keys.SHIFT).send_keys(Keys.PAGE_DOWN).key_up(Keys.SHIFT).perform()
    start, end = chosen_range(page)
    assert (end - start) / start == pytest.approx(11 / 10)
    inside = [fault for fault in recording.faults if start <= fault["start_ns"] < end]
    assert number(totals(page)["Faults"]) == len(inside)
    page.press(Keys.ESCAPE)
    assert page.text("#range") == "Whole recording"


def test_the_cells_of_the_heat_map_and_the_bars_of_a_histogram(page, recording):
    def check(count, edges, faults):
        """The edges are rounded, so a fault next to one may be on either side."""
        low, high = (nanoseconds(edge).expected for edge in edges.split(" to "))
        durations = [fault["duration_ns"] for fault in faults]
        assert (sum(low * 1.005 <= ns < high * 0.995 for ns in durations) <= count
                <= sum(low * 0.995 <= ns < high * 1.005 for ns in durations))

    page.one("#heat-map .plots").send_keys(Keys.PAGE_DOWN, Keys.ENTER)
    start, end = chosen_range(page)
    faults = [fault for fault in recording.faults if start <= fault["start_ns"] < end]
    cells = [re.fullmatch(r"(\d+) faults? of (.*)", lines[1])
             for lines in tooltips(page, "#heat-map .plots", "ArrowUp", 60)]
    cells = {cell[2]: int(cell[1]) for cell in cells if cell}
    assert sum(cells.values()) == len(faults) > 0
    for edges, count in cells.items():
        check(count, edges, faults)

    page.press(Keys.ESCAPE)
    anon = [fault for fault in recording.faults if fault["kind"] == "anon"]
    bars = page.execute_script(
        """const chart = document.querySelector("#kind-table [data-name=anon] .histogram");
        const box = chart.getBoundingClientRect(), bars = {};
        for (let clientX = Math.ceil(box.left); clientX < box.right; clientX++) {
            chart.dispatchEvent(new PointerEvent("pointermove", {clientX}));
            const [edges, count] = [...tooltip.children].map(line => line.textContent);
            bars[edges] = parseInt(count.replace(",", ""));
        }
        return bars""")
    assert sum(bars.values()) == len(anon)
    for edges, count in bars.items():
        check(count, edges, anon)


def test_the_line_under_a_graph_forgets_the_last_range(page):
    page.execute_script("document.querySelector('.flame').focus()")
    page.press(Keys.DOWN)
    assert "%" in page.text("#flame-details")
    page.one("#heat-map .plots").send_keys(Keys.ENTER)
    assert "%" not in page.text("#flame-details")


def test_a_narrow_window(browser, recording):
    with browser.window_of(400):
        browser.open(recording.page)
        browser.one("#heat-map .plots").send_keys(Keys.END, Keys.ENTER)
        _, last = chosen_range(browser)
        browser.drag("#heat-map .plot", 0.5, 0.9)
        assert chosen_range(browser) == pytest.approx([0.5 * last, 0.9 * last], abs=0.015 * last)
        browser.press(Keys.ESCAPE)
        assert "woken by" in open_story(browser)
        assert browser.execute_script(
            """return [document.documentElement, ...document.querySelectorAll(".step > span")]
                .filter(element => element.scrollWidth > element.clientWidth).length""") == 0


def test_tables_sort(page):
    heading = page.one("#file-table th:nth-child(2) button")
    for descending in (True, False):
        heading.send_keys(Keys.ENTER)
        shown = [number(row["Faults"]) for row in page.rows("#file-table")]
        assert len(set(shown)) > 5
        assert shown == sorted(shown, reverse=descending)


def test_the_offset_map_of_a_chosen_file(page, recording):
    button = page.all("#file-table td button")[2]
    name = button.text
    button.send_keys(Keys.ENTER)
    assert page.text("#offset-map .mono") == name == page.switch_to.active_element.text
    page.one("#offset-map .plots").send_keys(Keys.HOME, Keys.ENTER)
    start, end = chosen_range(page)
    rows, outlines = page.execute_script(
        """const svg = document.querySelector("#offset-map svg");
        return [svg.viewBox.baseVal.height, svg.innerHTML]"""
    )
    cells = {(int(x), rows - int(y)) for x, y in re.findall(r"M(\d+) (\d+)", outlines)}
    path = page.text("#offset-map .mono")
    faults = [(f["start_ns"], f["offset"]) for f in recording.faults if f["file"] == path]
    row_bytes = 1 << max(12, max(offset for _, offset in faults).bit_length() - 6)
    assert cells == {((ns - start) // (end - start), offset // row_bytes) for ns, offset in faults}


def test_the_keyboard_reads_an_offset(page, recording):
    path = page.text("#offset-map .mono")
    page.one("#offset-map .plots").send_keys(Keys.HOME)
    while page.texts("#tooltip div")[1].startswith("0 faults"):
        page.press(Keys.RIGHT)
    page.press(Keys.UP)
    when, offsets, counts = page.texts("#tooltip div")[:3]
    start, end = (round(float(seconds) * 1e9) for seconds in re.findall(r"[\d.]+", when))
    low, high = (float(size) * {"B": 1, "KiB": 2**10, "MiB": 2**20}[unit]
                 for size, unit in re.findall(r"([\d.]+) (\w*B)", offsets))
    there = sorted(fault["offset"] for fault in recording.faults
                   if fault["file"] == path and start <= fault["start_ns"] < end)
    assert low * 0.995 <= there[0] < high * 1.005
    assert int(counts.split()[0]) <= len(there)


def test_a_slow_fault_opens_into_its_story_and_calls(page, recording):
    slowest = max(recording.faults, key=lambda fault: fault["duration_ns"])
    story = open_story(page)
    for part in (slowest["address"], slowest["file"], "blocked: disk read", "faultline explain 1"):
        assert part in story
    assert page.texts(".story .step .mono") == ["filemap_fault", "io_schedule"]


def test_flame_tabs_and_search(page, recording):
    assert page.texts("#flame-tabs button") == ["Faults", "Waits", "CPU", "Calls"]
    page.one("#flame-search").send_keys("^FILE-IO$")
    read = sum(fault["duration_ns"] for fault in recording.faults if fault["kind"] == "file-io")
    assert page.text("#flame-matched") == f"Matched: {read / recording.answers['fault_ns']:.1%}"
    page.one("#flame-search").clear()
    page.one("#flame-search").send_keys("[anon]")
    anon = sum(fault["duration_ns"] for fault in recording.faults if not fault["file"])
    assert page.text("#flame-matched") == f"Matched: {anon / recording.answers['fault_ns']:.1%}"


def test_themes(page):
    def brightness():
        color = page.one("body").value_of_css_property("background-color")
        return int(re.search(r"\d+", color)[0])

    assert brightness() > 200
    page.one("#theme").click()
    assert brightness() < 50
    dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    page.refresh()
    preferred = brightness()
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    assert preferred < 50


def test_a_hostile_name_is_text(page, recording):
    page.execute_script("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert HOSTILE in page.one("#exe-table").text
    assert HOSTILE[:15] in page.one("#process-tree").text
    assert (len(page.all("script")), page.all("img")) == (2, [])
    assert "<img" not in recording.page.read_text()


def test_two_dumps_of_one_host(browser, recording):
    recording.dump.with_name("copy.data").write_bytes(recording.dump.read_bytes())
    both = ["faultline.data", "copy.data"]
    recording.faultline("report", "--html", "both.html", *both)
    browser.open(recording.dump.with_name("both.html"))
    assert check_page(browser, recording.faultline, *both)["faults"]["count"] == 2 * FAULTS
    assert {row["Recording"] for row in browser.rows("#process-tree")} == set(both)
    slowest = [row["input"] for row in recording.faultline.json("faults", "--slowest", 20, *both)]
    assert browser.texts("#stories summary > :nth-child(8)") == slowest
    assert set(slowest) == set(both)


def test_a_report_of_part_of_the_time_says_so(browser, recording):
    recording.faultline("report", "--html", "start.html", "--until", "2ms")
    browser.open(recording.dump.with_name("start.html"))
    assert browser.text("#range") == "Until 0.002 s"


def test_a_filter_that_leaves_no_faults(browser, recording):
    recording.faultline("report", "--html", "none.html", "--kind", "swap", "--from", "9")
    browser.open(recording.dump.with_name("none.html"))
    assert totals(browser)["Faults"] == "0"
    assert "--kind swap" in browser.text("#facts")


def test_a_cut_dump_says_so_and_draws_no_life_past_what_it_knows(browser, root, recording):
    dump = recording.dump.with_name("cut.data")
    dump.write_bytes((root / "tests/fixtures/0.1.0/raw.data").read_bytes()[:16000])
    recording.faultline("report", "--html", "cut.html", dump)
    browser.open(dump.with_suffix(".html"))
    assert "cut short" in browser.text("#warnings")
    unended = [row for row in recording.faultline.json("execs", "--tree", dump)
               if row["end_ns"] is None]
    assert len(browser.all("#process-tree .unknown-end")) == len(unended) > 0
    track, *lives = (each.rect for each in browser.all("#process-tree .track, .life"))
    assert min(life["x"] + life["width"] for life in lives) < track["x"] + 0.9 * track["width"]


def test_a_real_recording(browser, root, recording):
    """Unlike a synthesised one, it has waits for a CPU, failed execs, and threads."""
    dump = root / "tests/fixtures/0.1.0/packed.data"
    recording.faultline("report", "--html", "real.html", dump)
    browser.open(recording.dump.with_name("real.html"))
    assert any(row["runnable_ns"] for row in recording.faultline.json("waits", dump))
    check_page(browser, recording.faultline, dump)

    tree = recording.faultline.json("execs", "--tree", dump)
    names = {row["pid"]: f"{row['comm']} {row['pid']}" for row in tree}
    for shown, row in zip(browser.rows("#process-tree"), tree, strict=True):
        assert shown["Process"] == names[row["pid"]]
        assert shown["Parent"] == names.get(row["ppid"], f"pid {row['ppid']}")
        assert number(shown["Faults"]) == row["faults"]
        assert nanoseconds(shown["Fault time"]) == row["fault_ns"]
        assert nanoseconds(shown["Exec"] or "0 ns") == row["exec_ns"]


def test_an_open_fault_says_which_steps_had_not_finished(browser, root, recording):
    dump = root / "tests/fixtures/v1.data"
    recording.faultline("report", "--html", "open.html", dump)
    browser.open(recording.dump.with_name("open.html"))
    browser.execute_script(
        """for (const story of document.querySelectorAll("#stories > details"))
            if (!story.textContent.includes(">")) story.remove()""")
    assert "It had not ended" in open_story(browser)
    assert {text[0] for text in browser.texts(".step .number")} == {">"}


def test_a_deep_tree_gives_levels_past_its_last_indent(browser, recording):
    depths = iter(range(FAULTS))
    chain = re.sub(r'("ppid":\w+,"depth"):\d+', lambda found: f"{found[1]}:{next(depths)}",
                   recording.page.read_text())
    recording.page.with_name("chain.html").write_text(chain)
    browser.open(recording.page.with_name("chain.html"))
    pids = [int(pid) for pid in browser.texts("#process-tree .pid")]
    parents = [row["Parent"].split()[-1] for row in browser.rows("#process-tree")]
    assert list(map(int, parents[1:])) == pids[:-1]
    assert browser.texts("#process-tree .level") == list(map(str, range(13, len(pids)))) != []


def test_from_a_slow_exec_to_its_process(page, recording):
    (slowest,) = recording.faultline.json("execs", "--slowest", "1")
    page.click_text("#story-tabs button", "Execs")
    assert slowest["path"] in open_story(page)
    page.click_text(".story button", "Show its process")
    assert page.switch_to.active_element.text.split()[1] == str(slowest["pid"])


def test_searching_the_processes(page, recording):
    page.one("#process-search").send_keys("PROGRAM2")
    expected = [row["pid"] for row in recording.faultline.json("execs", "--tree")
                if "program2" in (row["path"] or "")]
    assert list(map(int, page.texts("#process-tree tr:not(.ancestor) .pid"))) == expected != []


def test_a_dump_is_never_overwritten(recording):
    before = recording.dump.read_bytes()
    result = recording.faultline("report", "--html", recording.dump, status=2)
    assert "is a recording" in result.stderr
    assert recording.dump.read_bytes() == before


@pytest.mark.parametrize("of", ["faults", "waits"])
def test_profiles_of_a_dump_agree(recording, of):
    blocked = sum(fault["blocked_ns"] for fault in recording.faults)
    total = recording.answers["fault_ns"] if of == "faults" else blocked
    views = profiles.totals_of_views(recording.faultline, "--of", of)
    assert views == dict.fromkeys(views, total)
    assert profiles.gprof_total(recording.faultline("gprof", "--of", of).stdout) * 10**9 == total


def test_what_the_stacks_of_a_dump_hold(recording):
    def folded(*args):
        return read_folded(recording.faultline("stacks", "--folded", *args).stdout)

    expected = Counter()
    for fault in recording.faults:
        if fault["comm"] == "program2":
            stack = f"program2;{fault['kind']};{fault['file'] or '[anon]'}"
            expected[stack] += fault["duration_ns"]
    assert folded("--of", "faults", "--comm", "program2") == expected
    assert list(folded("--of", "waits", "--by", "host")) == [
        "synthesised;disk read;asm_exc_page_fault;handle_mm_fault;filemap_fault;io_schedule;"
        "__schedule"
    ]
    assert [row["function"] for row in recording.faultline.json("hot", "--of", "waits")] == [
        "kernel`filemap_fault"
    ]
    assert folded() == folded("--of", "calls") != folded("--of", "cpu")
