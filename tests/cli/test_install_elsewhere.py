# SPDX-License-Identifier: GPL-2.0
"""Machines unlike the usual one: another compiler, no libipt, arm64, and no apt."""

import json
import subprocess

import pytest

import release_answers

# Runs $2... with /usr as a distribution without apt would have it, with the kernel in $1 installed.
WITHOUT_APT = """
    mkdir layers && mount -t tmpfs layers layers && mkdir layers/upper layers/work
    mount -t overlay -o lowerdir=/usr,upperdir=layers/upper,workdir=layers/work usr /usr
    rm /usr/bin/apt-* /usr/bin/dpkg*
    mkdir -p /usr/lib/modules
    cp -as "$1/root/lib/modules/$KVER" /usr/lib/modules
    cp "$1/root/boot/vmlinuz-$KVER" "/usr/lib/modules/$KVER/vmlinuz"
    cp "$1/../busybox/bin/busybox" /usr/bin
    shift
    exec "$@"
"""


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, **options).strip()


@pytest.mark.parametrize("config, arguments", [
    (['CC_VERSION_TEXT="gcc-77 (Debian 77.2.0) 77.2.0"'], "CC=gcc-77"),
    (["CC_VERSION_TEXT=gcc-78 (Debian 78.2.0) 78.2.0"], ""),
    (["CC_IS_CLANG=y", "CLANG_VERSION=770006", "LD_IS_LLD=y"], "LLVM=-77"),
    (["CC_IS_CLANG=y", "CLANG_VERSION=780006", "LD_IS_LLD=y"], "LLVM=1"),
    (["CC_IS_CLANG=y", "CLANG_VERSION=770006", "LD_IS_BFD=y"], "CC=clang-77")])
def test_the_module_follows_the_kernels_compiler(root, tmp_path, config, arguments):
    for installed in "gcc-77", "clang-77":
        (tmp_path / installed).touch(0o755)
    (tmp_path / "include/config").mkdir(parents=True)
    (tmp_path / "include/config/auto.conf").write_text("".join(f"CONFIG_{o}\n" for o in config))
    path = {"PATH": f"{tmp_path}:/usr/bin"}
    assert output_of(root / "scripts/kernel-compiler", tmp_path, env=path) == arguments


@pytest.mark.deep
def test_make_builds_the_module_for_a_clang_kernel(root, tmp_path):
    headers = output_of(root / "scripts/kernel", "path", "clang") + "/headers"
    subprocess.run(["git", "clone", "-q", root, tmp_path], check=True)
    subprocess.run(["make", "-s", "module", f"KDIR={headers}"], cwd=tmp_path, check=True)
    assert "clang version" in output_of("readelf", "-p", ".comment", tmp_path / "faultline.ko")


@pytest.fixture(scope="module")
def arm64(root):
    return output_of(root / "scripts/cross-arm64")


@pytest.mark.deep
@pytest.mark.parametrize("dump", [dump for dump in release_answers.DUMPS if dump != "pt.data"])
def test_arm64_gives_the_same_answers(root, arm64, dump):
    for query in release_answers.QUERIES:
        assert (release_answers.ask(arm64, query, dump)
                == release_answers.ask(root / "build/faultline", query, dump)), query


@pytest.mark.deep
def test_without_libipt_a_dump_with_pt_still_gives_its_faults(root, arm64):
    query = "faults --list --format csv"
    assert (release_answers.ask(arm64, query, "pt.data")
            == release_answers.ask(root / "build/faultline", query, "pt.data"))
    timeline = subprocess.run([arm64, "timeline", release_answers.FIXTURES / "pt.data"],
                              capture_output=True, text=True, check=False)
    assert "libipt" in timeline.stderr


@pytest.mark.deep
def test_without_apt_the_guest_runs_the_hosts_kernel(root, tmp_path, monkeypatch):
    kernel = output_of(root / "scripts/kernel", "path", "6.12")
    release = output_of("cat", f"{kernel}/release")
    monkeypatch.setenv("KVER", release)
    monkeypatch.setenv("FAULTLINE_CACHE", str(tmp_path / "cache"))
    job = "echo $FAULTLINE_KERNEL $(uname -r); faultline record -- true"
    said = output_of("unshare", "--map-root-user", "--mount", "sh", "-ec", WITHOUT_APT, "sh",
                     kernel, root / "scripts/vm", "sh", "-ec", job, cwd=tmp_path)
    assert said == f"host {release}"
    report = output_of(root / "build/faultline", "report", "--format", "json", cwd=tmp_path)
    assert json.loads(report)["faults"]["count"] > 20
