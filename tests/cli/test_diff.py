# SPDX-License-Identifier: GPL-2.0
"""The regression gate, on real recordings from a guest."""

import csv
import io
import itertools
import json
import shutil
import statistics
import subprocess

import pytest

GATE = ("--fail-above", 10)


def in_guest(root, name, guest_options, script, *arguments):
    results = root / "build/gate" / name
    shutil.rmtree(results, ignore_errors=True)
    results.mkdir(parents=True)
    subprocess.run([root / "scripts/vm", *guest_options, f"tests/cli/{script}", results,
                    *arguments], cwd=root, check=True)
    return results


def record_runs(root, name, count, *guest_options):
    return in_guest(root, name, ["--disk", "64M", *guest_options], "gate-runs", str(count))


@pytest.fixture(scope="module")
def runs(root):
    """The guest's clock counts instructions, so a busy host does not stretch its times."""
    return record_runs(root, "icount", 5, "--icount")


def regressions(faultline, old, new):
    rows = faultline.json("diff", old, new, *GATE, status=3)
    return {(row["by"], row["name"], row["change"]) for row in rows if row["regression"]}


def test_ten_pairs_of_identical_runs_pass_with_no_allowance(faultline, runs):
    pairs = list(itertools.combinations(sorted(runs.glob("same-*")), 2))
    assert len(pairs) == 10
    for pair in pairs:
        assert "No regression" in faultline("diff", *pair, *GATE, "--jitter", 0).stdout


def test_a_cold_cache_fails_for_its_reads(faultline, runs):
    pair = runs / "same-1.data", runs / "cold.data"
    found = regressions(faultline, *pair)
    assert ("kind", "file-io", "more") in found
    assert ("total", "faults", "more") not in found
    verdict = faultline("diff", *pair, *GATE, status=3).stdout.split("Regression")[1]
    assert "more file-io faults" in verdict and "on /mnt/" in verdict


def test_twice_the_faults_fail_for_their_number(faultline, runs):
    pair = runs / "same-1.data", runs / "twice.data"
    found = regressions(faultline, *pair)
    assert {("total", "faults", "more"), ("kind", "anon", "more")} <= found
    assert "file-io" not in {name for _, name, _ in found}
    assert "in /mnt/dd" in faultline("diff", *pair, *GATE, status=3).stdout


@pytest.mark.deep
@pytest.mark.parametrize("kernel", ["6.1", "6.12"])
def test_the_gate_in_real_time(faultline, root, kernel):
    runs = record_runs(root, kernel, 20, "--kernel", kernel)
    for first in range(1, 20, 2):
        faultline("diff", runs / f"same-{first}.data", runs / f"same-{first + 1}.data", *GATE)
    assert ("kind", "file-io", "more") in regressions(faultline, runs / "same-1.data",
                                                      runs / "cold.data")
    assert ("total", "faults", "more") in regressions(faultline, runs / "same-1.data",
                                                      runs / "twice.data")


def test_several_runs_are_judged_by_their_spread(faultline, runs):
    same = sorted(runs.glob("same-*"))
    faultline("diff", *same[:3], "--vs", *same[3:], *GATE)
    faults = faultline.json("diff", *same, "--vs", runs / "twice.data", *GATE, status=3)[0]
    totals = [faultline.json("report", path)["faults"]["total_ns"] for path in same]
    assert (faults["old_runs"], faults["new_runs"], faults["change"]) == (5, 1, "more")
    assert faults["old_total_ns"] == sum(totals) // 5
    assert faults["old_deviation_ns"] == pytest.approx(statistics.stdev(totals), abs=1)


@pytest.mark.deep
def test_with_five_runs_a_side_a_fifth_slower_fails(faultline, root):
    runs = in_guest(root, "spread", ["--icount"], "spread-runs")
    old, same, slower = (sorted(runs.glob(f"{name}-*")) for name in ("old", "same", "slower"))
    faultline("diff", *old, "--vs", *same, *GATE)
    rows = faultline.json("diff", *old, "--vs", *slower, *GATE, status=3)
    assert {(row["by"], row["name"]) for row in rows if row["regression"]} <= {
        ("job", "cpu"), ("job", "wall")}
    cpu, = (row for row in rows if row["name"] == "cpu")
    assert cpu["regression"] and 15 < cpu["total_percent"] < 21
    # One run a side cannot tell this from a machine that was slower.
    faultline("diff", old[0], slower[0], *GATE)


def test_the_jobs_time_is_that_of_costs(faultline, runs):
    old, new = runs / "same-1.data", runs / "twice.data"
    wall, cpu = faultline.json("diff", "--by", "job", old, new)
    assert wall["new_total_ns"] == faultline.json("report", new)["duration_ns"]
    assert cpu["new_total_ns"] == sum(row["cpu_ns"] for row in faultline.json("costs", new))
    assert faultline.json("diff", "--by", "job", "--kind", "anon", old, new) == []


def test_only_a_regression_past_the_threshold_fails(faultline, runs):
    old, new = runs / "same-1.data", runs / "twice.data"
    assert "Regression" not in faultline("diff", old, new).stdout
    faultline("diff", new, old, *GATE)
    faultline("diff", old, new, "--fail-above", 150)
    faultline("diff", old, new, *GATE, "--comm", "sort")


def test_rows_agree_with_faults_and_come_biggest_first(faultline, runs):
    paths = {"old": runs / "same-1.data", "new": runs / "cold.data"}
    rows = faultline.json("diff", *paths.values())
    assert {row["by"] for row in rows} >= {"total", "kind", "file", "program", "phase", "wait",
                                           "job", "op", "why", "caller"}
    kinds = [row for row in rows if row["by"] == "kind"]
    for side, path in paths.items():
        assert {row["name"]: (row[f"{side}_count"], row[f"{side}_total_ns"], row[f"{side}_p99_ns"])
                for row in kinds if row[f"{side}_count"]} == {
            row["kind"]: (row["count"], row["total_ns"], row["p99_ns"])
            for row in faultline.json("faults", "--by", "kind", path)}
    changes = [abs(row["new_total_ns"] - row["old_total_ns"]) for row in kinds]
    assert changes == sorted(changes, reverse=True)
    # The job's buffer grew by 5 MiB.
    dd = [row for row in faultline.json("diff", paths["old"], runs / "twice.data", "--kind", "anon")
          if row["name"] == "/mnt/dd" and row["by"] == "program"][0]
    assert dd["new_count"] - dd["old_count"] == pytest.approx(5 * 256, abs=8)


def test_the_verdict_stays_out_of_data(faultline, runs):
    arguments = "diff", runs / "same-1.data", runs / "twice.data", *GATE, "--format"
    as_csv = faultline(*arguments, "csv", status=3)
    as_json = faultline(*arguments, "json", status=3)
    assert "more faults" in as_csv.stderr and "more faults" in as_json.stderr
    assert [row["name"] for row in csv.DictReader(io.StringIO(as_csv.stdout))] == [
        row["name"] for row in json.loads(as_json.stdout)]


def test_there_is_no_verdict_without_whole_evidence(faultline, runs, tmp_path):
    old = runs / "same-1.data"
    whole = (runs / "twice.data").read_bytes()
    (tmp_path / "cut.data").write_bytes(whole[:len(whole) // 2])
    (tmp_path / "stacks").write_text("main;work 1\n")
    assert "cut.data" in faultline("diff", old, "cut.data", *GATE, status=1).stderr
    assert "no verdict" in faultline("diff", old, old, *GATE, "--comm", "absent", status=1).stderr
    assert "has no faults" in faultline("diff", old, "stacks", status=1).stderr
