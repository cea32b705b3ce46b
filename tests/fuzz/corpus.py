# SPDX-License-Identifier: GPL-2.0
"""What each fuzzer starts from: the files in seeds/ and findings/, and some that are made here."""

import os
import shutil
from pathlib import Path

from pt import forms, programs
from pt.encoding import encode

HERE = Path(__file__).resolve().parent
TARGETS = sorted(path.name.removesuffix("_fuzz.c") for path in HERE.glob("*_fuzz.c"))
SHORT_PT_FORMS = ("default", "per-cpu-zstd", "cpu-wide-cyc", "snapshot")


def make_pt(seeds, symfs, short):
    program = programs.binary("alone")
    copy = symfs / program.relative_to("/")
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(program, copy)
    shutil.copy(program, symfs / "program")
    for name, form in forms.FORMS.items():
        if form.run == "dynamic" or (short and name not in SHORT_PT_FORMS):
            continue
        sample = forms.make(form)
        sample.write(seeds / f"{name}.data")
        if not form.per_cpu:
            trace = encode(sample.slices[0].branches[:400], form.options)
            (seeds / f"{name}.pt").write_bytes(trace.data)


MAKERS = {"pt": make_pt}


def prepare(target, work, short=False):
    """Returns the directories of inputs, and the environment to run the target in."""
    made, symfs = work / "seeds", work / "symfs"
    for directory in made, symfs:
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
    if target in MAKERS:
        MAKERS[target](made, symfs, short)
    places = [made, HERE / "seeds" / target, HERE / "findings" / target]
    environment = {**os.environ, "FUZZ_SYMFS": str(symfs), "ASAN_OPTIONS": "handle_abort=1"}
    return [place for place in places if place.is_dir()], environment
