# SPDX-License-Identifier: GPL-2.0
"""The module's records in a raw dump, read from include/faultline/ without the post-processor."""

import struct
from collections import defaultdict
from functools import cache
from types import SimpleNamespace

from dump_contents import chunks

INFO, PAGES, FILES, TOTALS = 1, 2, 3, 4
NO_CPU = 0xffffffff
IMAGE_SIZE = 64 << 10
PLACE, CODE, TASK, STACK_WORDS, CODE_MAP, BRIEF = 0x40, 0x50, 0x60, 0x61, 0x62, 0x80
OPERATIONS = [None, "fork", "exit", "mmap", "munmap", "mremap", "mprotect", "madvise", "brk",
              "read", "lookup", "readdir"]
FACTS = {"present": 0, "write": 1, "kernel": 5, "gup": 6, "invalid": 8, "major": 10, "in_exec": 17,
         "open": 20, "was_zero": 21, "copied": 22, "reused": 23, "was_file": 24, "refault": 25,
         "fixed_up": 26, "atomic": 27}
WORK = "reclaim:Q compact:Q readahead:Q read_bytes:Q"
EVENTS = {
    1: ("faults", "facts:I time:Q start:Q address:Q ip:Q file:I code_file:I offset:Q code_offset:Q "
        f"blocked:Q runnable:Q last_attempt:Q end:Q retries:I _:I {WORK} page_order:B advice:B"),
    2: ("attempts", "_:I time:Q start:Q"),
    3: ("waits", "depth:H cause:H time:Q start:Q woken:Q waker_pid:i waker_tid:i"),
    6: ("births", "child_tid:i time:Q birth:Q child_pid:i"),
    9: ("samples", "depth:H operation:H time:Q"),
    12: ("operations", "type:B phase_count:B fields_size:H time:Q start:Q result:q address:Q "
         "length:Q mode:I call_flags:I file:I path_size:I offset:Q new_length:Q blocked:Q "
         f"runnable:Q {WORK}"),
    13: ("programs", "fields_size:H arguments_size:H time:Q cpu_time_ns:Q argument_count:I"),
    14: ("cpu_times", "moment:I time:Q cpu_time_ns:Q io_wait:Q"),
    15: ("fills", "file:I time:Q offset:Q length:Q"),
    16: ("marks", "fields_size:H name_size:H time:Q"),
    17: ("stacks", "subject:B reason:B repeated:H time:Q subject_start:Q weight:Q code_map:Q "
         "address:Q size:I uid:I"),
}


@cache
def layout_of(fields):
    names, codes = zip(*(field.split(":") for field in fields.split()))
    return names, struct.Struct("<" + "".join(codes))


def unpack(fields, data, **more):
    """Fields that are missing from the end are zero."""
    names, layout = layout_of(fields)
    values = layout.unpack_from(data.ljust(layout.size, b"\0"))
    return SimpleNamespace(**dict(zip(names, values)), **more)


def fact_names(bits):
    return {name for name, bit in FACTS.items() if bits >> bit & 1}


