# SPDX-License-Identifier: GPL-2.0
"""Traces that are cut short or corrupted, or whose program is missing or has changed."""

import random
import shutil

import pytest

from pt import decoded, elf, forms, programs, records, referee

PSB = b"\x02\x82" * 8


@pytest.fixture
def sample():
    """One thread's trace, with a sync point every 128 bytes or so."""
    return forms.make(forms.Form(options=forms.SMALL_PSB))


def only_thread(edges):
    (thread,) = decoded.plain(edges).values()
    return thread


def common_prefix(a, b):
    return next((i for i, (x, y) in enumerate(zip(a, b)) if x != y), min(len(a), len(b)))


def assert_one_stretch_lost(found, sample, at_most):
    """All is right but for one stretch, which is at most that share of the branches."""
    found, known = only_thread(found.edges), only_thread(sample.edges)
    right = common_prefix(found, known) + common_prefix(found[::-1], known[::-1])
    assert len(found) < len(known)
    assert right >= len(known) * (1 - at_most)


def counters(faultline, path, status=(0, 1)):
    return faultline.json("check", path, status=status)[0]["counters"]


def move_program(sample, path):
    """Has the recording say that the program ran from path."""
    recording, old = sample.recording, str(programs.binary("alone"))
    recording.build_ids = {path: build_id for build_id in recording.build_ids.values()}
    for i, record in enumerate(recording.sideband):
        if isinstance(record.body, records.Mmap) and record.body.path == old:
            recording.sideband[i] = record._replace(body=record.body._replace(path=path))


