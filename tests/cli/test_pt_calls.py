# SPDX-License-Identifier: GPL-2.0
"""The stack builder's rules for all but plain calls, on branches written out as text."""

from pt import decoded

GAP = "gap"


def text_of(*branches, base=0x400000, module="/job"):
    """Each is "KIND FROM TO", with places such as "f+5", or "-" for none. They are 10 ns apart."""
    starts = {}

    def place(word):
        if word == "-":
            return "0 [unknown] ([unknown])"
        name, _, offset = word.partition("+")
        start = starts.setdefault(name, base + 0x1000 * len(starts))
        return f"{start + int(offset or 0):x} {name}+{int(offset or 0):#x} ({module})"

    def line(number, branch):
        time = f"2.{10 * number:09}"
        if branch == GAP:
            return (f" instruction trace error type 1 time {time} cpu -1 pid 9 tid 9 ip 0 "
                    "code 7: Overflow packet\n")
        kind, source, target = branch.rsplit(" ", 2)
        return f"9/9 {time}: 1 branches: {kind} {place(source)} => {place(target)}\n"

    return "".join(line(*each) for each in enumerate(branches))


def outline(faultline, *branches, **where):
    """A dot for each level of depth, and a question mark if the start was not seen."""
    rows = faultline.json("timeline", "-", stdin=text_of(*branches, **where))
    return " ".join("." * row["depth"] + row["name"] + "?" * row["inferred"] for row in rows)


def test_a_call_that_was_running_when_tracing_began_is_inferred(faultline):
    leaves = "tr end return f+9 main+5"
    assert outline(faultline, "tr strt - f+7", leaves, "tr strt - f", leaves) == "f? f"


def test_a_gap_adds_no_call(faultline):
    resumed = [GAP, "tr strt - f+3", "call f+4 g", "return g+1 f+9", GAP, "jmp f+10 f+3"]
    text = text_of("tr strt - main", "call main+1 f", *resumed * 5, "return f+12 main+6")
    counts = decoded.call_counts(faultline("gprof", "-", stdin=text).stdout)
    assert (counts["main"], counts["f"], counts["g"]) == (1, 1, 5)
    rows = faultline.json("timeline", "-", stdin=text)
    spent = sum(row["duration_ns"] for row in rows if not row["depth"])
    assert sum(row["count"] for row in faultline.json("hot", "-", stdin=text)) == spent


def test_longjmp_ends_the_calls_that_it_skips(faultline):
    once = ["call main+16 work", "call work+16 longjmp", "jmp longjmp+16 main+8"]
    assert outline(faultline, "tr strt - main", *once * 2) == "main" + " .work ..longjmp" * 2


def test_an_exception_that_arrives_by_a_return_ends_them_too(faultline):
    assert outline(faultline, "tr strt - main", "call main+1 a", "call a+1 b", "call b+1 throw",
                   "return throw+1 main+40", "call main+41 c") == "main .a ..b ...throw .c"


def test_a_signal_handler_can_jump_out(faultline):
    assert outline(faultline, "tr strt - main", "call main+1 a", "tr end async a+3 -",
                   "tr strt - handler", "call handler+1 siglongjmp", "jmp siglongjmp+1 main+40",
                   "call main+41 c") == "main .a ..[untraced] ..handler ...siglongjmp .c"


def test_the_cold_part_of_a_recursive_function_skips_nothing(faultline):
    assert outline(faultline, "tr strt - f", "call f+1 f", "jmp f+2 f.cold", "jmp f.cold+1 f+9",
                   "call f+10 g") == "f .f .f.cold .f ..g"


def test_a_call_into_a_functions_padding_is_a_call_of_the_function(faultline):
    assert outline(faultline, "tr strt - a", "call a+1 __pfx_b+6", "call b+4 __cfi_c",
                   "return c+1 b+9", "return b+10 a+6",
                   base=0xffffffff81000000, module="[kernel.kallsyms]") == "a .b ..c"
