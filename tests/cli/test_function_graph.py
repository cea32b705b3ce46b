# SPDX-License-Identifier: GPL-2.0
"""ftrace's function_graph text, in the forms that kernel/trace/trace_functions_graph.c prints."""

import pytest

CALLS = [(None, "  handle_mm_fault() {"), ("1.500", "    do_anonymous_page();"), ("2.000", "  }")]
EXPECTED = [("handle_mm_fault", 2000, 0), ("do_anonymous_page", 1500, 1)]


def lines(calls, prefix=" 0)"):
    return "".join(f"{prefix}   {f'{time} us' if time else '':<12}|{text}\n"
                   for time, text in calls)


def rows(faultline, text, *keys):
    keys = keys or ("name", "duration_ns", "depth")
    return [tuple(row[key] for key in keys) for row in faultline.json("timeline", "-", stdin=text)]


@pytest.mark.parametrize(
    "prefix, tid",
    [
        ("", None),
        (" 3)", None),
        ("  812.000100 |   3)", None),
        ("      100 us |   3)  my-job-42  |  d..1. | +", 42),
        ("  my-job-42  [003] d..1.  812.000100: funcgraph_entry:", 42),
    ],
)
def test_columns(faultline, prefix, tid):
    assert rows(faultline, lines(CALLS, prefix)) == EXPECTED
    assert rows(faultline, lines(CALLS, prefix), "tid", "comm")[0] == (tid, tid and "my-job")


def test_decorations_are_no_part_of_a_name(faultline):
    text = lines([
        (None, "  handle_mm_fault(vma=0xffff8881, flags=4693) {"),
        (None, "    /* a|b() { */"),
        ("1.500", "    do_anonymous_page [mod](); /* = 0x0 */"),
        ("2.000", "  } /* handle_mm_fault = 0x0 */"),
    ]) + " 0)   ==========> |\n"
    assert rows(faultline, text) == EXPECTED
    assert rows(faultline, text, "detail") == [("kernel",), ("mod",)]
    faultline("check", "-", stdin=text)


def test_a_call_follows_its_task_to_another_cpu(faultline):
    def switch(cpu, old, new):
        return f" {'-' * 42}\n {cpu})  {old}  =>  {new}\n {'-' * 42}\n\n"

    text = (
        lines(CALLS[:1], " 0)") + switch(0, "job-42", "sh-7") + lines([("9.000", "  read();")])
        + switch(1, "<idle>-0", "job-42") + lines(CALLS[1:], " 1)")
    )
    assert sorted(rows(faultline, text, "tid", "name", "depth")) == [
        (7, "read", 0), (42, "do_anonymous_page", 1), (42, "handle_mm_fault", 0)]


def test_text_that_starts_and_ends_inside_calls(faultline):
    text = lines([*CALLS[1:2], ("2.000", "  } /* handle_mm_fault */"), *CALLS[:2]])
    assert rows(faultline, text, "name", "duration_ns", "depth", "open") == [
        ("handle_mm_fault", 2000, 0, False), ("do_anonymous_page", 1500, 1, False),
        ("handle_mm_fault", 1500, 0, True), ("do_anonymous_page", 1500, 1, False)]


def test_rounded_times_never_change_a_duration(faultline):
    times = ["5.000010", "5.000011", "5.000012", "5.000100"]
    calls = [*CALLS, ("0.250", "  schedule();")]
    text = "".join(lines([call], f"{time} | 0)") for time, call in zip(times, calls))
    assert rows(faultline, text, "start_ns", "duration_ns") == [
        (0, 2000), (500, 1500), (90000, 250)]


def test_loss_and_missing_times_are_owned_up_to(faultline):
    errors = faultline("timeline", "-", stdin="CPU:0 [LOST 25 EVENTS]\n" + lines(CALLS)).stderr
    assert "25 events were lost" in errors and "laid end to end" in errors
