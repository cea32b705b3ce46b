# SPDX-License-Identifier: GPL-2.0
"""`timeline` on short branch traces, each written to show one rule of docs/timeline.md."""

import csv
import io

import pytest


def place(name):
    """From "f+4", "-" for nowhere, or "k:f+4" for the kernel."""
    if name == "-":
        return "0 [unknown] ([unknown])"
    symbol, _, offset = name.removeprefix("k:").partition("+")
    base = 0xFFFFFFFF81000000 if name.startswith("k:") else 0x400000
    return f"{base + int(offset or 0):x} {symbol}+{int(offset or 0):#x} (/bin/job)"


def trace(steps):
    """Steps are "[TID] KIND FROM TO", with commas between, and 10 ns apart."""
    lines = []
    for i, step in enumerate(steps.split(",")):
        *kind, source, target = step.split()
        tid = kind.pop(0) if kind[0].isdigit() else 7
        kind = " ".join(kind).replace("tr end ", "tr end  ")
        header = f"7/{tid} 5.{10 * i:09}: 1 branches:"
        lines.append(f"{header} {kind} {place(source)} => {place(target)}")
    return "\n".join(lines) + "\n"


def shape(faultline, steps, *options):
    """Each call as dots for its depth and then its name, with "|" before a second thread."""
    words, tid = [], None
    for row in faultline.json("timeline", *options, "-", stdin=trace(steps)):
        words += ["|"] * (tid not in (None, row["tid"]))
        words.append("." * row["depth"] + row["name"] + "?" * row["inferred"])
        tid = row["tid"]
    return " ".join(words)


RETPOLINE = (
    "tr strt - k:f, call k:f k:__fentry__, return k:__fentry__ k:f+5,"
    "call k:f+9 k:__x86_indirect_thunk_rax, call k:__x86_indirect_thunk_rax "
    "k:__x86_indirect_thunk_rax+7, return k:__x86_indirect_thunk_rax+9 k:g,"
    "jmp k:g+3 k:__x86_return_thunk, return k:__x86_return_thunk k:f+14"
)
RULES = {
    "thunks are folded": (RETPOLINE, "f .g"),
    "an interrupt in a thunk": (
        "tr strt - k:f, call k:f k:__x86_indirect_thunk_rax, hw int k:__x86_indirect_thunk_rax "
        "k:irq, iret k:irq k:__x86_indirect_thunk_rax, return k:__x86_indirect_thunk_rax k:g",
        "f .irq .g",
    ),
    "our own hook is part of the call that it wraps": (
        "tr strt - k:f, call k:f k:handle_mm_fault, call k:handle_mm_fault k:fl_direct_trampoline,"
        "return k:fl_direct_trampoline k:fl_direct_landing+1, jmp k:fl_direct_landing k:wrapper,"
        "call k:wrapper k:fl_handle_mm_fault_body,"
        "jmp k:fl_handle_mm_fault_body k:handle_mm_fault+5, call k:handle_mm_fault+6 k:g,"
        "return k:g k:handle_mm_fault+11, return k:handle_mm_fault+12 k:wrapper+5,"
        "call k:wrapper+6 k:h, return k:h k:wrapper+11, return k:wrapper+12 k:f+5, call k:f+6 k:g",
        "f .handle_mm_fault ..g ..h .g",
    ),
    "a system call suspends the stack": (
        "tr strt - main, syscall main+2 k:entry, call k:entry k:read, sysret k:read main+4,"
        "call main+5 f",
        "main .entry ..read .f",
    ),
    "a return with nothing to end": ("return f main+4, call main+5 g", "main? .[unknown]? .g"),
    "an aborted transaction": (
        "tr strt - main, call (x) main f, tx abrt f main+4, call (x) main g, return g main+9",
        "main .g",
    ),
    "a filtered function ends and begins again": (
        "tr strt - f, tr end return f+3 main+5, tr strt - f, tr end call f+1 g, tr strt - h,"
        "tr end return h+3 g+5, tr strt - f+6, call f+7 h",
        "f f .g ..h .h",
    ),
    "a filtered function's tail call": (
        "tr strt - f, tr end f+3 g, tr strt - f, tr end f+3 k:__x86_return_thunk, tr strt - f",
        "f .[untraced] f f",
    ),
    "a fault on a first instruction is no call": (
        "tr strt - main, call main f, tr end f -, tr strt - f, return f main+5",
        "main .f ..[untraced]",
    ),
    "only the kernel is traced": (
        "tr strt - k:entry, tr end sysret k:entry+9 -, tr strt - k:entry, call k:entry k:f,"
        "return k:f k:entry+5",
        "entry [untraced] entry? .f",
    ),
    "a context switch to a new task and back": (
        "tr strt - k:__schedule, call k:__schedule k:__switch_to_asm,"
        "call k:__switch_to_asm+1 k:__switch_to_asm+7, jmp k:__switch_to_asm+9 k:__switch_to,"
        "8 return k:__switch_to+4 k:ret_from_fork, 8 call k:ret_from_fork k:schedule_tail,"
        "return k:__switch_to+4 k:__schedule+5, call k:__schedule+6 k:finish",
        "__schedule .__switch_to_asm .__switch_to ..[off cpu] .finish"
        " | ret_from_fork .schedule_tail",
    ),
    "exec seen in the kernel": (
        "tr strt - main, syscall main k:entry, call k:entry k:finalize_exec,"
        "return k:finalize_exec k:entry+5, sysret k:entry+9 begin, call begin f",
        "main .entry ..finalize_exec begin .f",
    ),
    "exec seen from user mode": (
        "tr strt - main, tr end syscall main -, tr strt - _start, call _start f",
        "main .[syscall] _start .f",
    ),
    "a signal handler": (
        "tr strt - main, call main f, hw int f+2 k:irq, iret k:irq handler,"
        "return handler restore, syscall restore k:entry, iret k:entry f+2, return f+3 main+5,"
        "call main+6 g",
        "main .f ..irq ..handler ..restore ...entry .g",
    ),
    "kinds that magic-trace refuses": (
        "tr strt jcc - k:run, async k:run k:run+2, vmentry k:run+3 -, vmexit - k:run+4,"
        "tr strt tr end - -, call k:run+5 k:f",
        "run .[guest] .f",
    ),
}


