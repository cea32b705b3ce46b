# SPDX-License-Identifier: GPL-2.0
"""Fixtures for tests that run the tool as a user would."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
# The sanitizers' usual status is 1, which would pass for an ordinary failure.
SANITIZER_OPTIONS = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}


class Faultline:
    """Runs the binary, in the test's own directory."""

    def __init__(self, path, directory):
        self.path = path
        self.directory = directory

    def __call__(self, *args, status=0, stdin=b"", text=True, env=None, timeout=120):
        """Run it and check the exit status, which is a number or a tuple of those allowed.

        With `text`, standard output must be valid UTF-8. Standard error always must.
        """
        result = subprocess.run(
            [self.path, *(arg if isinstance(arg, bytes) else str(arg) for arg in args)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.directory,
            env={**os.environ, **SANITIZER_OPTIONS, **(env or {})},
            timeout=timeout,
            check=False,
        )
        result.stderr = result.stderr.decode()
        allowed = status if isinstance(status, tuple) else (status,)
        assert result.returncode in allowed, f"{args}: status {result.returncode}\n{result.stderr}"
        if text:
            result.stdout = result.stdout.decode()
        return result

    def json(self, *args, **options):
        """The parsed output of a command run with --format json."""
        return json.loads(self(*args, "--format", "json", **options).stdout)


@pytest.fixture(scope="session")
def root():
    """The top of the checkout."""
    return ROOT


@pytest.fixture(scope="session")
def binary():
    path = Path(os.environ.get("FAULTLINE", ROOT / "build/san/faultline")).resolve()
    if not path.is_file():
        pytest.fail(f"{path} is not built: run 'make build/san/faultline'")
    return path


@pytest.fixture
def faultline(binary, tmp_path):
    return Faultline(binary, tmp_path)


@pytest.fixture(scope="session")
def helps(binary):
    """Each command's --help."""
    def of(*command):
        return subprocess.check_output([binary, *command, "--help"], text=True)

    listing = of().split("Commands:\n")[1].split("\n\n")[0]
    return {line.split()[0]: of(line.split()[0]) for line in listing.splitlines()}


def shared_directory(name):
    if not (SHARED / name).is_dir():
        pytest.skip(f"needs the public sample files in ../shared/{name}")
    return SHARED / name


@pytest.fixture(scope="session")
def shared_data():
    return shared_directory("data")


@pytest.fixture(scope="session")
def shared_views():
    return shared_directory("views")


@pytest.fixture(scope="session")
def chromium():
    """One headless Chromium for all tests, as starting it costs more than any of them."""
    from browser import Browser

    with Browser() as started:
        yield started


@pytest.fixture
def browser(chromium):
    """The same, failing the test if its page logged an error or was refused a resource."""
    yield chromium
    assert chromium.errors() == []
