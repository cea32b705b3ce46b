# SPDX-License-Identifier: GPL-2.0
"""The flame graph, as XML and in a browser."""

from xml.etree import ElementTree

import pytest
from profiles import FOLDED, HOSTILE, SVG, read_tooltips, run
from selenium.webdriver.common.keys import Keys

FLAMEGRAPH_PL = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


@pytest.fixture
def draw(faultline, tmp_path):
    def draw(folded, *options):
        (tmp_path / "in.folded").write_bytes(folded.encode(errors="surrogateescape"))
        faultline("flame", "-o", "out.svg", *options, "in.folded")
        return tmp_path / "out.svg"

    return draw


def frames(path):
    """{tooltip: the attributes of its rectangle}."""
    groups = ElementTree.parse(path).findall(f"{SVG}g/{SVG}g")
    return {group[0].text: group[1].attrib for group in groups}


def share_of_window(browser, share):
    """The graph spans the window but for its margins."""
    width = browser.execute_script("return document.documentElement.clientWidth") - 20
    return pytest.approx(share * width, abs=3)


def search(browser, pattern):
    browser.one("#search").click()
    prompt = browser.switch_to.alert
    prompt.send_keys(pattern)
    prompt.accept()
    return browser.text("#matched")


def test_frames_are_those_of_flamegraph_pl(faultline, draw):
    ours = read_tooltips(draw(FOLDED).read_text())
    folded = faultline("stacks", "--folded", "in.folded", text=False).stdout
    assert sorted(ours) == sorted(read_tooltips(run("perl", FLAMEGRAPH_PL, input=folded)))
    assert len(ours) == 10


def test_the_same_data_gives_the_same_file(draw):
    first = draw(FOLDED).read_text()
    assert draw("\n".join(reversed(FOLDED.splitlines()))).read_text() == first


def test_colours_tell_kernel_from_other_code(draw):
    colours = {k.split()[0]: v["fill"] for k, v in frames(draw("f 1\ng;f_[k] 2\n")).items()}
    alone = frames(draw("f 1\n"))["f (1 samples, 100.00%)"]["fill"]
    assert colours["f"] != alone
    assert "kernel" in draw("f_[k] 1\n").read_text().split('id="legend"')[1].split("</g>")[0]


def test_reverse_merges_from_the_leaves(draw):
    drawn = frames(draw(FOLDED, "--reverse"))
    root, leaf = drawn["all (100 samples, 100%)"], drawn["libc`memcpy (55 samples, 55.00%)"]
    assert int(root["y"]) - int(leaf["y"]) == int(root["height"]) + 1
    assert float(leaf["width"]) == pytest.approx(0.55 * 1180)


def test_diff_shows_growth_shrinkage_and_what_has_gone(faultline, draw, tmp_path):
    (tmp_path / "old").write_text("m;same 10\nm;up 10\nm;down 20\nm;gone 10\n")
    drawn = frames(draw("m;same 10\nm;up 30\nm;down 5\nm;born 5\n", "--diff", "old"))

    def warmth(tooltip):
        red, _, blue = bytes.fromhex(drawn[tooltip]["fill"][1:])
        return red - blue

    assert warmth("born (5 samples, 10.00%; new)") > warmth(
        "up (30 samples, 60.00%; was 10, +200.0%)"
    ) > warmth("same (10 samples, 20.00%; was 10, +0.0%)") == 0 > warmth(
        "down (5 samples, 10.00%; was 20, -75.0%)"
    ) > warmth("gone (0 samples, 0.00%; was 10, -100.0%)")
    assert "two files" in faultline("flame", "--diff", "old", status=2).stderr


def test_a_failure_leaves_the_old_file(faultline, draw):
    path = draw(FOLDED)
    before = path.read_text()
    faultline("flame", "-o", path, "--of", "calls", "in.folded", status=1)
    assert path.read_text() == before


