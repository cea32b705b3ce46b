# SPDX-License-Identifier: GPL-2.0
"""Two recordings from real PT hardware, from Google's perf_data_converter. They lack their code."""

import gzip

import pytest

FILE, PIPED = "perf.data.intel_pt-4.14", "perf.data.piped.intel_pt-4.14"
# What `perf report -D` counts in the two files.
COUNTS = {
    "trace_bytes": (12240 + 137728, 76400 + 68192),
    "psb_packets": (10, 10),
    "tsc_packets": (24, 21),
    "mtc_packets": (2802, 3050),
    "tnt_packets": (69516, 69470),
    "tnt_bits": (377248, 376867),
    "tip_packets": (12039, 11878),
    "tip_pge_packets": (10, 8),
    "tip_pgd_packets": (10, 8),
    "fup_packets": (149, 144),
    "pip_packets": (441, 428),
    "bad_packets": (0, 0),
}


@pytest.fixture
def quipper(shared_data):
    return shared_data / "quipper"


@pytest.mark.parametrize("column, name", enumerate((FILE, PIPED)))
def test_packets_are_as_many_as_perf_counts(faultline, quipper, column, name):
    (checked,) = faultline.json("check", quipper / name)
    counters = checked["counters"]
    assert {key: counters[key] for key in COUNTS} == {key: n[column] for key, n in COUNTS.items()}
    assert checked["whole"] and checked["kernel"] == "4.14.18"
    assert counters["gaps"] == counters["missing_code_gaps"] > 0


@pytest.mark.parametrize("name, tid", ((FILE, 3174), (PIPED, 3587)))
def test_all_of_a_per_cpu_trace_is_the_traced_threads(faultline, quipper, name, tid):
    events = faultline.json("events", quipper / name)
    assert {event["tid"] for event in events} == {tid}
    assert {event["cpu"] for event in events} == {0, 3}
    assert (events[0]["comm"], events[-1]["comm"]) in (("perf", "echo"), ("echo", "echo"))


@pytest.mark.parametrize("name", (FILE, PIPED))
@pytest.mark.parametrize("command", ("timeline", "hot", "stacks", "gprof", "flame -o out.svg"))
def test_commands_name_what_is_missing(faultline, quipper, name, command):
    warnings = faultline(*command.split(), quipper / name, status=(0, 1)).stderr
    for missing in "kernel's text", "/usr/bin/coreutils", "/lib64/libc-2.23.so", "--symfs":
        assert missing in warnings


def test_a_gzipped_file_can_come_on_standard_input(faultline, quipper):
    (checked,) = faultline.json("check", "-", stdin=gzip.compress((quipper / PIPED).read_bytes()))
    assert checked["counters"]["tip_packets"] == COUNTS["tip_packets"][1]


def test_a_cut_file_gives_the_packets_before_the_cut(faultline, quipper):
    data = (quipper / FILE).read_bytes()
    (checked,) = faultline.json("check", "-", stdin=data[: len(data) // 2], status=1)
    assert "cut off" in checked["first_damage"]
    assert 0 < checked["counters"]["tip_packets"] < COUNTS["tip_packets"][0]
