# SPDX-License-Identifier: GPL-2.0
"""record --calls."""

import pytest
from outcome import HOOKS, only, where

pytestmark = pytest.mark.scenario("calls", deep_hooks=HOOKS)


def calls_in_each_fault(run, job):
    dump, answer = run.dump(job), run.answer(job, "pages")
    spans = where(dump.json("timeline"), tid=answer["tid"])
    for fault in dump.check_region(answer):
        start, end = fault["start_ns"], fault["start_ns"] + fault["duration_ns"]
        yield [s for s in spans if start <= s["start_ns"] <= end - s["duration_ns"]]


def test_each_fault_has_its_calls_nested(run):
    for spans in calls_in_each_fault(run, "default"):
        assert max(span["depth"] for span in spans) - min(span["depth"] for span in spans) >= 2
        assert not any(span["inferred"] for span in spans)


def test_func_adds_functions_and_their_counts_are_exact(run):
    for spans in calls_in_each_fault(run, "more"):
        only(span for span in spans if span["name"].startswith("vma_alloc_folio"))


def test_calls_inside_execs_are_taken(run):
    names = {span["name"].split(".")[0] for span in run.dump("more").json("timeline")}
    assert {"setup_new_exec", "begin_new_exec"} <= names


def test_calls_elsewhere_are_not(run):
    assert where(run.dump("more").json("timeline"), name="ksys_write") == []


def test_a_function_with_no_recorded_call_is_mentioned(run):
    warnings = [line for line in run.errors("more").splitlines() if "no call was recorded" in line]
    assert any("--func ksys_write:" in line for line in warnings)
    assert not any("vma_alloc_foli" in line for line in warnings)


def test_a_glob_that_matches_nothing(run):
    run.check_refusal("no-match", "no_such_function*")