def test_names_stay_text(draw, browser):
    names = [HOSTILE, "]]><script>alert(2)</script>", "a&b\"'", "é" * 60]
    path = draw("".join(f"{name} 1\n" for name in [*names, "\x01\udcff"]), "--title", HOSTILE)
    run("xmllint", "--noout", path)
    browser.open(path)
    assert browser.text("#title") == HOSTILE
    assert len(browser.all("script, img")) == 1
    for name in [*names, r"\x01\xff"]:
        browser.frame(name)[0].click()
        assert name in browser.texts(".flame text")
        browser.one("#unzoom").click()


def test_zoom_and_reset(draw, browser):
    browser.open(draw(FOLDED + "app`main;app`odd;tiny 0.001\n"))
    before = {tooltip: width for tooltip, (_, width) in browser.frames().items()}
    assert not browser.one("#unzoom").is_displayed()

    browser.frames()["app`walk (50 samples, 50.00%)"][0].click()
    zoomed = browser.frames()
    assert zoomed["app`walk (50 samples, 50.00%)"][1] == share_of_window(browser, 1)
    assert zoomed["libc`memcpy (30 samples, 30.00%)"][1] == share_of_window(browser, 0.6)
    assert not any("even" in tooltip for tooltip in zoomed)

    browser.one("#unzoom").click()
    assert {k: width for k, (_, width) in browser.frames().items()} == pytest.approx(before, abs=2)
    assert not browser.one("#unzoom").is_displayed()


def test_zoom_reveals_frames_too_narrow_to_draw(draw, browser):
    browser.open(draw("a 100000\nb 2000\nb;tiny 1\n"))
    assert len(browser.frames()) == 3
    browser.frame("b")[0].click()
    assert "tiny (1 samples, 0.00%)" in browser.frames()


def test_search(draw, browser):
    browser.open(draw(FOLDED))
    assert search(browser, "walk") == "Matched: 60.0%"
    assert len(browser.all(".match")) == 2
    browser.one("#search").click()
    assert (browser.text("#matched"), browser.all(".match")) == ("", [])

    assert search(browser, "parse|memcpy") == "Matched: 55.0%"
    browser.one("#ignorecase").click()
    assert browser.text("#matched") == "Matched: 60.0%"
    browser.one("#search").click()
    assert search(browser, "walk[") == "Matched: 0.0%"


def test_a_label_is_found_as_it_is_shown(draw, browser):
    browser.open(draw("main;[anon] 10\nmain;operator() 20\nmain;operator 30\nmain;a.c 40\n"))
    for pattern, share in [("[anon]", 10), ("[heap]", 0), ("operator()", 20), ("^op|^a", 90)]:
        assert search(browser, pattern) == f"Matched: {share}.0%"
        browser.one("#search").click()


def test_search_says_when_merged_frames_may_hide_matches(draw, browser):
    too_deep = "f;" * 2100
    browser.open(draw(f"memcpy 1\n{too_deep}memcpy 3\n"))
    assert search(browser, "memcpy").startswith("Matched: at least 25.0%")


@pytest.mark.parametrize("width", [400, 800, 1900])
def test_it_fits_its_window(draw, browser, width):
    with browser.window_of(width):
        browser.open(draw(FOLDED))
        assert width - 45 < browser.frame("all")[1] < width
        assert browser.one("#search").rect["x"] < width
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_keyboard(draw, browser):
    browser.open(draw(FOLDED))
    browser.execute_script("document.getElementById('frames').focus()")
    browser.press(Keys.UP, Keys.UP, Keys.LEFT, Keys.ENTER)
    assert browser.text("#details") == "app`even (30 samples, 30.00%)"
    assert browser.frames()["app`even (30 samples, 30.00%)"][1] == share_of_window(browser, 1)
    browser.press(Keys.ESCAPE)
    assert browser.frames()["app`even (30 samples, 30.00%)"][1] == share_of_window(browser, 0.3)
