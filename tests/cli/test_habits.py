# SPDX-License-Identifier: GPL-2.0
"""What every command shares: help, mistakes, terminals, pipes and output files."""

import os
import re
import resource
import signal
import subprocess

import pytest

from terminal import on_terminal

LONG_NAME = "start_" + "x" * 200 + "_end"


@pytest.fixture
def stacks(tmp_path):
    path = tmp_path / "stacks.folded"
    path.write_text("".join(f"main;f{n} {n + 1}\n" for n in range(5000)))
    return path


def options_in(text):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE))


def test_help_has_every_command_and_examples_of_each(helps, root):
    declared = {name for source in (root / "postproc/cli").glob("*.c")
                for name in re.findall(r"fl_command fl_cmd_(\w+) =", source.read_text())}
    assert set(helps) == declared
    for name, text in helps.items():
        text, examples = text.split("Examples:\n")
        assert f"faultline {name}" in examples
        assert max(map(len, text.splitlines()[1:])) < 80


def test_the_man_page_agrees_with_help(helps, root):
    page = (root / "docs/faultline.1").read_text().replace(r"\-", "-")
    parts = re.split(r"^\.S[HS] (.*)\n", page, flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2]))
    remedy = "run `make man`"
    assert [name for name in sections if name.islower()] == list(helps), remedy
    for name, text in helps.items():
        shared = re.findall("FILTERS|INPUT OPTIONS", sections[name])
        body = "".join(sections[title] for title in [name, *shared])
        listed = re.findall(r"^\.TP\n.*\\fB(--[\w-]+)", body, re.MULTILINE)
        assert {"--help", *listed} == options_in(text), remedy


def test_the_man_page_renders_without_warnings(root):
    result = subprocess.run(["groff", "-man", "-ww", "-Tutf8", root / "docs/faultline.1"],
                            capture_output=True, text=True, check=True)
    assert not result.stderr and "faultline.data" in re.sub(".\b|\033.*?m", "", result.stdout)


@pytest.fixture
def complete(binary, root, tmp_path):
    def run(*words):
        script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _faultline "$1"; '
                  'printf "%s\\n" "${COMPREPLY[@]}"')
        output = subprocess.check_output(
            ["bash", "-c", script, root / "scripts/faultline.bash", binary, *words],
            text=True, cwd=tmp_path)
        return set(output.splitlines()) - {""}

    return run


def test_completion_agrees_with_help(complete, helps):
    assert complete("") == set(helps)
    for name, text in helps.items():
        assert complete(name, "--") == options_in(text)


def test_completion_knows_values(complete, tmp_path):
    (tmp_path / "a run.data").touch()
    (tmp_path / "a dir").mkdir()
    assert complete("diff", "--format", "") == {"text", "csv", "json"}
    assert complete("flame", "--of", "=", "c") == {"cpu", "calls", "callers"}
    assert complete("diff", "--kind", "anon,s") == {"anon,swap", "anon,shmem"}
    assert complete("faults", "--by", "caller,wh") == {"caller,why"}
    assert complete("faults", "--by", "dr") == {"dropped_by"}
    assert complete("hot", "--symfs", "a") == {"a dir"}
    assert complete("flame", "-o", "a") == complete("hot", "a") == {"a run.data", "a dir"}
    assert complete("diff", "--fail-above", "") == set()
    assert "bash" in complete("record", "--", "bas")


def test_version(faultline, root):
    version = re.search(r"^VERSION := (.*)", (root / "Makefile").read_text(), re.MULTILINE)[1]
    assert faultline("--version").stdout == f"faultline {version}\n"


