# SPDX-License-Identifier: GPL-2.0
"""Names and lines from ELF and DWARF, against what binutils makes of the same files."""

import os
import re
import shutil
import subprocess
from collections import namedtuple

import pytest

# It includes nothing, so it builds for i386 without that C library.
SOURCE = r"""
extern "C" int imported(int);
extern "C" int also_imported(int);
namespace shapes {
template <typename T> struct Box {
    T side;
    __attribute__((noinline)) T area(const char *) { return side * imported(side); }
};
}
extern "C" {
int (*address_of(void))(int) { return also_imported; }
static __attribute__((noinline)) int hidden(int n)
{
    return also_imported(n) + 1;
}
int __internal_alias(int n) __attribute__((alias("exported")));
int exported(int n)
{
    shapes::Box<int> box = { hidden(n) };
    return box.area("");
}
void rust(void) __asm__("_ZN4core3fmt5write17h0123456789abcdefE");
void rust(void) {}
}
"""
Place = namedtuple("Place", "name offset source line branch_name")
Instruction = namedtuple("Instruction", "address file_offset function offset")


def tool(*args):
    return subprocess.run(args, check=True, capture_output=True, text=True).stdout


def compile_library(directory, *flags):
    (directory / "sample.cc").write_text(SOURCE)
    path = directory / "libsample.so"
    tool("g++", "-g", "-O1", "-fPIC", "-shared", "-nostdlib", "-fno-exceptions", *flags,
         directory / "sample.cc", "-o", path)
    return path


def build_id(path):
    return re.search(r"Build ID: (\w+)", tool("readelf", "-n", path))[1]


def instructions(path):
    """Every instruction that objdump puts in a function or a named stub, padding aside."""
    found = []
    for line in tool("objdump", "-dFC", "--no-show-raw-insn", path).splitlines():
        if head := re.fullmatch(r"(\w+) <(.*)> \(File Offset: (\w+)\):", line):
            start, name, file_start = int(head[1], 16), head[2], int(head[3], 16)
        elif code := re.match(r" *([0-9a-f]+):\t(?!.*nop|xchg)", line):
            if not re.search(r"^\.|-0x", name):
                offset = int(code[1], 16) - start
                name = name.replace("__internal_alias", "exported")
                name = re.sub(r"::h[0-9a-f]{16}$", "", name)
                found.append(Instruction(start + offset, file_start + offset, name, offset))
    return found


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return compile_library(tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="module")
def code(library):
    return instructions(library)


@pytest.fixture
def lookup(root):
    def run(path, code, symfs="", identity="", size=0, mtime=0):
        result = subprocess.run(
            [root / "build/san/tests/symbols/lookup", path, symfs, identity, str(size), str(mtime)],
            input="".join(f"{each.file_offset:x}\n" for each in code),
            capture_output=True, text=True, check=True, timeout=60)
        places = [Place(*line.split("\t")) for line in result.stdout.splitlines()]
        assert len(places) == len(code)
        return places, result.stderr

    return run


def assert_fully_named(places, code, unstripped):
    assert [(p.name, int(p.offset)) for p in places] == [(i.function, i.offset) for i in code]
    lines = tool("addr2line", "-e", unstripped, *(hex(i.address) for i in code)).splitlines()
    expected = [re.match(r"(.*sample\.cc:\d+)?", line)[0] or ":0" for line in lines]
    assert [f"{p.source}:{p.line}" for p in places] == expected


def assert_offsets_only(places, code):
    assert [p.name for p in places] == [hex(i.file_offset) for i in code]


@pytest.mark.parametrize("flags", [
    "", "-m32", "-gdwarf-4 -gz", "-fcf-protection -Wl,-z,ibtplt,-z,now",
    "-m32 -fcf-protection -Wl,-z,ibtplt", "-Wl,-Ttext-segment=0x400000",
])
def test_every_instruction_is_named_as_binutils_names_it(lookup, tmp_path, flags):
    path = compile_library(tmp_path, *flags.split())
    code = instructions(path)
    assert {"shapes::Box<int>::area(char const*)", "core::fmt::write", "hidden", "imported@plt",
            "also_imported@plt"} <= {each.function for each in code}
    places, warnings = lookup(path, code, identity=build_id(path))
    assert_fully_named(places, code, path)
    assert not warnings


