# SPDX-License-Identifier: GPL-2.0
"""The tables of files and tasks, the target cgroup, and switches that silence hooks."""

import json
import re

import pytest
from outcome import only
from ring_records import having, records_of

# To save time, `make test` runs one of these on each of its two kernels.
DEEP_KERNELS = ["6.1-rt", "6.12-rt", "7.x", "7.3", "clang", "debug"]
tables = pytest.mark.scenario("tables", kernels=["6.12", *DEEP_KERNELS])
switches = pytest.mark.scenario("switches", kernels=["6.1", *DEEP_KERNELS])

KPROBES_OFF, SUSPENDED = 2, 8
TSC = 0
UNTRACED = 8
FIRST_SEEN, LEFT = 0, 4


def paths_of(records, answer):
    return {records.path(fault.file) for fault in having(records.faults, pid=answer["pid"])}


@tables
def test_a_program_is_named_where_it_is_now(run):
    records = records_of(run, "renames")
    for answer, folder in zip(run.answers("renames", "pages"), ("stage", "live"), strict=True):
        assert {path.split("/")[-2] for path in paths_of(records, answer)
                if path and path.endswith("/pages")} == {folder}


@tables
def test_shared_anonymous_mappings_take_one_entry(run):
    records = records_of(run, "anonymous")
    only(file for file in records.files.values() if file.path.startswith("/dev/zero"))
    assert "/memfd:0 (deleted)" in paths_of(records, run.answer("anonymous", "many-files"))


@tables
def test_the_file_table_is_renewed(run):
    records = records_of(run, "renewed")
    assert len(records.files) > 32 and records.totals.unnamed_files == 0
    for number, answer in enumerate(run.answers("renewed", "pages"), 1):
        assert any(path and path.endswith(f"/{number}/pages") for path in paths_of(records, answer))


@tables
def test_each_task_is_traced_from_birth_or_counted(run):
    records = records_of(run, "family")
    refused = records.totals.untraced_tasks
    late = {time.tid for time in having(records.cpu_times, moment=FIRST_SEEN)}
    seen = {event.tid for event in records.faults + records.operations}
    with_parent = {birth.child_tid for birth in records.births if birth.flags & UNTRACED}
    assert refused > len(with_parent) > 0
    # The first process existed before the recording, so it is among those seen late.
    assert len(seen - late) + 1 + refused == run.answer("family", "family")["tasks"]


@tables
def test_a_task_is_traced_while_it_is_in_the_cgroup(run):
    records = records_of(run, "cgroup")
    before, inside, after = (json.loads(run.text(name)) for name in ("before", "inside", "after"))
    assert not having(records.faults, pid=before["pid"])
    fault = only(having(records.faults, pid=inside["pid"], address=inside["address"]))
    assert (records.path(fault.cgroup), fault.ns_pid) == ("/target/below", inside["pid"])
    times = sorted(having(records.cpu_times, pid=after["pid"]), key=lambda each: each.time)
    assert [each.moment for each in times] == [FIRST_SEEN, LEFT]
    assert not having(records.programs, pid=after["pid"])


@switches
def test_each_bad_request_gets_its_error(run):
    run.succeeded("setups")
    errors = {row["mistake"]: row["error"] for row in run.answers("setups")}
    assert {mistake: error for mistake, error in errors.items() if error != "EINVAL"} == {
        "too large": "E2BIG", "unknown field": "E2BIG", "no cgroup": "EBADF", "no pids": "EFAULT",
        "no process": "ESRCH", "mark too soon": "ENODATA", "snapshot too soon": "ENODATA",
        "no such file": "ENOENT"}


@switches
def test_no_recording_starts_with_kprobes_off(run):
    run.check_refusal("refused", "kprobes")


@switches
def test_kprobes_that_were_off_for_a_moment_are_noticed(run):
    assert records_of(run, "silenced").totals.flags == KPROBES_OFF


@switches
def test_only_a_cpu_with_a_traced_task_is_sampled(run):
    counts = [(int(busy), int(idle))
              for busy, idle in re.findall(r"LOC: +(\d+) +(\d+)", run.text("quiet.out"))]
    busy, idle = (after - before for before, after in zip(*counts))
    assert idle < busy / 4
    assert {sample.cpu for sample in records_of(run, "quiet").samples} == {0}


@pytest.mark.scenario("switches", kernels=["6.1", "7.x"])
def test_a_recording_by_the_tsc_ends_at_a_suspend(run):
    records = records_of(run, "suspended")
    ended = records.info.clock == TSC
    assert bool(records.totals.flags & SUSPENDED) == ended
    assert bool(having(records.faults, pid=run.answer("suspended", "pages")["pid"])) != ended
