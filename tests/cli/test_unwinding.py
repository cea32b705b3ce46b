# SPDX-License-Identifier: GPL-2.0
"""The unwinder and the names of frames, on programs that run here under ptrace."""

import http.server
import os
import random
import re
import subprocess
import threading
from collections import Counter, namedtuple
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests/symbols/programs"
OPTIMISED = ["-O2", "-fomit-frame-pointer"]
Stack = namedtuple("Stack", "frames caller line")


def tool(*args, **options):
    return subprocess.run(args, check=True, capture_output=True, text=True, timeout=300, **options)


def build(directory, source, *flags, compiler=None):
    compiler = compiler or ("g++" if source.endswith(".cc") else "gcc")
    tool(compiler, *OPTIMISED, *flags, PROGRAMS / source, "-o", directory / "program")
    return directory / "program"


def backtraces(*command, warning=None, **environment):
    result = tool(ROOT / "build/san/tests/symbols/backtrace", *command,
                  env={**os.environ, "DEBUGINFOD_URLS": "", **environment})
    assert warning in result.stderr if warning else not result.stderr
    rows = [line.split("\t") for line in result.stdout.splitlines()]
    return [Stack(frames.split(";"), caller, line) for frames, caller, line in rows]


def line_of(source, mark):
    lines = (PROGRAMS / source).read_text().splitlines()
    return next(f"{source}:{n}" for n, text in enumerate(lines, 1) if f"line: {mark}" in text)


def own_frames(stack):
    """The C library's inner frames depend on its version, and on whether its symbols are here."""
    assert stack.frames[-1] != "[cut]"
    ours = r"main|handler|stop\w*|through_\w+|shop::.*|JS:.*|\[jit]"
    return [frame for frame in stack.frames if re.fullmatch(ours, frame)]


def steps(program):
    """How many instructions had a whole stack, and the verdict and leaf of each of the others."""
    *others, last = tool(ROOT / "build/san/tests/symbols/every_step", program).stdout.splitlines()
    return int(last.split()[1]), Counter(tuple(re.split("[\t;]", row)[:2]) for row in others)


@pytest.mark.parametrize("flags", [
    "", "-static", "-fcf-protection -no-pie -Wl,-z,now", "-fno-asynchronous-unwind-tables -g",
])
def test_every_instruction_has_the_calls_that_were_seen_to_be_made(tmp_path, flags):
    whole, others = steps(build(tmp_path, "calls.c", *flags.split()))
    assert whole > 800
    # Between its two adjustments of the stack pointer. No table covers it.
    assert others == {("cut", "_fini"): 1}


@pytest.mark.parametrize("flags", ["", "-fno-omit-frame-pointer"])
def test_code_with_no_table_is_cut_and_never_guessed(tmp_path, flags):
    _, others = steps(build(tmp_path, "calls.c", "-fno-asynchronous-unwind-tables", *flags.split()))
    assert {verdict for verdict, _ in others} == {"cut"}
    assert others["cut", "recurse"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("names"), "names.cc", "-g")


def assert_named_from_dwarf(stacks):
    assert [own_frames(stack) for stack in stacks] == [
        ["stop_inlined", "shop::Cart<int>::add", "main"], ["through_templates", "main"],
        ["through_libc", "main"], ["through_libc", "handler", "main"]]
    assert stacks[1].frames[1].startswith("std::transform<")
    assert [(stack.caller, stack.line) for stack in stacks[:3]] == [
        ("stop_inlined", line_of("names.cc", "inner")),
        ("through_templates", line_of("names.cc", "templates")),
        ("through_libc", line_of("names.cc", "libc"))]


def assert_named_from_symbols(stacks):
    assert [(stack.caller, stack.line) for stack in stacks] == [
        (name, ":0") for name in
        ["shop::Cart<int>::add", "through_templates", "through_libc", "through_libc"]]


def test_inlined_functions_and_the_callers_line(program):
    assert_named_from_dwarf(backtraces(program))


def test_a_static_programs_c_library_is_not_the_caller(tmp_path):
    assert_named_from_symbols(backtraces(build(tmp_path, "names.cc", "-static")))


def test_a_stripped_function_is_named_for_its_start(program, tmp_path):
    tool("strip", program, "-o", tmp_path / "stripped")
    start = re.search(r"(\w+) t through_libc", tool("nm", "-C", program).stdout)[1]
    stacks = backtraces(tmp_path / "stripped")
    assert stacks[2].caller == stacks[3].caller == f"stripped+{int(start, 16):#x}"
    assert all("[cut]" not in stack.frames for stack in stacks)