def test_lines_need_no_address_index(lookup, library, code, tmp_path):
    tool("objcopy", "-R", ".debug_aranges", library, tmp_path / "lib.so")
    assert_fully_named(lookup(tmp_path / "lib.so", code)[0], code, library)


def test_stripped_code_is_not_given_a_neighbours_name(lookup, library, code, tmp_path):
    tool("strip", library, "-o", tmp_path / "lib.so")
    places, _ = lookup(tmp_path / "lib.so", code)
    for place, each in zip(places, code):
        if each.function == "hidden":
            assert place.name == hex(each.file_offset)
            assert place.branch_name == hex(each.file_offset - each.offset)
        elif each.function == "exported":
            assert (place.name, place.source) == ("exported", "")


@pytest.mark.parametrize("place", [
    "opt/lib.debug", "opt/.debug/lib.debug", "usr/lib/debug/opt/lib.debug",
    "usr/lib/debug/.build-id/{}.debug",
])
def test_separate_debug_files(lookup, library, code, tmp_path, place):
    identity = build_id(library)
    debug = tmp_path / place.format(f"{identity[:2]}/{identity[2:]}")
    debug.parent.mkdir(parents=True)
    (tmp_path / "opt").mkdir(exist_ok=True)
    tool("objcopy", "--only-keep-debug", library, debug)
    link = [] if "build-id" in place else [f"--add-gnu-debuglink={debug}"]
    tool("objcopy", "-S", *link, library, tmp_path / "opt/lib.so")
    assert_fully_named(lookup("/opt/lib.so", code, tmp_path, identity)[0], code, library)


def test_without_a_build_id_a_debug_file_must_have_its_checksum(lookup, tmp_path):
    path = compile_library(tmp_path, "-Wl,--build-id=none")
    code = [each for each in instructions(path) if each.function == "hidden"]
    debug = tmp_path / "lib.debug"
    tool("objcopy", "--only-keep-debug", path, debug)
    tool("objcopy", "-S", f"--add-gnu-debuglink={debug}", path, tmp_path / "lib.so")
    assert_fully_named(lookup(tmp_path / "lib.so", code)[0], code, path)
    debug.write_bytes(debug.read_bytes() + b"\0")
    assert_offsets_only(lookup(tmp_path / "lib.so", code)[0], code)


def test_another_build_is_never_used(lookup, library, code):
    info = library.stat()
    size, mtime = info.st_size, int(info.st_mtime)
    for identity, cause in [(("ab" * 20, size, mtime), "build id"), (("", size + 1, mtime), "size"),
                            (("", size, mtime - 1), "modification time")]:
        places, warnings = lookup(library, code, "", *identity)
        assert_offsets_only(places, code)
        assert len(warnings.splitlines()) == 1 and f"{library}: its {cause} differs" in warnings
    assert_fully_named(lookup(library, code, "", "", size, mtime)[0], code, library)


def test_symfs_is_searched_by_name_and_by_build_id(lookup, library, code, tmp_path):
    identity = build_id(library)
    places, warnings = lookup(library, code, tmp_path, identity)
    assert_offsets_only(places, code)
    assert f"not found under {tmp_path}" in warnings
    for name in [library.name, f".build-id/{identity[:2]}/{identity[2:]}/elf"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, tmp_path / name)
        assert_fully_named(lookup(library, code, tmp_path, identity)[0], code, library)
        (tmp_path / name).unlink()


def test_what_is_not_a_whole_binary_gives_offsets(lookup, library, code, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    for name, content in [("empty", b""), ("script", b"#!/bin/sh\n"),
                          ("cut", library.read_bytes()[:100])]:
        (tmp_path / name).write_bytes(content)
    for name in ["fifo", "empty", "script", "cut", "absent", "."]:
        assert_offsets_only(lookup(tmp_path / name, code)[0], code)
