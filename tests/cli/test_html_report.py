# SPDX-License-Identifier: GPL-2.0
"""The HTML report in a browser, and the profiles of a dump, on synthesised dumps."""

import json
import re
from collections import Counter

import profiles
import pytest
from conftest import Faultline
from profiles import HOSTILE, read_folded, run
from selenium.webdriver.common.keys import Keys

FAULTS = 6000
UNITS = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}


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


def nanoseconds(text):
    """What a duration shown to three figures can stand for."""
    number, unit = text.split()
    return pytest.approx(float(number) * UNITS[unit], rel=0.0051)


def number(text):
    return int(text.replace(",", ""))


def totals(page):
    return dict(zip(page.texts("#totals dt"), page.texts("#totals .value")))


def column(page, table, index):
    return page.texts(f"#{table} td:nth-child({index})")


def counts(page, table):
    return dict(zip(column(page, table, 1), map(number, column(page, table, 2))))


def flame_total(page):
    return nanoseconds(re.fullmatch(r"all \((.*), 100%\)", page.texts(".flame title")[0])[1])


def chosen_range(page):
    return [round(float(seconds) * 1e9) for seconds in re.findall(r"[\d.]+", page.text("#range"))]


def assert_shows(page, faults):
    """Every part of the page that follows the range has these faults, and no others."""
    durations = sorted(fault["duration_ns"] for fault in faults)
    shown = totals(page)
    assert number(shown["Faults"]) == len(faults)
    assert nanoseconds(shown["Fault time"]) == sum(durations)
    assert nanoseconds(shown["Slowest"]) == durations[-1]
    median = nanoseconds(shown["Median"].lstrip("≈")).expected
    assert median == pytest.approx(durations[(len(durations) - 1) // 2], rel=0.05)
    assert counts(page, "kind-table") == Counter(fault["kind"] for fault in faults)
    assert counts(page, "file-table") == Counter(fault["file"] or "[anon]" for fault in faults)
    assert sum(counts(page, "program-table").values()) == len(faults)
    assert flame_total(page) == sum(durations)
    assert nanoseconds(page.texts("#stories summary b")[0]) == durations[-1]


def test_the_whole_recording(page, recording):
    assert len(recording.faults) == FAULTS
    assert_shows(page, recording.faults)
    assert nanoseconds(totals(page)["Fault time"]) == recording.answers["fault_ns"]
    assert number(totals(page)["Execs"]) == recording.answers["execs"]
    assert len(page.all("#process-tree .exec")) == recording.answers["execs"]
    assert column(page, "wait-table", 1) == ["disk read"]
    findings = recording.faultline.json("report")["findings"]
    assert page.texts("#findings span") == [finding["text"] for finding in findings] != []
    assert page.execute_script("return performance.getEntriesByType('resource')") == []


def test_dragging_filters_everything_and_show_all_undoes_it(page, recording):
    chart = page.one("#heat-map .plots")
    drag = page.actions().move_to_element_with_offset(chart, -400, 0).click_and_hold()
    drag.move_by_offset(300, 20).release().perform()
    start, end = chosen_range(page)
    inside = [fault for fault in recording.faults if start <= fault["start_ns"] < end]
    assert 0.1 * FAULTS < len(inside) < 0.6 * FAULTS
    assert_shows(page, inside)
    assert 0 < len(page.all("#process-tree tbody tr")) < recording.answers["execs"]

    page.one("#reset-range").click()
    assert_shows(page, recording.faults)


def test_a_range_by_keyboard(page, recording):
    page.execute_script("document.querySelector('#kind-legend > :last-child').focus()")
    page.press(Keys.TAB, Keys.PAGE_DOWN)
    page.actions().key_down(Keys.SHIFT).send_keys(Keys.PAGE_DOWN).key_up(Keys.SHIFT).perform()
    start, end = chosen_range(page)
    assert (end - start) / start == pytest.approx(11 / 10)
    assert_shows(page, [fault for fault in recording.faults if start <= fault["start_ns"] < end])
    page.press(Keys.ESCAPE)
    assert page.text("#range") == "Whole recording"


def test_tables_sort(page):
    heading = page.one("#file-table th:nth-child(2) button")
    for descending in (True, False):
        heading.send_keys(Keys.ENTER)
        shown = list(counts(page, "file-table").values())
        assert len(set(shown)) > 5
        assert shown == sorted(shown, reverse=descending)


def test_the_offset_map_of_a_chosen_file(page, recording):
    button = page.all("#file-table td button")[2]
    button.send_keys(Keys.ENTER)
    assert page.text("#offset-map .mono") == button.text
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


def test_a_slow_fault_opens_into_its_story_and_calls(page, recording):
    slowest = max(recording.faults, key=lambda fault: fault["duration_ns"])
    page.one("#stories summary").send_keys(Keys.ENTER)
    page.implicitly_wait(5)
    story = page.one(".story").text
    page.implicitly_wait(0)
    for part in (slowest["address"], slowest["file"], "Blocked: disk read", "faultline explain 1"):
        assert part in story
    assert page.texts(".story .step .mono") == ["filemap_fault", "io_schedule"]


def test_flame_tabs_and_search(page, recording):
    assert page.texts("#flame-tabs button") == ["Faults", "Waits", "CPU", "Calls"]
    page.one("#flame-search").send_keys("^FILE-IO$")
    read = sum(fault["duration_ns"] for fault in recording.faults if fault["kind"] == "file-io")
    assert page.text("#flame-matched") == f"Matched: {read / recording.answers['fault_ns']:.1%}"
    page.all("#flame-tabs button")[1].click()
    assert flame_total(page) == sum(fault["blocked_ns"] for fault in recording.faults)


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
    assert HOSTILE in page.one("#program-table").text
    assert HOSTILE[:15] in page.one("#process-tree").text
    assert (len(page.all("script")), page.all("img")) == (2, [])
    assert "<img" not in recording.page.read_text()


def test_several_dumps_and_none_of_their_faults(browser, recording):
    both = [recording.dump, recording.dump]
    recording.faultline("report", "--html", "both.html", *both)
    browser.open(recording.dump.with_name("both.html"))
    assert_shows(browser, recording.faults * 2)

    recording.faultline("report", "--html", "none.html", "--kind", "swap", "--from", "9")
    browser.open(recording.dump.with_name("none.html"))
    assert totals(browser)["Faults"] == "0"
    assert "--kind swap" in browser.text("#facts")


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
