# SPDX-License-Identifier: GPL-2.0
"""Whatever fields the real `perf script` is asked for, totals and names are those of its plainest
output."""

import os
import re
import subprocess
from collections import Counter

import pytest

PERIOD = 3
PROGRAM = """
#include <stdlib.h>
void add(char *pages) { for (int i = 0; i < 40; i++) pages[i * 4096] = 1; }
int main(void) { add(malloc(1 << 20)); }
"""
EVERYTHING = ["-d", "--phys-data", "--data-page-size", "--code-page-size", "-W", "--sample-cpu",
              "-kCLOCK_MONOTONIC", "-Iax,sp", "--user-regs=ax,sp"]
NAMES = "comm,period,ip,sym,dso"


class Recording:
    def __init__(self, directory, call_graphs):
        self.options = {"cwd": directory, "capture_output": True, "check": False,
                        "env": {**os.environ, "HOME": str(directory)}}
        # A name of hex digits is the easiest to take for an address.
        (directory / "dd.c").write_text(PROGRAM)
        subprocess.run(["cc", "-g", "-o", "dd", "dd.c"], cwd=directory, check=True)
        record = ["perf", "record", "-N", "-oout", "-epage-faults:u", f"-c{PERIOD}", *EVERYTHING]
        result = subprocess.run(record + ["-g"] * call_graphs + ["./dd"], **self.options)
        assert result.returncode == 0, result.stderr

        plain = self.script("ip,sym").decode()
        samples = plain.strip("\n").split("\n\n" if call_graphs else "\n")
        self.leaves = Counter(sample.split()[1] for sample in samples)
        assert self.leaves["add"] >= 40 // PERIOD

    def script(self, fields):
        """None if this recording cannot give them."""
        result = subprocess.run(["perf", "script", "-iout", "-F", fields], **self.options)
        return None if result.returncode else result.stdout

    def fields(self):
        usage = subprocess.run(["perf", "script", "-F", "?"], **self.options).stderr.decode()
        return re.search(r"Fields: (\S+)", usage)[1].split(",")


@pytest.fixture(scope="module", params=[False, True], ids=["flat", "call graphs"])
def recording(request, tmp_path_factory):
    return Recording(tmp_path_factory.mktemp("perf"), request.param)


def check(faultline, recording, fields, weight=PERIOD, root="dd;"):
    """False if perf refuses those fields."""
    if (text := recording.script(fields)) is None:
        return False
    result = faultline("stacks", "--folded", "-", stdin=text)
    leaves = Counter()
    for line in result.stdout.splitlines():
        stack, count = line.rsplit(" ", 1)
        assert stack.startswith(root) and " " not in stack, fields
        leaves[re.sub(r"^\[.*", "[unknown]", stack.split(";")[-1])] += int(count)
    assert leaves == {name: count * weight for name, count in recording.leaves.items()}, fields
    assert not result.stderr, fields
    return True


def check_each(faultline, recording, base, weight=PERIOD):
    """Add each field to `base`, or with none to the default fields."""
    fields = [f"{base},{field}" if base else f"+{field}" for field in recording.fields()]
    assert sum(check(faultline, recording, each, weight) for each in fields) >= 25


EXTRAS = ("addr,symoff,srcline,iregs,uregs,flags,data_src,weight,insn,insnlen,phys_addr,misc,"
          "srccode,tod,data_page_size,code_page_size,ins_lat")


def test_mixes_of_fields(faultline, recording):
    for header in "tid,cpu,time,event", "pid,tid,event", "tid,time", "tid", "event":
        for extras in EXTRAS, "phys_addr,data_page_size":
            assert check(faultline, recording, f"{NAMES},{header},{extras}")
    assert check(faultline, recording, "comm,tid,ip,sym", weight=1)
    assert check(faultline, recording, "period,ip,sym", root="")


def test_samples_without_frames_still_count(faultline, recording):
    total = sum(recording.leaves.values())
    for fields, weight in ("comm,tid", 1), ("comm,tid,period", PERIOD), ("-ip", PERIOD):
        folded = faultline("stacks", "--folded", "-", stdin=recording.script(fields)).stdout
        assert folded == f"dd {total * weight}\n", fields


def test_each_field_added_to_the_default(faultline, recording):
    check_each(faultline, recording, "")


@pytest.mark.deep
@pytest.mark.parametrize("base", ["", ",tid", ",pid,tid", ",time", ",tid,event", ",cpu,event"])
def test_each_field_added_to_few(faultline, recording, base):
    check_each(faultline, recording, NAMES + base)


@pytest.mark.parametrize(
    "before, after",
    [
        ("VM:  812 VCPU:001 ", ""),
        ("", " 0x4010/0x4100/P/-/-/3/  0x4110/0x4015/M/-/-/1/ "),
        ("", " f+0x1(/j)/g+0x0(/j)/P/-/-/3/ "),
        ("", " insn: 89 45 fc\t\tmovl %eax, -4(%rbp)"),
        ("", " \t IPC: 0.50 (10/20) "),
        ("", "\n\tf+12:\n\t0000000000004010\tinsn: 89 45 fc \t# PRED 3 cycles"),
        ("", "\njob 7 1.000000: \tmetric:    0.50  insn per cycle"),
    ],
)
def test_fields_that_need_other_hardware(faultline, before, after):
    """Written from the format strings of perf 6.12's builtin-script.c."""
    for gap, end in (" ", ""), ("\n\t", "\n"):
        text = f"{before}job 7 1.000000: 5 cycles: {gap}{0x4010:16x} f+0x1 (/j){end}{after}\n"
        result = faultline("stacks", "--folded", "-", stdin=text * 2)
        assert (result.stdout, result.stderr) == ("job;f 10\n", "")