class Records:
    """Has a list for each name in EVENTS. Every event has its task's pid, tid and the rest."""

    def __init__(self, dump):
        self.files, self.code_maps, self.images, self.next_page = {}, defaultdict(dict), {}, {}
        for name, _ in EVENTS.values():
            setattr(self, name, [])
        for kind, _, payload in chunks(dump):
            if kind == INFO:
                self.info = unpack("flags:I hook:I clock:I _:20s ticks_per_ms:Q", payload)
            elif kind == TOTALS:
                self.totals = unpack("_:I flags:I end_time:Q events:Q dropped:Q missed:Q "
                                     "untraced_tasks:Q unnamed_files:Q", payload)
            while payload and kind in (FILES, PAGES):
                payload = payload[(self.read_file if kind == FILES else self.read_page)(payload):]

    def path(self, file):
        return self.files[file].path if file else None

    def ns(self, ticks):
        return ticks * 1_000_000 // self.info.ticks_per_ms

    def read_file(self, data):
        file = unpack("id:I path_size:H flags:B _:9s inode:Q", data[:24])
        file.path = data[80:80 + file.path_size].decode(errors="replace")
        self.files[file.id] = file
        return 80 + file.path_size

    def read_page(self, data):
        page = unpack("_:H size:H cpu:I sequence:Q _:16s full_time:Q", data[:56], places={},
                      registers=[0] * 17)
        if page.cpu != NO_CPU and self.next_page.get(page.cpu, 0) != page.sequence:
            self.images.pop(page.cpu, None)
        self.next_page[page.cpu] = page.sequence + 1
        offset = 56
        while offset < page.size:
            kind, flags, size = struct.unpack_from("<BBH", data, offset)
            if kind & BRIEF:
                size = 16
                self.read_brief(page, data[offset:offset + size])
            elif kind >= PLACE:
                self.read_context(page, kind, flags, data[offset + 4:offset + size])
            else:
                self.read_event(page, kind, flags, data[offset:offset + size])
            offset += size
        return page.size

    def read_context(self, page, kind, flags, body):
        if kind < CODE:
            page.places[kind - PLACE] = unpack("file:I base:Q offset:Q advice:I", body)
        elif kind == TASK:
            page.task = vars(unpack("pid:i tid:i _:36s address_space:Q ns_pid:i cgroup:I", body))
            del page.task["_"]
        elif kind == STACK_WORDS:
            if flags & 1:
                self.images[page.cpu] = bytearray(IMAGE_SIZE)
            if page.cpu in self.images:
                start = int.from_bytes(body[:4], "little")
                assert start + len(body) - 4 <= IMAGE_SIZE
                self.images[page.cpu][start:start + len(body) - 4] = body[4:]
        elif kind == CODE_MAP:
            piece = unpack("_:H first:H id:Q", body[:12])
            for i, row in enumerate(struct.iter_unpack("<QQQII", body[12:]), piece.first):
                self.code_maps[piece.id][i] = row

    def read_brief(self, page, record):
        word, end, address, _ = struct.unpack("<4I", record)
        place = page.places[word >> 8 & 15]
        fault = unpack(EVENTS[1][1], b"", **page.task)
        fault.facts = fact_names(word & 3)
        if word & 3 == 3:
            fault.facts.add(("was_file", "was_zero", "copied", "reused")[word >> 5 & 3])
        fault.time = page.full_time + (end - page.full_time + 2**31) % 2**32 - 2**31
        fault.start, fault.inside = fault.time - (word >> 12), None
        fault.address = place.base + (address - place.base) % 2**32
        fault.file, fault.advice = place.file, place.advice
        self.faults.append(fault)

    def read_event(self, page, kind, flags, record):
        page.full_time = int.from_bytes(record[8:16], "little")
        if kind not in EVENTS:
            return
        name, fields = EVENTS[kind]
        used = int.from_bytes(record[6:8], "little") if name == "operations" else len(record)
        event = unpack(fields, record[4:used], flags=flags, cpu=page.cpu, **page.task)
        if name == "faults":
            event.inside, event.facts = OPERATIONS[event.facts >> 28], fact_names(event.facts)
        elif name == "operations":
            event.type = OPERATIONS[event.type]
            event.phases = list(record[used:used + 8 * event.phase_count:8])
            event.path = record[used + 8 * event.phase_count:][:event.path_size].decode()
        elif name == "programs":
            event.arguments = record[event.fields_size:][:event.arguments_size]
        elif name == "marks":
            event.name = record[event.fields_size:][:event.name_size].decode()
        elif name == "waits":
            event.tail = unpack("size:B operation:B waker_operation:B waker_context:B "
                                "waker_depth:H waker_syscall:h",
                                record[56 + (event.depth + 1) // 2 * 8:])
        elif name == "stacks":
            written = [i for i in range(17) if not event.repeated >> i & 1]
            for i, (value,) in zip(written, struct.iter_unpack("<Q", record[56:]), strict=True):
                page.registers[i] = value
            event.sp, event.ip = page.registers[7], page.registers[16]
            image, start = self.images.get(page.cpu), event.address % IMAGE_SIZE
            event.bytes = image and bytes(image[start:start + event.size] +
                                          image[:max(0, start + event.size - IMAGE_SIZE)])
        getattr(self, name).append(event)


@cache
def records_of(run, job):
    return Records(run.dump(job))


def having(events, **fields):
    return [event for event in events
            if all(getattr(event, name) == value for name, value in fields.items())]
