# SPDX-License-Identifier: GPL-2.0
"""Installing from a clone and from the packages, then using the result outside the checkout."""

import json
import shlex
import subprocess

import pytest

KERNEL = "6.1"
# What a user would type, with none of scripts/vm's help in finding the tool or the module.
USE = """
    cd /tmp
    env -i PATH=$path faultline record -- sh -c '/bin/true; /bin/true; :'
    env -i PATH=$path faultline report --format json
"""
# A throwaway, writable copy of the guest's root, in which to run $1.
ON_WRITABLE_ROOT = """
    modprobe overlay
    mkdir /run/upper /run/work /run/root
    mount -t overlay -o lowerdir=/,upperdir=/run/upper,workdir=/run/work root /run/root
    for dir in dev proc sys tmp; do mount --rbind /$dir /run/root/$dir; done
    mount --bind . "/run/root$PWD"
    exec chroot /run/root env -u MODPROBE_OPTIONS sh -ec "$1"
"""


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    return result.stdout


def files_in(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if path.is_file()}


def check_use(output):
    report = json.loads(output)
    assert report["execs"]["count"] - report["execs"]["failed"] == 3
    assert report["faults"]["count"] > 100
    assert report["lost_events"] == 0


@pytest.fixture(scope="module")
def kernel(root):
    return root.joinpath(run(root / "scripts/kernel", "path", KERNEL).strip())


@pytest.fixture(scope="module")
def release(kernel):
    return (kernel / "release").read_text().strip()


@pytest.fixture(scope="module")
def make(root, tmp_path_factory):
    """Runs make in a clone of the last commit. Unoptimised, which builds in a third of the time."""
    clone = tmp_path_factory.mktemp("clone") / "faultline"
    run("git", "clone", root.as_uri(), clone)

    def make_in_clone(*args):
        return run("make", "-s", "-j2", "CFLAGS=-O0", *args, cwd=clone)

    make_in_clone.clone = clone
    return make_in_clone


@pytest.fixture
def in_guest(root, tmp_path):
    return lambda *command: run(root / "scripts/vm", "--kernel", KERNEL, "--no-module", "--timeout",
                                "3600", *command, cwd=tmp_path)


def test_tool_installs_without_kernel_headers(make, tmp_path):
    options = ("KDIR=/nonexistent", "PREFIX=/opt/fl", f"DESTDIR={tmp_path}")
    assert "No module" in make(*options)
    assert "tool alone" in make("install", *options)
    headers = {f"opt/fl/include/{name}" for name in files_in(make.clone / "include")}
    assert files_in(tmp_path) == {"opt/fl/bin/faultline", "opt/fl/share/man/man1/faultline.1",
                                  "opt/fl/share/bash-completion/completions/faultline", *headers}
    assert "faultline" in run(tmp_path / "opt/fl/bin/faultline", "--version")
    make("uninstall", *options)
    assert not files_in(tmp_path)


def test_clone_records_as_built_and_as_installed(make, kernel, release, in_guest, tmp_path):
    options = (f"KDIR={kernel}/headers", f"KVER={release}", f"DESTDIR={tmp_path}/staged")
    make(*options)
    make("install", *options)

    # The guest's /tmp hides the clone, so it gets what `make` left there.
    run("cp", "--parents", "build/faultline", "faultline.ko", tmp_path, cwd=make.clone)
    check_use(in_guest("sh", "-ec", "path=$PWD/build:/usr/bin" + USE))

    install = f"""
        cd {shlex.quote(str(tmp_path))}/staged
        cp -r usr /
        cp -r lib/modules /lib/
        depmod 2>/dev/null
        path=/usr/local/bin:/usr/sbin:/usr/bin
    """
    check_use(in_guest("sh", "-ec", ON_WRITABLE_ROOT, "sh", install + USE))

    make("uninstall", *options)
    assert not files_in(tmp_path / "staged")


@pytest.mark.deep
def test_packages_build_the_module_with_dkms(root, kernel, release, in_guest, tmp_path):
    """scripts/deb fails on a lintian error."""
    assert len(run(root / "scripts/deb", tmp_path).splitlines()) == 2
    # On the host DKMS would build for, and change, the running system.
    run("apt-get", "download", "dkms", cwd=tmp_path)

    install = f"""
        mkdir -p /lib/modules/{release}
        ln -sfn {shlex.quote(str(kernel))}/headers /lib/modules/{release}/build
        cp -r {shlex.quote(str(tmp_path))} /tmp/packages
        dpkg --install --no-triggers /tmp/packages/*.deb >&2
        dkms status faultline | grep '{release}.*installed' >&2
        path=/usr/sbin:/usr/bin
        {USE}
        rmmod faultline
        dpkg --purge --no-triggers faultline faultline-dkms >&2
        ! modprobe faultline
    """
    check_use(in_guest("sh", "-ec", ON_WRITABLE_ROOT, "sh", install))
