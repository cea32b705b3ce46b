# SPDX-License-Identifier: GPL-2.0
"""scripts/vm. Every guest test trusts it to turn a hang, a crash or a splat into a failure."""

import subprocess

import pytest

GUEST_FAILED = 125


@pytest.fixture
def vm(root, tmp_path):
    def run(script, *options):
        return subprocess.run([root / "scripts/vm", "--no-module", *options, "sh", "-c", script],
                              cwd=tmp_path, capture_output=True, check=False)
    return run


def test_output_files_and_status_are_the_commands(vm, tmp_path):
    data = bytes(range(256)) * 1024
    (tmp_path / "in").write_bytes(data)
    result = vm("cat in; echo \"it's\" >/dev/stderr; cp in out; sleep 1000 & exit 7")
    assert (result.returncode, result.stderr) == (7, b"it's\n")
    assert result.stdout == data
    assert (tmp_path / "out").read_bytes() == data


def test_only_the_working_directory_is_writable(vm, root):
    result = vm(f"touch '{root}/build/written-by-guest'")
    assert b"Read-only file system" in result.stderr
    assert not (root / "build/written-by-guest").exists()


@pytest.mark.parametrize("script, options, complaint", [
    ("sleep 1000", ["--timeout", "1"], b"no verdict in 1 s"),
    ("echo c >/proc/sysrq-trigger", [], b"stopped without a verdict"),
    ("echo '<4>WARNING: CPU: 0 PID: 1 at a test' >/dev/kmsg", [], b"logged a splat"),
], ids=["hang", "crash", "splat"])
def test_a_hurt_guest_fails(vm, script, options, complaint):
    result = vm(script, *options)
    assert result.returncode == GUEST_FAILED
    assert complaint in result.stderr