def test_minidebuginfo(program, tmp_path):
    tool("objcopy", "--only-keep-debug", program, tmp_path / "mini")
    tool("strip", "--strip-debug", tmp_path / "mini")
    tool("xz", tmp_path / "mini")
    tool("objcopy", "-S", f"--add-section=.gnu_debugdata={tmp_path}/mini.xz", program,
         tmp_path / "stripped")
    assert_named_from_symbols(backtraces(tmp_path / "stripped"))


def test_dwarf_that_dwz_has_shared_is_used_only_from_a_regular_file(program, tmp_path):
    for name in "ab":
        tool("cp", program, tmp_path / name)
    tool("dwz", "-m", tmp_path / "shared", tmp_path / "a", tmp_path / "b")
    assert_named_from_dwarf(backtraces(tmp_path / "a"))
    (tmp_path / "shared").unlink()
    os.mkfifo(tmp_path / "shared")
    assert_named_from_symbols(backtraces(tmp_path / "a"))


@pytest.fixture
def server(program):
    """A debuginfod server on loopback that has the one program, and notes what it is asked."""
    identity = re.search(r"Build ID: (\w+)", tool("readelf", "-n", program).stdout)[1]

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            started.asked.append(self.path)
            body = program.read_bytes() if self.path == f"/buildid/{identity}/debuginfo" else b""
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as started:
        started.asked = []
        threading.Thread(target=started.serve_forever, args=[0.02]).start()
        yield started
        started.shutdown()


def test_debuginfod_is_asked_only_when_the_user_names_a_server(program, server, tmp_path):
    tool("strip", program, "-o", tmp_path / "stripped")
    settings = {"DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache"), "no_proxy": "127.0.0.1"}
    assert backtraces(tmp_path / "stripped", **settings)[0].caller.startswith("stripped+0x")
    assert not server.asked
    settings["DEBUGINFOD_URLS"] = f"http://127.0.0.1:{server.server_port}"
    assert_named_from_dwarf(backtraces(tmp_path / "stripped", **settings))
    assert server.asked


@pytest.mark.parametrize("flags", [
    [], ["-ldflags=-s -w"],
    pytest.param(["-buildmode=pie", "-ldflags=-s -w"], marks=pytest.mark.deep),
])
def test_go(tmp_path, flags):
    tool("go", "build", *flags, "-o", tmp_path / "program", PROGRAMS / "names.go")
    stack, = backtraces(tmp_path / "program")
    assert stack.frames[-5:] == ["main.(*cart).add", "main.checkout", "main.main", "runtime.main",
                                 "runtime.goexit"]
    assert (stack.caller, stack.line) == ("main.(*cart).add", line_of("names.go", "inner"))


@pytest.mark.deep
def test_rust(tmp_path):
    tool("rustc", "-O", "-g", PROGRAMS / "names.rs", "-o", tmp_path / "program")
    stack, = backtraces(tmp_path / "program")
    assert re.fullmatch(r"<?names::Cart<\w+>>?::add", stack.caller)
    assert stack.line == line_of("names.rs", "inner")
    assert stack.frames[stack.frames.index(stack.caller) + 1] == "names::main"
    assert stack.frames[-1] == "_start"


@pytest.mark.parametrize("form, names, warning", [
    ("plain", ["JS:*inner", "JS:~outer app.js:1"], None),
    ("reused", ["[jit]", "JS:~outer app.js:1"], None),
    ("symlink", ["[jit]", "[jit]"], "it is a link"),
    ("hardlink", ["[jit]", "[jit]"], "it is a link"),
])
def test_jit_code(tmp_path, form, names, warning):
    stack, = backtraces(build(tmp_path, "jit.c"), form, warning=warning)
    assert own_frames(stack) == ["stop", *names, "main"]


def test_a_damaged_unwind_table_never_adds_a_function(tmp_path):
    program = build(tmp_path, "names.cc")
    true = [stack.frames for stack in backtraces(program)]
    size, offset = (int(field, 16) for field in re.search(
        r" \.eh_frame +(\w+) +\w+ +\w+ +(\w+)", tool("objdump", "-h", program).stdout).groups())
    sound, chance, cut = program.read_bytes(), random.Random(1), 0
    for _ in range(8):
        damaged = bytearray(sound)
        for _ in range(12):
            damaged[offset + chance.randrange(size)] = chance.randrange(256)
        program.write_bytes(damaged)
        for stack, frames in zip(backtraces(program), true, strict=True):
            assert set(stack.frames) <= {*frames, "[cut]"}
            cut += stack.frames[-1] == "[cut]"
    assert cut
