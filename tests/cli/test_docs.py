# SPDX-License-Identifier: GPL-2.0
"""Runs every ```sh block of the manual, and every example in --help but those for PT.

Most read a dump that a guest has just recorded. Those that need the module themselves share one
guest, in `make test-deep`, as they take over a minute. A block that starts with a comment like
"# Needs Intel PT hardware." is never run: only its syntax, commands and options are checked.
"""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DUMP_NAMES = "faultline.data old.data new.data cold.data warm.data stall.data.1".split()
NEEDS_HARDWARE = re.compile(r"# Needs .*hardware")
OPTION = re.compile(r"(?<= )--?[a-z][a-z-]*")
NEEDS_GUEST = re.compile(r"faultline (record|selftest|top)|/sys/|/proc/|\b(sudo|modprobe|insmod)\b")
# Commands that build or install the project, and what runs each: a file, and the words in it.
RUN_ELSEWHERE = {
    r"make (test|lint)": (".ci/run", "make {1}"),
    r"(?:sudo )?make ((?:un)?install)": ("tests/cli/test_install.py", 'make("{1}"'),
    r"make(?: && sudo make install)?": ("tests/cli/test_install.py", 'make("install"'),
    r"make deb": ("tests/cli/test_install.py", "scripts/deb"),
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
        self.starts_guest = self.script.startswith("scripts/vm")
        self.in_guest = not (self.hardware or self.starts_guest) and NEEDS_GUEST.search(self.script)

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
def examples(helps):
    return [Block(f"{name}--help:{index}", line) for name, text in helps.items()
            for index, line in enumerate(
                re.findall(r"^  ([^#\n].*\n)", text.split("Examples:")[1], re.M))
            if "--pt" not in line]


def run_in_guest(name, scripts):
    """Returns a folder that has a new faultline.data, and the log of the Nth script as logs/N."""
    results = ROOT / "build/docs-test" / name
    shutil.rmtree(results, ignore_errors=True)
    (results / "blocks").mkdir(parents=True)
    (results / "Makefile").write_text(MAKEFILE)
    for index, script in enumerate(scripts):
        (results / f"blocks/{index:03}").write_text(PRELUDE + script)
    subprocess.run([ROOT / "scripts/vm", "tests/cli/doc-blocks", results], cwd=ROOT, check=True)
    return results


@pytest.fixture(scope="module")
def dump():
    return run_in_guest("dump", []) / "faultline.data"


@pytest.fixture
def run(dump, binary, tmp_path):
    """As if in a checkout where `make demo` and the page's earlier blocks had left their dumps."""
    for name in DUMP_NAMES:
        shutil.copy(dump, tmp_path / name)
    (tmp_path / "build").mkdir()
    (tmp_path / "build/faultline").symlink_to(binary)
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    environment = {**os.environ, "PATH": f"{tmp_path / 'build'}:{os.environ['PATH']}"}

    def run_block(block):
        result = subprocess.run(["bash", "-c", PRELUDE + block.script], capture_output=True,
                                cwd=ROOT if block.starts_guest else tmp_path,
                                env=environment, stdin=subprocess.DEVNULL, check=False)
        assert result.returncode == 0, block.script + result.stderr.decode()

    return run_block


def marks_of(block):
    return [pytest.mark.deep] if block.starts_guest else []


@pytest.mark.parametrize("block", [pytest.param(block, id=block.name, marks=marks_of(block))
                                   for block in BLOCKS if not (block.in_guest or block.hardware)])
def test_the_manual(run, block):
    for path, words in block.elsewhere:
        assert words in path.read_text()
    run(block)


@pytest.mark.parametrize("block", [pytest.param(block, id=block.name)
                                   for block in BLOCKS if block.hardware])
def test_the_spelling_of_commands_that_need_hardware(helps, block):
    subprocess.run(["bash", "-n", "-c", block.script], check=True)
    for command, arguments in re.findall(r"\bfaultline (\w+)(.*)", block.script):
        used = OPTION.findall(arguments.split(" -- ")[0])
        assert set(used) <= set(OPTION.findall(helps[command]))


def test_the_examples_in_help(run, examples):
    assert len(examples) > 20
    for example in examples:
        if not example.in_guest:
            run(example)


@pytest.mark.deep
def test_the_commands_that_record(examples):
    # An empty page cache would slow every script that followed.
    scripts = sorted({block.script for block in BLOCKS + examples if block.in_guest},
                     key=lambda script: ("drop_caches" in script, script))
    results = run_in_guest("recording", scripts)
    for index, script in enumerate(scripts):
        log = (results / f"logs/{index:03}").read_text(errors="replace")
        assert log.endswith("exit status 0\n"), script + log[-2000:]


@pytest.mark.deep
@pytest.mark.parametrize("target", ["demo", "demo-pt"])
def test_the_demos_in_a_fresh_clone(tmp_path, target):
    subprocess.run(["git", "clone", "-q", ROOT, tmp_path], check=True)
    assert "fault" in subprocess.check_output(["make", "-s", target], cwd=tmp_path, text=True)


@pytest.mark.parametrize("command", ["faults", "execs", "ops", "waits"])
def test_each_column_of_a_list_is_described_once(faultline, command):
    def described(page, heading):
        text = (ROOT / "docs" / page).read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
        return [key for row in re.findall(r"^\| (`.*?) \|", text, re.M)
                for key in re.findall(r"`(\w+)`", row)]

    dump = ROOT / "tests/fixtures/0.1.0/packed.data"
    columns = faultline(command, "--list", "--format", "csv", dump).stdout.split()[0].split(",")
    own = described(f"{command}.md", "Columns")
    keys = described("tables.md", "Lists") + own
    assert [column for column in columns if keys.count(column) != 1] == []
    assert set(own) <= set(columns)
