# SPDX-License-Identifier: GPL-2.0
"""Runs every ```sh block of the manual, and every example in --help but those for PT.

Blocks that need the module share one guest, which also records the dumps that the others read. A
block that starts with a comment like "# Needs Intel PT hardware." is reported as skipped.
"""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / "build/docs-test"
NEEDS_HARDWARE = re.compile(r"# (Needs .*hardware.*)")
NEEDS_GUEST = re.compile(r"faultline (record|selftest)|/sys/|/proc/|\b(sudo|modprobe|insmod)\b")
# Commands that build or install the project, and what runs each: a file, and the words in it.
RUN_ELSEWHERE = {
    r"make (test|lint)": (".ci/run", "make {1}"),
    r"(?:sudo )?make ((?:un)?install)": ("tests/cli/test_install.py", 'make("{1}"'),
    r"make(?: && sudo make install)?": ("tests/cli/test_install.py", 'make("install"'),
    r"make deb|sudo apt install \./build/deb/\*\.deb": ("tests/cli/test_install.py", "scripts/deb"),
    r"scripts/setup(?: build)?": ("scripts/test", "scripts/setup test"),
    r"make (demo|demo-pt)": ("tests/cli/test_docs.py", '"{1}"'),
}
PRELUDE = "set -e -o pipefail\n"
MAKEFILE = "all:\n\t@/run/vm/busybox true\n"


@dataclass
class Block:
    name: str
    script: str

    def __post_init__(self):
        self.hardware = NEEDS_HARDWARE.match(self.script)
        self.elsewhere = []
        self.script = "".join(filter(self.is_run_here, self.script.splitlines(keepends=True)))
        self.in_guest = not self.hardware and bool(NEEDS_GUEST.search(self.script))

    def is_run_here(self, line):
        for pattern, (path, words) in RUN_ELSEWHERE.items():
            if match := re.fullmatch(pattern, line.split(" #")[0].strip()):
                self.elsewhere.append((ROOT / path, words.format(match[0], *match.groups())))
                return False
        return True


def blocks_of(page):
    text = page.read_text()
    for match in re.finditer(r"^ *```(?:sh|bash|shell|console)\n(.*?)^ *```", text, re.M | re.S):
        line = text.count("\n", 0, match.start()) + 1
        yield Block(f"{page.name}:{line}", match[1])


BLOCKS = [block for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
          for block in blocks_of(page)]


@pytest.fixture(scope="module")
def examples(binary):
    def help_of(*command):
        return subprocess.check_output([binary, *command, "--help"], text=True)

    names = re.findall(r"^  (\w+)  ", help_of(), re.M)
    return [Block(f"{name}--help:{index}", line) for name in names for index, line in enumerate(
        re.findall(r"^  ([^#\n].*\n)", help_of(name).split("Examples:")[1], re.M))
        if "--pt" not in line]


@pytest.fixture(scope="module")
def guest(examples):
    """The log of each script that ran in the guest. The dumps are left in RESULTS/dumps."""
    shutil.rmtree(RESULTS, ignore_errors=True)
    (RESULTS / "blocks").mkdir(parents=True)
    (RESULTS / "Makefile").write_text(MAKEFILE)
    # An empty page cache would slow every block that followed.
    scripts = sorted({block.script for block in BLOCKS + examples if block.in_guest},
                     key=lambda script: ("drop_caches" in script, script))
    names = {script: f"{index:03}" for index, script in enumerate(scripts)}
    for script, name in names.items():
        (RESULTS / "blocks" / name).write_text(PRELUDE + script)
    subprocess.run([ROOT / "scripts/vm", "tests/cli/doc-blocks", RESULTS], cwd=ROOT, check=True)
    return {script: RESULTS / "logs" / name for script, name in names.items()}


@pytest.fixture
def run(guest, binary, tmp_path):
    """As if in a checkout where `make demo` and the page's earlier blocks had left their dumps."""
    shutil.copytree(RESULTS / "dumps", tmp_path, dirs_exist_ok=True)
    for name in ["old.data", "new.data", "stall.data.1"]:
        shutil.copy(tmp_path / "faultline.data", tmp_path / name)
    (tmp_path / "build").mkdir()
    (tmp_path / "build/faultline").symlink_to(binary)
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    environment = {**os.environ, "PATH": f"{tmp_path / 'build'}:{os.environ['PATH']}"}

    def run_block(block):
        if block.in_guest:
            log = guest[block.script].read_text(errors="replace")
            assert log.endswith("exit status 0\n"), block.script + log[-2000:]
            return
        result = subprocess.run(["bash", "-c", PRELUDE + block.script], capture_output=True,
                                cwd=ROOT if "scripts/vm" in block.script else tmp_path,
                                env=environment, stdin=subprocess.DEVNULL, check=False)
        assert result.returncode == 0, block.script + result.stderr.decode()

    return run_block


@pytest.mark.parametrize("block", [
    pytest.param(block, id=block.name, marks=[
        pytest.mark.skip(f"{block.name}: {block.hardware[1]}")] if block.hardware else [])
    for block in BLOCKS])
def test_the_manual(run, block):
    for path, words in block.elsewhere:
        assert words in path.read_text()
    run(block)


def test_the_examples_in_help(run, examples):
    assert len(examples) > 20
    for example in examples:
        run(example)


@pytest.mark.deep
@pytest.mark.parametrize("target", ["demo", "demo-pt"])
def test_the_demos_in_a_fresh_clone(tmp_path, target):
    subprocess.run(["git", "clone", "-q", ROOT, tmp_path], check=True)
    assert "fault" in subprocess.check_output(["make", "-s", target], cwd=tmp_path, text=True)
