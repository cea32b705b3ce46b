# SPDX-License-Identifier: GPL-2.0
"""`top`, on a terminal and off one, against jobs whose faults and execs are known."""

import json
import re
from collections import Counter

import pytest

from outcome import only, where

in_tmux = pytest.mark.scenario("top", kernels=["6.12"])
printed = pytest.mark.scenario("top_printed", kernels=["6.12"])

PAGES = 3000
EXECS = 1 + 5 * 20
EXECS_PAST_HISTORY = 1 + 40 * 20
SHOWN_NAME = r"a\x1b]2;obeyed\x07b"
GROUPINGS = ["programs", "cgroups", "files", "kinds", "whys", "callers"]


def screen(run, name):
    return run.text(f"{name}.screen")


def count_in(text, name):
    """The first figure of the row that has this name."""
    row = only(line for line in text.splitlines()[:15] if re.search(rf"^ +[\d,]+ .* {name}", line))
    return int(row.split()[0].replace(",", ""))


def table_counts(text):
    rows = text.split("SHARE")[1].split("\n\n")[0].splitlines()[1:]
    return [int(row.split()[0].replace(",", "")) for row in rows]


def json_lines(run, job):
    run.succeeded(job)
    return [json.loads(line) for line in run.text(f"{job}.out").splitlines()]


def faults_in_file(line, ending):
    return sum(group["count"] for group in line["groups"] if group["file"].endswith(ending))


@in_tmux
def test_the_screen_has_the_job_s_totals(run):
    assert count_in(screen(run, "files"), r".*\.map") == PAGES
    assert count_in(screen(run, "callers"), "fill_pages  top_job.c:13") == PAGES
    assert count_in(screen(run, "kinds"), "Execs") == 1
    assert "lost" not in screen(run, "kinds")


@in_tmux
def test_the_total_is_the_kernel_s_count_and_the_saved_dump_s(run):
    def counted(name):
        # minflt, cminflt, majflt and cmajflt.
        return sum(map(int, run.text(name).rsplit(")")[-1].split()[7:11]))

    shown = count_in(screen(run, "kinds"), "Faults")
    dump = run.file("saved.1")
    dump.check_accounts()
    assert shown == len(dump.faults)
    assert shown == counted("stat-after") - counted("stat-before")


@in_tmux
def test_every_grouping_adds_up_and_can_be_sorted(run):
    total = count_in(screen(run, "kinds"), "Faults")
    whole = [name for name in GROUPINGS if not re.search(r"\(\d+ of \d+\)", screen(run, name))]
    assert len(whole) >= 3
    for name in whole:
        assert sum(table_counts(screen(run, name))) == total
    counts = table_counts(screen(run, "by-count"))
    assert len(counts) > 1 and counts == sorted(counts, reverse=True)


@in_tmux
def test_a_pause_holds_the_screen_and_a_story_opens(run):
    assert screen(run, "paused") == screen(run, "still-paused")
    assert "PAUSED" not in screen(run, "resumed")
    story = screen(run, "story")
    assert story.splitlines()[1].startswith("Exec: ") and "teardown" in story


@in_tmux
def test_names_stay_text(run):
    for name in ("programs", "files", "story"):
        assert SHOWN_NAME in screen(run, name)
    assert "obeyed" not in run.text("state-after")


@in_tmux
def test_it_follows_the_terminal_s_size(run):
    for name, lines in ("wide", 40), ("restored", 24):
        shown = screen(run, name).splitlines()
        assert len(shown) == lines and "q quit" in shown[-1]
    assert "warning" not in screen(run, "quit")


@in_tmux
def test_the_terminal_is_put_back_with_the_totals_in_it(run):
    assert run.status("top") == 0
    assert run.text("modes-before") == run.text("modes-after")
    assert run.text("state-during").split() == ["1", "0"]
    assert run.text("state-after").split()[:2] == ["0", "1"]
    total = count_in(screen(run, "kinds"), "Faults")
    assert f"Faults   {total:,} " in screen(run, "quit")
    assert re.search(rf"% +{PAGES:,} .*\.map$", screen(run, "quit"), re.M)


@in_tmux
def test_it_ends_with_its_terminal(run):
    assert run.text("after-hang-up").strip() == "0"


@printed
def test_the_intervals_are_back_to_back_and_add_up(run):
    lines = json_lines(run, "lines")
    assert len(lines) > 1 and lines[0]["start_ns"] == 0 and lines[-1]["lost_events"] == 0
    for earlier, later in zip(lines, lines[1:]):
        assert earlier["start_ns"] + earlier["duration_ns"] == later["start_ns"]
    assert sum(faults_in_file(line, "/mapped") for line in lines) == PAGES
    assert sum(line["execs"]["count"] for line in lines) == EXECS
    for line in lines:
        assert sum(group["count"] for group in line["groups"]) == line["faults"]["count"]


@printed
def test_its_rows_are_those_of_the_offline_command(run):
    live = Counter()
    for line in json_lines(run, "lines"):
        live.update({group["file"]: group["total_ns"] for group in line["groups"]})
    offline = run.file("whole.1").json("faults", "--by", "file")
    assert live == {group["file"]: group["total_ns"] for group in offline}


@printed
def test_a_full_history_keeps_the_latest(run):
    run.succeeded("wrapped")
    dump = run.file("recent.1")
    dump.text("check")
    assert 0 < len(dump.execs) < EXECS_PAST_HISTORY
    assert dump.execs[-1]["argv"] == ["/tmp/bin/relay", "I" * 19]
    assert not where(dump.execs, path="/tmp/bin/exec_loop")
    assert re.search(r"overwritten", dump.text("report"))


@printed
def test_what_a_full_ring_dropped_is_counted(run):
    last = json_lines(run, "lossy")[-1]
    assert 0 < faults_in_file(last, "/mapped") < PAGES
    assert faults_in_file(last, "/mapped") + last["lost_events"] >= PAGES
    assert "raise --buffer-size" in run.errors("lossy")


@printed
def test_a_command_keeps_its_status_and_stays_out_of_the_tables(run):
    assert run.status("text") == 7
    assert '"pages"' in run.errors("text") and '"pages"' not in run.text("text.out")
    last = run.text("text.out").split("From ")[-1]
    assert int(re.search(r"% +([\d,]+) .* anon", last)[1].replace(",", "")) >= 700


@printed
def test_what_goes_wrong_ends_it_plainly(run):
    run.check_refusal("absent", "no-such-program", "not found")
    assert run.text("absent.out") == ""
    assert run.text("reader-gone.out").startswith("From 0.000 s")
    assert run.errors("reader-gone") == ""


@pytest.mark.scenario("top_stalled", needs="FUSE_FS", kernels=["6.12"])
def test_a_stuck_file_system_costs_only_its_symbols(run):
    last = json_lines(run, "top")[-1]
    assert "fuse/top_job: its file system does not answer" in run.errors("top")
    assert faults_in_file(last, "/mapped") == PAGES and last["lost_events"] == 0


@pytest.mark.scenario("top_memory", deep=True, cpus=1, kernels=["6.12"])
def test_memory_is_flat_over_100_000_processes(run):
    def kilobytes(part):
        return sum(map(int, re.findall(r"RssAnon:\s*(\d+)", run.text(f"memory-{part}"))))

    last = json_lines(run, "top")[-1]
    assert last["execs"]["count"] >= 100_000 and last["lost_events"] == 0
    # Keeping 32 bytes for each of the last 70,000 would break this.
    assert kilobytes(9) - kilobytes(2) < 2048
