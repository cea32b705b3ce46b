# SPDX-License-Identifier: GPL-2.0
"""The options and public headers of release 0.1.0 still hold.

As a program, it saves what they were: test_released_interface.py "$(scripts/release)"
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from release_answers import FIXTURES

INCLUDES = "".join(f"#include <{name}>\n" for name in (
    "stddef.h", "stdio.h", "faultline/control.h", "faultline/dump.h", "faultline/records.h"))
# These count what there is so far, or name the newest format.
MAY_GROW = ("FL_STREAM_COUNT", "FL_STEP_COUNT", "FL_PACKED_VERSION")


def options_of(binary):
    """Lines of a command, one of its options, and VALUE if that takes one."""
    def help_of(*command):
        return subprocess.check_output([binary, *command, "--help"], text=True)

    for line in help_of().split("Commands:\n")[1].split("\n\n")[0].splitlines():
        command = line.split()[0]
        for names, value in re.findall(r"^  ((?:-\w, )?--[\w-]+)( [A-Z])?", help_of(command), re.M):
            for name in names.split(", "):
                yield f"{command} {name}{' VALUE' if value else ''}"


def expressions_in(headers):
    """Every constant, and the place and size of every member of a structure."""
    text = re.sub(r"/\*.*?\*/", "", headers, flags=re.S)
    for name in dict.fromkeys(re.findall(r"\bFL_\w+", text)):
        if name in MAY_GROW:
            yield f"{name} > 0"
        elif f"#define {name}(" in text:
            yield f"{name}(0x12345678)"
        elif name == "FL_DUMP_MAGIC":
            yield from (f"{name}[{index}] & 0xff" for index in range(8))
        else:
            yield name
    for name, body in re.findall(r"^(struct \w+) \{(.*?)^\}", text, re.S | re.M):
        for member in re.findall(r"(\w+)(?:\[\w+\])?;", body):
            yield f"offsetof({name}, {member})"
            yield f"sizeof((({name} *)0)->{member})"
    yield from (f"sizeof({name})" for name in re.findall(r"^(enum \w+) \{", text, re.M))


def evaluate(expressions, include):
    """Lines of an expression and its value, from a program that includes those headers."""
    prints = "".join(f'printf("%s == %lld\\n", "{each}", (long long)({each}));\n'
                     for each in expressions)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["cc", "-I", include, "-x", "c", "-o", f"{scratch}/print", "-"], text=True,
                       input=f"{INCLUDES}int main(void) {{\n{prints}}}\n", check=True)
        return subprocess.check_output([f"{scratch}/print"], text=True)


def test_every_option_is_still_there(root):
    released = set((FIXTURES / "options.txt").read_text().splitlines())
    assert "record --hook VALUE" in released
    assert released - set(options_of(root / "build/faultline")) == set()


def test_every_constant_and_member_is_as_it_was(root):
    released = (FIXTURES / "headers.txt").read_text().splitlines()
    assert "offsetof(struct fl_config, pid) == 28" in released
    now = evaluate([line.split(" == ")[0] for line in released], root / "include").splitlines()
    assert set(released) - set(now) == set()


if __name__ == "__main__":
    tree = Path(sys.argv[1])
    (FIXTURES / "options.txt").write_text("\n".join(options_of(tree / "build/faultline")) + "\n")
    source = "".join(path.read_text() for path in sorted(tree.glob("include/faultline/*.h")))
    (FIXTURES / "headers.txt").write_text(evaluate(expressions_in(source), tree / "include"))