@pytest.mark.parametrize("rule", RULES)
def test_rule(faultline, rule):
    steps, expected = RULES[rule]
    assert shape(faultline, steps) == expected


def test_thunks_can_be_kept(faultline):
    thunk = "__x86_indirect_thunk_rax"
    expected = f"f .__fentry__ .{thunk} ..{thunk} .g .__x86_return_thunk"
    assert shape(faultline, RETPOLINE, "--keep-thunks") == expected


def test_short_calls_can_be_left_out(faultline):
    steps = "tr strt - main, call main f, call f g, return g f+5, return f main+5"
    assert shape(faultline, steps, "--min-duration", "20ns") == "main .f"


def test_calls_that_share_a_timestamp_are_spread(faultline):
    text = trace("tr strt - main, call main f, return f main+5, call main g, return g main+9")
    for old, new in ("20:", "10:"), ("30:", "10:"), ("40:", "90:"):
        text = text.replace(old, new)
    rows = faultline.json("timeline", "-", stdin=text)
    spans = [(row["name"], row["start_ns"], row["duration_ns"], row["open"]) for row in rows]
    assert spans == [("main", 0, 90, True), ("f", 10, 40, False), ("g", 50, 40, False)]


def test_a_sleep_is_not_spread_over_the_calls_before_it(faultline):
    steps = "tr strt - k:f, call k:f k:__switch_to, return k:__switch_to+4 k:f+5"
    text = trace(steps).replace("10:", "00:")
    rows = faultline.json("hot", "-", stdin=text)
    assert [(row["function"], row["count"]) for row in rows if row["count"]] == [("[off cpu]", 20)]


def test_an_error_finds_its_thread_without_a_time_or_a_name(faultline):
    text = trace("tr strt - main, call main f").replace("7/7", "my job 7")
    text += " instruction trace error type 1 cpu -1 pid 7 tid 7 ip 0 code 8: Lost trace data\n"
    *_, gap = rows = faultline.json("timeline", "-", stdin=text)
    assert {row["comm"] for row in rows} == {"my job"}
    assert (gap["name"], gap["start_ns"]) == ("[decode error: Lost trace data]", 10)


def test_names_stay_text(faultline):
    name = '=1+1,"\x1b[2J => 12 <b>'
    text = trace("tr strt - NAME, call NAME f").replace("NAME", name)
    assert faultline.json("timeline", "-", stdin=text)[0]["name"] == name
    assert "\x1b" not in faultline("timeline", "-", stdin=text).stdout
    for options in [], ["--events"]:
        table = faultline("timeline", *options, "--format", "csv", "-", stdin=text).stdout
        cell = next(csv.DictReader(io.StringIO(table)))["name"]
        assert "1+1" in cell and not cell.startswith("=")


def test_an_input_without_times_is_refused(faultline):
    result = faultline("timeline", "-", stdin="a;b 1\n", status=1)
    assert "a timeline needs times" in result.stderr and "try flame" in result.stderr
