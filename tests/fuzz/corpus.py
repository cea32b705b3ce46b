# SPDX-License-Identifier: GPL-2.0
"""What each fuzzer starts from: the files in seeds/ and findings/, and some that are made here."""

import os
import shutil
import struct
import subprocess
from pathlib import Path

import zstandard

from pt import forms, programs
from pt.encoding import encode

from . import stack_seeds, story

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TARGETS = sorted(path.name.removesuffix("_fuzz.c") for path in HERE.glob("*_fuzz.c"))
SHORT_PT_FORMS = ("default", "per-cpu-zstd", "cpu-wide-cyc", "snapshot")


def install_program(symfs):
    program = programs.binary("alone")
    copy = symfs / program.relative_to("/")
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(program, copy)
    shutil.copy(program, symfs / "program")


def make_pt(seeds, symfs, short):
    install_program(symfs)
    for name, form in forms.FORMS.items():
        if form.run == "dynamic" or (short and name not in SHORT_PT_FORMS):
            continue
        sample = forms.make(form)
        sample.write(seeds / f"{name}.data")
        if not form.per_cpu:
            trace = encode(sample.slices[0].branches[:400], form.options)
            (seeds / f"{name}.pt").write_bytes(trace.data)


def synthesise(path):
    subprocess.run(["make", "-s", "-C", ROOT, "build/synth-dump"], check=True)
    subprocess.run([ROOT / "build/synth-dump", path, "60", "20"], check=True, capture_output=True)
    return path


def chunks_of(path):
    """As (type, cpu, first, last, payload), decompressed."""
    data, chunks = path.read_bytes()[16:], []
    while data:
        kind, flags, size, *place = struct.unpack_from("<4xHHIIQQ", data)
        payload, data = data[40:40 + size], data[40 + size:]
        chunks.append((kind, *place, zstandard.decompress(payload) if flags else payload))
    return chunks


def make_dump(seeds, symfs, short):
    (seeds / "story.data").write_bytes(story.dump())
    # Mutations of compressed bytes would seldom get past zstd.
    plain = story.dump()[:16]
    for kind, *place, payload in chunks_of(synthesise(seeds / "packed.data")):
        plain += story.chunk(kind, payload, *place)
    (seeds / "uncompressed.data").write_bytes(plain)
    if not short:
        install_program(symfs)
        path = forms.make(forms.FORMS["default"]).write(seeds / "with-pt.data")
        path.write_bytes(story.dump(forms.START_TSC, path.read_bytes()))


def make_codec(seeds, symfs, _):
    pages = [page.bytes() for page in story.pages(1 << 32)]
    dumps = [synthesise(symfs / "dump"), *sorted((ROOT / "tests/fixtures").glob("*.data"))]
    packed = [row[-1] for dump in dumps for row in chunks_of(dump)
              if row[0] in (story.PACKED_PAGES, story.SHAPED_PAGES)]
    for number, seed in enumerate([*pages, b"".join(pages), *packed]):
        (seeds / str(number)).write_bytes(seed)


MAKERS = {"codec": make_codec, "dump": make_dump, "pt": make_pt, **stack_seeds.MAKERS}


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