@pytest.mark.parametrize("name", ["default", "piped"])
def test_a_file_cut_short_gives_the_branches_before_the_cut(faultline, tmp_path, name):
    sample = forms.make(forms.FORMS[name])
    whole = sample.write(tmp_path / "perf.data").read_bytes()
    known, last = only_thread(sample.edges), 0
    for chunk in sample.recording.chunks:
        (tmp_path / "cut.data").write_bytes(whole[:whole.index(chunk.data) + len(chunk.data) // 2])
        found = only_thread(decoded.decode(faultline, "cut.data").edges)
        assert last < len(found) == common_prefix(found, known) < len(known)
        assert not faultline.json("check", "cut.data", status=1)[0]["whole"]
        last = len(found)


def test_a_file_that_perf_never_finished_is_read(faultline, tmp_path, sample):
    """Until it exits, perf leaves the data's size at 0 and writes no features."""
    whole = sample.write(tmp_path / "perf.data").read_bytes()
    start, size = (int.from_bytes(whole[at:at + 8], "little") for at in (40, 48))
    (tmp_path / "perf.data").write_bytes(whole[:48] + bytes(8) + whole[56:start + size])
    decoded.assert_same(decoded.decode(faultline, "perf.data").edges, sample.edges)


def test_decoding_resumes_at_the_sync_point_after_a_bad_packet(faultline, tmp_path, sample):
    chunk = sample.recording.chunks[1]
    at = chunk.data.index(PSB) + 70
    data = chunk.data[:at] + b"\x02\xff" * 8 + chunk.data[at + 16:]
    sample.recording.chunks[1] = chunk._replace(data=data)
    path = sample.write(tmp_path / "perf.data")

    found = decoded.decode(faultline, path)
    assert_one_stretch_lost(found, sample, at_most=0.15)
    assert len(found.gaps) == counters(faultline, path)["decode_error_gaps"] == 1
    assert "1 gap" in faultline("hot", path).stderr


def test_data_that_the_kernel_lost_is_a_gap(faultline, tmp_path, sample):
    """The buffer filled, and the trace took up again at a sync point."""
    chunks = sample.recording.chunks
    kept = chunks[1].data[chunks[1].data.rindex(PSB):]
    lost = len(chunks[1].data) - len(kept)
    chunks[1] = chunks[1]._replace(data=kept)
    chunks[2:] = [chunk._replace(offset=chunk.offset - lost) for chunk in chunks[2:]]
    full = records.Aux(0, len(chunks[0].data), truncated=True)
    sample.recording.sideband.append(records.Record(chunks[0].tsc, 0, *[chunks[0].tid] * 2, full))
    path = sample.write(tmp_path / "perf.data")

    found = decoded.decode(faultline, path)
    assert_one_stretch_lost(found, sample, at_most=0.5)
    assert len(found.gaps) == counters(faultline, path)["lost_data_gaps"] == 1


def test_snapshots_that_do_not_meet_leave_a_gap(faultline, tmp_path):
    path = forms.make(forms.SNAPSHOTS_APART).write(tmp_path / "perf.data")
    found = decoded.decode(faultline, path)
    decoded.assert_same(found.edges, referee.decode(path).edges)
    assert len(found.gaps) == 1


def test_overflows_are_counted(faultline, tmp_path):
    found = counters(faultline, forms.make(forms.FORMS["overflow"]).write(tmp_path / "perf.data"))
    assert found["ovf_packets"] == found["overflow_gaps"] == found["gaps"] == 3


@pytest.mark.parametrize("name", ["cpu-wide-cyc", "per-cpu-snapshot", "newest-perf"])
def test_no_corruption_crashes_it(faultline, tmp_path, name):
    whole = forms.make(forms.FORMS[name]).write(tmp_path / "perf.data").read_bytes()
    chance = random.Random(name)
    for _ in range(6):
        data = bytearray(whole)
        for at in chance.sample(range(len(data)), 12):
            data[at] = chance.randrange(256)
        (tmp_path / "bad.data").write_bytes(data)
        result = faultline("stacks", "bad.data", status=(0, 1), text=False)
        assert result.returncode == 0 or "bad.data" in result.stderr


def test_a_missing_program_is_named_and_symfs_finds_it(faultline, tmp_path, sample):
    move_program(sample, "/no/such/calls")
    path = sample.write(tmp_path / "perf.data")
    assert "/no/such/calls is missing" in faultline("hot", path, status=(0, 1)).stderr
    assert not decoded.decode(faultline, path).edges
    assert counters(faultline, path)["missing_code_gaps"] > 0

    (tmp_path / "symfs/no/such").mkdir(parents=True)
    shutil.copy(programs.binary("alone"), tmp_path / "symfs/no/such/calls")
    decoded.assert_same(decoded.decode(faultline, "--symfs", "symfs", path).edges, sample.edges)


@pytest.mark.parametrize("name", ["default", "mmap-build-ids", "piped"])
def test_a_program_with_another_build_id_is_not_decoded_against(faultline, tmp_path, name):
    sample = forms.make(forms.FORMS[name])
    move_program(sample, str(tmp_path / "rebuilt"))
    program = programs.binary("alone")
    build_id = elf.build_id(program)
    (tmp_path / "rebuilt").write_bytes(program.read_bytes().replace(build_id, build_id[::-1]))
    path = sample.write(tmp_path / "perf.data")

    assert not decoded.decode(faultline, path).edges
    message = faultline("hot", path, status=(0, 1)).stderr
    assert "rebuilt" in message and "build id" in message


def test_a_report_does_not_read_the_trace_in_a_dump(faultline, root, tmp_path):
    """Were the trace checksummed or unpacked, the changed byte or the missing TMPDIR would show."""
    whole = root / "tests/fixtures/0.1.0/pt.data"
    data = bytearray(whole.read_bytes())
    data[data.index(b"PERFILE2") + 100] ^= 1
    (tmp_path / "pt.data").write_bytes(data)
    result = faultline("report", "pt.data", env={"TMPDIR": "/nonexistent"})
    assert "checksum" not in result.stderr and "nonexistent" not in result.stderr
    assert "checksum" in faultline("check", "pt.data", status=1).stderr
