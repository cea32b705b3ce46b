# SPDX-License-Identifier: GPL-2.0
"""A single-stepped program's trace, in each form: faultline, perf and the known branches agree."""

import pytest

from pt import decoded, forms, programs, referee
from pt.stepping import Mapping

# An MTC comes every 200 ns of these traces, and a time may be taken from either side of it.
CLOCK_TOLERANCE_NS = 450


@pytest.mark.parametrize("name", forms.FORMS)
def test_every_branch_is_found(faultline, tmp_path, name):
    form = forms.FORMS[name]
    sample = forms.make(form)
    path = sample.write(tmp_path / "perf.data")

    ours = decoded.decode(faultline, path)
    decoded.assert_same(ours.edges, sample.edges)
    assert ours.gaps == ["message=overflow"] * form.overflows
    if form.options.mtc and not form.overflows:
        assert decoded.clock_error(ours.edges, sample.edges, forms.CLOCK) < CLOCK_TOLERANCE_NS

    if form.perf_reads:
        theirs = referee.decode(path, piped=form.shape.piped, timed=form.options.tsc)
        decoded.assert_same(theirs.edges, sample.edges)
        assert len(theirs.errors) == form.overflows


@pytest.mark.parametrize("name", ["default", "no-time", "threads", "per-cpu", "cpu-wide"])
def test_calls_are_as_many_as_the_source_says(faultline, tmp_path, name):
    form = forms.FORMS[name]
    profile = faultline("gprof", forms.make(form).write(tmp_path / "perf.data"))
    counts, expected = decoded.call_counts(profile.stdout), programs.CALLS[form.run]
    assert {function: counts[function] for function in expected} == expected


def test_a_signal_handler_runs_on_top_of_what_it_interrupted(faultline, tmp_path):
    path = forms.make(forms.FORMS["default"]).write(tmp_path / "perf.data")
    stacks = faultline("stacks", "--folded", path).stdout
    assert ";main;alone;kill;on_signal;leaf " in stacks
    assert ";__libc_start_main;__libc_start_call_main;exit;" in stacks


def test_the_timeline_nests_as_it_does_from_perfs_text(faultline, tmp_path):
    path = forms.make(forms.FORMS["per-cpu"]).write(tmp_path / "perf.data")
    (tmp_path / "perf.txt").write_text(referee.decode(path).text)
    own = programs.CALLS["family"]

    def calls(file):
        spans = sorted(faultline.json("timeline", file), key=lambda span: span["tid"])
        return [(s["tid"], s["depth"], s["name"]) for s in spans if s["name"] in own]

    ours = calls(path)
    assert len(ours) == sum(own.values())
    assert ours == calls("perf.txt")


def test_a_piped_file_can_come_on_standard_input(faultline, tmp_path):
    sample = forms.make(forms.FORMS["per-cpu-piped"])
    data = sample.write(tmp_path / "perf.data").read_bytes()
    decoded.assert_same(decoded.decode(faultline, "-", stdin=data).edges, sample.edges)


def test_raw_pt_decodes_against_an_image(faultline, tmp_path):
    sample = forms.make(forms.FORMS["default"])
    (tmp_path / "raw.pt").write_bytes(b"".join(chunk.data for chunk in sample.recording.chunks))
    (steps,), (expected,) = programs.threads("alone").values(), sample.edges.values()
    text = next(step for step in steps if isinstance(step, Mapping))
    image = f"{text.path}@{text.start - text.offset:#x}"

    ours = decoded.decode(faultline, "--image", image, "raw.pt")
    decoded.assert_same(ours.edges, {None: expected})
    assert not ours.gaps


@pytest.mark.parametrize("name", forms.LONG_FORMS)
def test_several_threads_give_what_one_does(faultline, tmp_path, name):
    sample = forms.make(forms.LONG_FORMS[name])
    path = sample.write(tmp_path / "perf.data")
    one, several = (decoded.decode(faultline, "--threads", n, path) for n in (1, 5))
    decoded.assert_same(one.edges, sample.edges)
    identical = one == several  # times and gaps too; kept from pytest, which would list them all
    assert identical