@pytest.mark.parametrize("arguments, advice", [
    ("reprot", "did you mean 'report'?"),
    ("flamegraph", "did you mean 'flame'?"),
    ("zzz", "--help"),
    ("hot --fromat json", "did you mean --format?"),
    ("hot -pid 1", "did you mean --pid?"),
    ("hot --format", "needs a value"),
    ("hot --format xml", "text, csv, json"),
    ("hot --kind anon,major", "'major' is not one of"),
    ("hot --min-duration 50", "with a unit"),
    ("hot --pid bash", "--comm"),
    ("hot --from 2 --until 1s", "later than --from"),
    ("stacks --folded=yes", "takes no value"),
    ("diff one", "OLD NEW"),
    ("diff a b c", "--vs"),
    ("diff --vs a b", "no file is before it"),
    ("faults --by kind,colour", "'colour' is not one of"),
    ("assert --during steady", "--max-faults"),
    ("costs --by section", "'section' is not one of"),
    ("costs --from 1", "takes no filter but"),
    ("diff a b --fail-above -1", "not a percentage"),
])
def test_a_mistake_gets_one_line_of_advice(faultline, arguments, advice):
    result = faultline(*arguments.split(), status=2)
    assert advice in result.stderr and len(result.stderr.splitlines()) == 1
    assert not result.stdout


@pytest.mark.parametrize("option", ["--kallsyms /dev/null", "--symfs .", "--event cycles",
                                    "--threads 2", "--libipt-only"])
def test_an_option_that_an_input_cannot_use_is_named(faultline, stacks, option):
    result = faultline("hot", stacks, *option.split())
    assert f"{option.split()[0]} has no effect on {stacks}" in result.stderr
    assert result.stdout == faultline("hot", stacks).stdout


def test_a_missing_default_file_says_how_to_make_one(faultline):
    assert "faultline record" in faultline("report", status=1).stderr


@pytest.mark.parametrize("parent_ignores_sigpipe", [False, True])
def test_a_closed_pipe_ends_it_quietly(binary, stacks, parent_ignores_sigpipe):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([binary, "hot", stacks], stdout=writer, stderr=subprocess.PIPE,
                            restore_signals=not parent_ignores_sigpipe, check=False)
    os.close(writer)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")


@pytest.mark.parametrize("arguments", ["--version", "hot {}", "hot {} --format json"])
def test_a_full_disk_is_reported(binary, stacks, arguments):
    with open("/dev/full", "wb") as full:
        result = subprocess.run([binary, *arguments.format(stacks).split()], stdout=full,
                                stderr=subprocess.PIPE, text=True, check=False)
    assert result.returncode == 1
    assert result.stderr == "faultline: standard output: No space left on device\n"


def test_only_a_terminal_gets_colour_and_cut_names(binary, faultline, stacks):
    stacks.write_text(f"main;{LONG_NAME} 1\n")
    assert "\033[1m" in on_terminal([binary, "hot", stacks], 60)[1]
    _, plain = on_terminal([binary, "hot", stacks], 60, NO_COLOR="1")
    assert "\033" not in plain and "start_" in plain and "_end" in plain
    assert max(map(len, plain.splitlines())) == 60
    piped = faultline("hot", stacks, env={"TERM": "xterm"}).stdout
    assert "\033" not in piped and LONG_NAME in piped


def test_a_failure_leaves_the_old_output(binary, faultline, stacks, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    old = tmp_path / "out.svg"
    old.write_text("precious")
    faultline("flame", "-o", old, "absent", status=1)
    result = subprocess.run([binary, "flame", "-o", old, stacks], preexec_fn=limit_file_size,
                            capture_output=True, text=True, check=False)
    assert result.returncode == 1 and f"cannot write {old}: File too large" in result.stderr
    assert old.read_text() == "precious"
    assert set(tmp_path.iterdir()) == {old, stacks}


def test_output_keeps_links_and_modes(faultline, stacks, tmp_path):
    target, link = tmp_path / "target.svg", tmp_path / "link.svg"
    target.touch(0o600)
    link.symlink_to(target)
    faultline("flame", "-o", link, stacks)
    assert link.is_symlink() and "<svg" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o600
