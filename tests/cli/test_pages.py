# SPDX-License-Identifier: GPL-2.0
"""`pages` and `prefetch` on a real dump that has faults but no reads. See also test_cold_start."""

from collections import defaultdict

import pytest

PAGE = 4096


@pytest.fixture
def dump(root):
    return root / "tests/fixtures/0.1.0/packed.data"


@pytest.fixture
def faulted(faultline, dump):
    """The pages of each file that the list of faults has."""
    pages = defaultdict(set)
    for fault in faultline.json("faults", "--list", "--file", "/tmp/bin/*", dump):
        pages[fault["file"]].add(fault["offset"] // PAGE)
    return pages


def test_touched_pages_are_those_that_faulted_and_reads_are_unknown(faultline, dump, faulted):
    rows = faultline.json("pages", "--file", "/tmp/bin/*", dump)
    assert {row["file"]: row["touched_bytes"] for row in rows} == {
        file: len(pages) * PAGE for file, pages in faulted.items()} != {}
    assert {(row["read_bytes"], row["unused_bytes"]) for row in rows} == {(None, None)}
    result = faultline("pages", dump)
    assert "without --reads" in result.stderr and "Fault-around" in result.stdout


def test_ranges_come_in_order_of_first_use_and_hold_every_fault(faultline, dump, faulted):
    ranges = faultline.json("pages", "--list", dump)
    assert [row["first_ns"] for row in ranges] == sorted(row["first_ns"] for row in ranges)
    listed = defaultdict(list)
    for row in ranges:
        listed[row["file"]] += range(row["offset"] // PAGE, (row["offset"] + row["length"]) // PAGE)
    for file, pages in faulted.items():
        assert pages <= set(listed[file]) and len(set(listed[file])) == len(listed[file])


def test_dumps_agree_as_far_as_they_share_files(faultline, dump):
    same = faultline.json("pages", "--file", "busybox", dump, dump)
    assert [(row["dumps"], row["common_percent"]) for row in same] == [(2, 100)]
    other = faultline.json("pages", "--file", "swap_faults", dump, dump.with_name("calls.data"))
    assert [(row["dumps"], row["common_bytes"]) for row in other] == [(1, 0)]


def test_prefetch_skips_what_is_gone_and_says_so(faultline, dump, faulted):
    result = faultline("prefetch", "--file", "/tmp/bin/*", dump)
    assert result.stdout.startswith("Prefetched 0 B of 0 files")
    assert f"skipped {len(faulted)}" in result.stdout
    assert "skipped /tmp/bin/busybox: it is gone" in result.stderr
    rows = faultline.json("prefetch", "--file", "/tmp/bin/*", dump)
    assert {row["file"]: row["outcome"] for row in rows} == dict.fromkeys(faulted, "gone")
