# SPDX-License-Identifier: GPL-2.0
"""Each command's text, whole, on terminals of 80 and 120 columns."""

import pytest

from whole_text import EXPECTED, RUNS, text_of

# These need the module, act on the machine, or write a file for another program.
WITHOUT_TEXT = {"record", "mark", "selftest", "top", "prefetch", "flame", "export"}


@pytest.mark.parametrize("command", RUNS)
def test_the_text_is_as_it_was(command):
    expected = (EXPECTED / f"{command}.txt").read_text()
    assert text_of(command) == expected, "if that is meant, run tests/cli/whole_text.py"


def test_every_command_is_compared(helps):
    assert set(helps) - WITHOUT_TEXT == set(RUNS)


def test_diff_keeps_its_percentiles_at_80_columns():
    heading = text_of("diff").splitlines()[1]
    assert heading.split()[-2:] == ["P50", "P99"] and len(heading) <= 80
