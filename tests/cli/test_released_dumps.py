# SPDX-License-Identifier: GPL-2.0
"""A dump of each released format version must open, whole, for ever. Never replace these files.

All were recorded in an emulated Linux 6.12 guest, from programs in tests/vm/workloads. v1.data is
`record --calls` of a script that ran `pages 20`, `held_fault 50`, a missing program, and a
`held_fault` that outlasted the recording. v2.data is the same with ASLR, but ends with another
`pages 20`. v1-snapshot.data is the module's bare snapshot of `pages 20`. Pids, addresses and times
below are what those programs printed of themselves.

v3.data is a default recording of `./server`. For each of 200 requests, its render() fills eight
fresh blocks of 100,000 bytes at server.c:14, and its send_reply() frees them at server.c:27.
"""

import subprocess

import pytest


@pytest.fixture
def fixtures(root):
    return root / "tests/fixtures"


@pytest.mark.parametrize("name, pid, first", [
    ("v1.data", 164, 0x7FFFF7FE5128), ("v1-snapshot.data", 173, 0x7FFFF7FE5128),
    ("v2.data", 174, 0x7FF3DF597128), ("v2.data", 178, 0x7F316C818128)])
def test_is_whole_and_has_every_known_page(faultline, fixtures, name, pid, first):
    pages = [first + 4096 * page for page in range(20)]
    faultline("check", fixtures / name)
    assert faultline.json("report", fixtures / name)["lost_events"] == 0
    faults = faultline.json("faults", "--list", "--pid", pid, "--kind", "anon", fixtures / name)
    addresses = [int(fault["address"], 16) for fault in faults]
    assert [address for address in addresses if address in pages] == pages


@pytest.mark.parametrize("name, pid, address, at_most_ns", [
    ("v1.data", 165, 0x7FFFF7FF8128, 50_192_938), ("v2.data", 175, 0x7F6DDACE7128, 88_275_149)])
def test_a_held_fault_keeps_its_cause_code_and_waker(faultline, fixtures, name, pid, address,
                                                     at_most_ns):
    (fault,) = faultline.json("faults", "--list", "--pid", pid, "--kind", "uffd", fixtures / name)
    assert (int(fault["address"], 16), fault["open"]) == (address, False)
    assert fault["symbol"].startswith("touch+")
    assert 50_000_000 <= fault["blocked_ns"] <= fault["duration_ns"] <= at_most_ns

    (wait,) = [wait for wait in faultline.json("waits", "--list", "--pid", pid, fixtures / name)
               if wait["reason"] == "userfaultfd"]
    assert wait["waker_tid"] == pid + 1
    assert "handle_userfault" in wait["stack"]


def test_a_fault_that_never_ended_is_still_open(faultline, fixtures):
    (fault,) = faultline.json("faults", "--slowest", 1, fixtures / "v1.data")
    assert (fault["pid"], fault["kind"], fault["open"]) == (168, "uffd", True)
    assert int(fault["address"], 16) == 0x7FFFF7FF8128
    assert fault["symbol"].startswith("touch+")


@pytest.mark.parametrize("name, pid, last", [("v1.data", 164, "./held_fault"),
                                             ("v2.data", 174, "./pages")])
def test_execs_and_calls_are_there(faultline, fixtures, name, pid, last):
    dump = fixtures / name
    execs = faultline.json("execs", "--list", dump)
    assert [(row["path"], row["result"]) for row in execs[:5]] == [
        ("./job", 0), ("./pages", 0), ("./held_fault", 0), ("./missing", -2), (last, 0)]
    assert execs[0]["interpreter"] == "/tmp/sh"
    calls = faultline.json("timeline", "--pid", pid, dump)
    assert sum(call["name"] == "do_anonymous_page" for call in calls) >= 20


def test_version_3_keeps_its_stacks_causes_and_operations(faultline, fixtures):
    dump = fixtures / "v3.data"
    faultline("check", dump)
    assert [row["argv"] for row in faultline.json("execs", "--list", dump)] == [["./server"]]
    churn = faultline.json("faults", "--by", "why,dropped_by,caller", dump)[0]
    assert (churn["why"], churn["dropped_by"], churn["caller"]) == ("brk", "send_reply", "render")
    # malloc keeps a little of the 196 pages that each request needs.
    assert 199 * 160 < churn["count"] < 199 * 196
    trims = faultline.json("ops", "--list", "--caller", "send_reply", dump)
    assert len(trims) >= 200 and {row["op"] for row in trims} == {"brk"}
    stacks = [row["user_stack"] for row in trims if row["user_stack"]]
    assert stacks and all(stack[0] == "brk" and stack[-1] == "_start" for stack in stacks)


@pytest.mark.parametrize("name, stride", [
    ("v2.data", 499), ("v3.data", 1999), pytest.param("v2.data", 1, marks=pytest.mark.deep),
    pytest.param("v3.data", 7, marks=pytest.mark.deep)])
def test_damage_anywhere_is_told_under_a_memory_cap(root, fixtures, tmp_path, name, stride):
    """With the plain build, since a sanitizer cannot start under the cap."""
    whole = (fixtures / name).read_bytes()
    harmed = tmp_path / "harmed.data"
    capped = ["prlimit", f"--as={1 << 30}", root / "build/faultline"]
    for at in range(1, len(whole), stride):
        for content in whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1:]:
            harmed.write_bytes(content)
            for command, statuses in ("check", [1]), ("report", [0, 1]):
                result = subprocess.run([*capped, command, harmed], timeout=60,
                                        capture_output=True, check=False)
                assert result.returncode in statuses, (at, command)
                assert b"harmed.data: offset 0x" in result.stderr, (at, command)
