# SPDX-License-Identifier: GPL-2.0
"""A dump of each released format version must open, whole, for ever. Never replace these files.

Both were recorded in an emulated Linux 6.12 guest, from programs in tests/vm/workloads. v1.data is
`record --calls` of a script that ran `pages 20`, `held_fault 50`, a missing program, and a
`held_fault` that outlasted the recording. v1-snapshot.data is the module's bare snapshot of
`pages 20`. Pids, addresses and times below are what those programs printed of themselves.
"""

import resource
import subprocess

import pytest

PAGES = [0x7FFFF7FE5128 + 4096 * page for page in range(20)]
HELD_ADDRESS = 0x7FFFF7FF8128


@pytest.fixture
def dump(root):
    return root / "tests/fixtures/v1.data"


@pytest.mark.parametrize("name, pid", [("v1.data", 164), ("v1-snapshot.data", 173)])
def test_is_whole_and_has_every_known_page(faultline, root, name, pid):
    path = root / "tests/fixtures" / name
    faultline("check", path)
    assert faultline.json("report", path)["lost_events"] == 0
    faults = faultline.json("faults", "--list", "--pid", pid, "--kind", "anon", path)
    addresses = [int(fault["address"], 16) for fault in faults]
    assert [address for address in addresses if address in PAGES] == PAGES


def test_held_faults_keep_their_cause_code_and_waker(faultline, dump):
    still_open, ended = faultline.json("faults", "--slowest", 2, dump)
    for fault in still_open, ended:
        assert (fault["kind"], int(fault["address"], 16)) == ("uffd", HELD_ADDRESS)
        assert fault["symbol"].startswith("touch+")
    assert (still_open["pid"], still_open["open"]) == (168, True)
    assert (ended["pid"], ended["open"]) == (165, False)
    assert 50_000_000 <= ended["blocked_ns"] <= ended["duration_ns"] <= 50_192_938

    (wait,) = [wait for wait in faultline.json("waits", "--list", "--pid", 165, dump)
               if wait["reason"] == "userfaultfd"]
    assert wait["waker_tid"] == 166
    assert "handle_userfault" in wait["stack"]


def test_execs_and_calls_are_there(faultline, dump):
    execs = faultline.json("execs", "--list", dump)
    assert [(row["path"], row["result"]) for row in execs[:5]] == [
        ("./job", 0), ("./pages", 0), ("./held_fault", 0), ("./missing", -2), ("./held_fault", 0)]
    assert execs[0]["interpreter"] == "/tmp/sh"
    calls = faultline.json("timeline", "--pid", 164, dump)
    assert sum(call["name"] == "do_anonymous_page" for call in calls) >= len(PAGES)


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@pytest.mark.parametrize("stride", [499, pytest.param(1, marks=pytest.mark.deep)])
def test_damage_anywhere_is_told_under_a_memory_cap(root, dump, tmp_path, stride):
    """With the plain build, since a sanitizer cannot start under the cap."""
    whole = dump.read_bytes()
    harmed = tmp_path / "harmed.data"
    for at in range(1, len(whole), stride):
        for content in whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1:]:
            harmed.write_bytes(content)
            for command, statuses in ("check", [1]), ("report", [0, 1]):
                result = subprocess.run([root / "build/faultline", command, harmed], timeout=60,
                                        capture_output=True, preexec_fn=cap_memory, check=False)
                assert result.returncode in statuses, (at, command)
                assert b"harmed.data: offset 0x" in result.stderr, (at, command)
