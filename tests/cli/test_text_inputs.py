# SPDX-License-Identifier: GPL-2.0
"""Other tools' text, as it really arrives: through pipes, editors and web pages."""

import gzip
import os
import threading

import pytest

SAMPLES = """\
job 41/42 [001] 812.000100:        300 cycles:u:
\t          401200 step+0x10 (/bin/job)
\t          401100 main+0x20 (/bin/job)

job 41/42 [001] 812.000200:        500 cycles:k:
\t          401100 main+0x24 (/bin/job)

"""
DTRACE = """\

              job`step+0x10
              job`main+0x20
              300

              job`main+0x24
              500
"""
TEXTS = {
    "samples": (SAMPLES, {"job;main;step": "300", "job;main": "500"}),
    "folded": ("job;main;step 300\njob;main 500\n", {"job;main;step": "300", "job;main": "500"}),
    "dtrace": (DTRACE, {"job`main;job`step": "300", "job`main": "500"}),
    "flat": (" ".join(DTRACE.split()), {"job`main;job`step": "300", "job`main": "500"}),
    "bpftrace": (
        "Attaching 1 probe...\n^C\n\n@[job, \n    step+16\n    main+32\n]: 300\n"
        "@[\n\t401100 main+36 (/bin/job)\n, job]: 500\n",
        {"job;main;step": "300", "job;main": "500"},
    ),
    "bcc": (
        "Sampling at 49 Hertz of all threads by user + kernel stack... Hit Ctrl-C to end.\n^C\n"
        "    step\n    main\n    -                job (41)\n        300\n\n"
        "    --\n    b'main'\n    -                job (41)\n        500\n",
        {"job;main;step": "300", "job;main": "500"},
    ),
    "function_graph": (
        "# tracer: function_graph\n#\n 0)               |  main() {\n"
        " 0)   0.300 us    |    step();\n 0)   0.800 us    |  }\n",
        {"main;step": "300", "main": "500"},
    ),
    "branches": (
        "7/7 5.000000100: 1 branches:u: tr strt 0 [unknown] ([unknown]) => 10 main+0x0 (job)\n"
        "7/7 5.000000600: 1 branches:u: call 14 main+0x4 (job) => 20 step+0x0 (job)\n"
        "7/7 5.000000900: 1 branches:u: return 24 step+0x4 (job) => 19 main+0x9 (job)\n",
        {"main;step": "300", "main": "500"},
    ),
}
HABITS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "no final newline": lambda text: text.rstrip(),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n \n"),
    "tabs expanded": lambda text: text.expandtabs(),
    "no-break spaces": lambda text: text.expandtabs().replace("  ", "\xa0 "),
    "prompts": lambda text: f"$ head -n 20\nme@box:~/a$ tail -n 9\n{text}\n[root@box ~]# ",
    "comments": lambda text: "# ========\n# cpus : 8\n#\n" + text,
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip in two parts": lambda text: b"".join(
        gzip.compress(part.encode()) for part in (text[:20], text[20:])
    ),
}


def fold(faultline, text, *options, warning=None):
    result = faultline("stacks", "--folded", *options, "-", stdin=text)
    assert warning in result.stderr if warning else not result.stderr
    return dict(line.rsplit(" ", 1) for line in result.stdout.splitlines())


@pytest.mark.parametrize("form", TEXTS)
def test_ordinary_files_read_as_clean_ones(faultline, form):
    text, expected = TEXTS[form]
    for name, habit in HABITS.items():
        assert fold(faultline, habit(text)) == expected, name


@pytest.mark.parametrize("form", TEXTS)
def test_unreadable_lines_are_counted_and_the_first_is_shown(faultline, form):
    text, expected = TEXTS[form]
    text = f"\nMy profile\x1b[2J\n{text}\nnot\0text\n"
    warning = "My profile\\x1b[2J (2 unreadable lines skipped)"
    assert fold(faultline, text, warning=warning) == expected
    assert "line 2: " in faultline("check", "-", stdin=text, status=1).stderr


def test_frames_of_a_damaged_header_join_no_other_stack(faultline):
    text = SAMPLES + "job 41/4###\n\t          401300 stray+0x1 (/bin/job)\n"
    assert fold(faultline, text, warning="line 8: ") == TEXTS["samples"][1]


@pytest.mark.parametrize(
    "header, root, weight",
    [
        ("Web Content 2  4100/4102 [001] 812.5: 7 cycles:ppp:", "Web_Content_2-4100/4102", 7),
        ("kworker/0:1-ev 12 [000] 9999999999.000001: cpu-clock:", "kworker/0:1-ev-?/12", 1),
        ("[a] [3] 9/10 [003] 1.5: 3 cpu/event=0x3c,umask=0/u:", "[a]_[3]-9/10", 3),
        ("123 5/6 K 1.5: 9223372036854775808 cycles:", "123-5/6", 2**63),
        ("worker 2  4100 cpu-clock:", "worker_2-?/4100", 1),
        ("worker 2  4100     250000 cpu-clock:", "worker_2-?/4100", 250000),
        ("a: b 5/6 1.5: sched:sched_switch: prev=x:1 [120] 2.5: S ==> next=y", "a:_b-5/6", 1),
        ("job 2 5/6", "job_2-5/6", 1),
    ],
)
def test_sample_headers(faultline, header, root, weight):
    text = f"{header} \n\t          401100 main+0x20 (/bin/job)\n"
    assert fold(faultline, text, "--by", "tid") == {f"{root};main": str(weight)}


@pytest.mark.parametrize(
    "frame, function",
    [
        ("f+0xffff018fd5dce000 (/my dir/lib (1).so)", "lib (1).so`f"),
        ("f+0x123456789abcdef0123 (/a/b (deleted))", "b (deleted)`f"),
        ("P<void (int; 'x')>::operator+(P&)+0x1 (/b)", "b`P<void (int; 'x')>::operator+(P&)"),
        ("<[u8; 4] as core::fmt::Debug>::fmt (/b)", "b`<[u8; 4] as core::fmt::Debug>::fmt"),
        ("f(int, char (&) [3])", "f(int, char (&) [3])"),
        ("do_read+0x1 ([kernel.kallsyms])", "kernel`do_read"),
        ("[unknown] ([unknown])", "[unknown]"),
    ],
)
def test_names_stay_whole(faultline, frame, function):
    header = "  cc1 5 1.5: 1 cycles:"
    for text in f"{header}\n\t  401100 {frame}\n", f"{header} {0x401100:16x} {frame}\n":
        assert [row["function"] for row in faultline.json("hot", "-", stdin=text)] == [function]


def test_only_frame_follows_arguments_and_addresses(faultline):
    kernel = "ffffffff81a00000 __schedule+0x2e ([kernel.kallsyms])"
    tracepoint = f"  dd 3 [000] 1.5: sched:sched_switch: a=1 b (c) {kernel}\n"
    assert fold(faultline, tracepoint * 2) == {"dd;__schedule": "2"}
    data_address = f"  dd 3 1.5: 1 page-faults: {0x7F00:16x} buffer (/b) {kernel}\n"
    assert fold(faultline, data_address) == {"dd;__schedule": "1"}
    assert fold(faultline, "  dd 3 1.5: syscalls:sys_enter_read: fd: 0x3, 12 bad\n") == {"dd": "1"}


def test_samples_with_no_time_or_call_graph_and_little_padding(faultline):
    text = "job 4242 401011 add (/bin/job)\n   job  4242    401011 add (/bin/job)\n"
    assert fold(faultline, text) == {"job;add": "2"}


def test_event_types(faultline):
    text = SAMPLES + "job 41/42 812.1: 9 page-faults:u:\n\t 401 touch (/bin/job)\n"
    assert fold(faultline, text, warning="not page-faults") == TEXTS["samples"][1]
    assert fold(faultline, text, "--event", "page-faults:k") == {"job;touch": "9"}
    refusal = faultline("hot", "--event", "nope", "-", stdin=text, status=1).stderr
    assert "has no nope events; --event can be: cycles, page-faults" in refusal


def test_both_kinds_of_core_are_one_event(faultline):
    text = (
        "job 7 1.0: 1 cpu_atom/cycles/P:\n\t4010 boot (/j)\n\n"
        "job 7 1.1: 99 cpu_core/cycles:u/:\n\t4110 work (/j)\n"
    )
    both = {"job;boot": "1", "job;work": "99"}
    assert fold(faultline, text) == fold(faultline, text, "--event", "cycles") == both
    assert fold(faultline, text, "--event", "cpu_atom/cycles/") == {"job;boot": "1"}


def test_a_fault_tracepoint_gives_its_instruction(faultline):
    header = "q 7 [000] 1.000000: exceptions:page_fault_"
    user = f"{header}user: address=0x1000 ip=0x4010 error_code=0x6\n"
    assert fold(faultline, user, "--annotate", "addrs") == {"q;[unknown <4010>]": "1"}
    assert faultline.json("events", "-", stdin=user)[0]["address"] == "0x1000"
    kernel = f"{header}kernel: address=0x1000 ip=clear_user error_code=0x2\n"
    assert fold(faultline, kernel, "--annotate", "kernel") == {"q;clear_user_[k]": "1"}


def test_kallsyms_names_the_kernel_frames_that_have_no_name(faultline, tmp_path):
    (tmp_path / "good").write_text("ffffffff81000008 T aa\nffffffff81000100 T bb\n")
    (tmp_path / "hidden").write_text("0000000000000000 T aa\n0000000000000000 T bb\n")
    perf = "q 7 1.0: 1 cpu-clock:\n\tffffffff81000010 [unknown] ([kernel.kallsyms])\n"
    for text in perf, "@[q, \n    0xffffffff81000010\n]: 1\n":
        assert fold(faultline, text, "--kallsyms", "good") == {"q;aa": "1"}
        assert fold(faultline, text, "--kallsyms", "hidden", warning="hidden") == fold(
            faultline, text)
        assert "absent" in faultline("hot", "--kallsyms=absent", "-", stdin=text, status=1).stderr


def test_rust_names_lose_their_escapes(faultline):
    name = "_$LT$app..Db$u20$as$u20$app..Load$GT$::load::h0123456789abcdef"
    text = f"app 7 1.0: 1 cpu-clock:\n\t4010 {name}+0x10 (/bin/app)\n"
    assert fold(faultline, text) == {"app;<app::Db as app::Load>::load": "1"}


def test_branches_are_found_after_many_samples(faultline):
    sample = "7/7 5.000000100: 50 branch-misses:u:                0             4005 f+0x5 (/q)\n"
    text, expected = TEXTS["branches"]
    assert fold(faultline, sample * 1100 + text, warning="not branch-misses") == expected


def test_bpftrace_maps(faultline):
    text = (
        "@total: 9\n@hits[job]: 4\n"
        "@stacks[\n        clear_page+7\n, \n        touch+17\n        0x401000\n, job, 42]: 5\n"
        "@stacks[, , idle, 0]: 3\n"
    )
    stacks = {"job_42;0x401000;touch;clear_page": "5", "idle_0": "3"}
    assert fold(faultline, text, warning="only the @stacks events, and not @hits") == stacks
    assert fold(faultline, text, "--event", "@hits") == {"job": "4"}
    cut = text + "@stacks[\n        main+1\n"
    assert fold(faultline, cut, "--event", "@stacks", warning="has no value") == stacks


def test_bcc_tools(faultline):
    banner = 'Tracing 1 functions for "submit_bio"... Hit Ctrl-C to end.\n^C\n'
    stackcount = "  submit_bio\n  vfs_read\n{}    7\n\nDetaching...\n"
    assert fold(faultline, banner + stackcount.format("")) == {"vfs_read;submit_bio": "7"}
    by_process = stackcount.format("    my job [42]\n")
    assert fold(faultline, by_process, "--by", "pid") == {"my_job-42;vfs_read;submit_bio": "7"}
    off_cpu = "Tracing off-CPU time (us) of all threads\n" + TEXTS["bcc"][0]
    assert "the weight in us" in faultline("stacks", "-", stdin=off_cpu).stdout


def test_fractional_and_huge_counts(faultline):
    assert fold(faultline, "a;b 0.25\na;c 1.5e3\na;b .5\n") == {"a;b": "0.75", "a;c": "1500"}
    assert fold(faultline, f"a;b {2**64 - 2}\n") == {"a;b": str(2**64 - 2)}
    assert fold(faultline, f"a;b 1\na;c {2**64}\n", warning="line 2: ") == {"a;b": "1"}
    assert fold(faultline, f"a;b {2**63}\n" * 3, warning="warning") == {"a;b": str(2**64 - 1)}
    assert fold(faultline, "a;b 1\na;c -4\n", warning="line 2: ") == {"a;b": "1"}


def test_names_that_look_like_prompts(faultline):
    stacks = ["C# app", "100% cpu;main", "#1 worker;main", "tmp$ job;main", "user@1000 %;main"]
    assert set(fold(faultline, "".join(f"{stack} 5\n" for stack in stacks))) == set(stacks)


def test_dtrace_keys_and_names_with_blanks(faultline):
    text = "  job\n" + " " * 14 + "job`P<int, 4 >::run()+0x4\n\n" + " " * 14 + "0x401000\n 12\n"
    assert fold(faultline, text) == {"job;0x401000;job`P<int, 4 >::run()": "12"}
    assert fold(faultline, DTRACE + "  a`b+0x1\n", warning="has no count") == TEXTS["dtrace"][1]


def test_dtrace_keys_of_a_tuple(faultline):
    text = f"\n  {'job':<50} {4242:>8}\n{DTRACE}"
    assert fold(faultline, text) == {"job_4242;job`main;job`step": "300", "job`main": "500"}


def test_stack_depth_limit(faultline):
    text = "a;b 1\n" + "f;" * 1_000_000 + "f 5\n"
    assert fold(faultline, text, warning="limit of 1,000,000 frames") == {"a;b": "1"}


def test_named_pipe(faultline, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[SAMPLES], daemon=True).start()
    assert faultline("stacks", "--folded", "pipe").stdout == "job;main 500\njob;main;step 300\n"


def test_damaged_gzip(faultline):
    packed = gzip.compress(b"a;b 1\n" * 1000)
    assert fold(faultline, packed[:-4], warning="cut short") == {"a;b": "1000"}
    faultline("check", "-", stdin=packed[:-4], status=1)
    flipped = packed[:-8] + bytes([packed[-8] ^ 1]) + packed[-7:]
    result = faultline("stacks", "-", stdin=flipped, status=1)
    assert "damaged gzip data" in result.stderr and not result.stdout


@pytest.mark.parametrize(
    "content, cause",
    [
        (None, "No such file or directory; check the name"),
        (b"", "is empty; check"),
        (b"Dear reader,\nthis is 1 of 2\nletters.\n", "unknown format; give"),
        (b"[    1.234567] usb 1-1: new device\n[    1.300000] eth0: link up\n", "unknown format"),
        (b"  bash-12  [000] d..2.  1.234567: sched_switch: prev_comm=bash\n", "unknown format"),
        (bytes(range(256)) * 4, "unknown format"),
        (b"\xfd7zXZ\0\0", "xzcat"),
        (b"\x7fELF\2\1\1\0", "is a program"),
        (b"a 7 1.5: 1 branches:u:  14 f+0x4 (/b) => 20 g+0x0 (/b)\n", "-F +flags"),
        (b"# tracer: nop\n#\n  a-12 [000] d..2. 1.2: sched_switch: x\n", "only function_graph"),
        (b"# tracer: function_graph\n 0) main() {\n 0) }\n", "funcgraph-duration"),
        (b"# Samples: 9  of event 'cycles'\n  50.00%  job  job  [.] main 2\n", "`perf report`"),
        (b" Performance counter stats for 'ls':\n\n 95 page-faults 1\n", "`perf stat`"),
        (b'{"traceEvents": []}', "JSON trace"),
        (b"@ns[job]:\n[4, 8)   12 |@@@@@@    |\n", "bpftrace histogram"),
        (b"[10:00:00] Top 10 stacks with outstanding allocations:\n", "memleak"),
    ],
)
def test_what_cannot_be_read_gets_one_line(faultline, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "input").write_bytes(content)
    (line,) = faultline("hot", "input", status=1).stderr.splitlines()
    assert line.startswith("faultline: input: ") and cause in line


def test_no_room_to_spool(faultline):
    result = faultline("hot", "-", stdin=SAMPLES, env={"TMPDIR": "absent"}, status=1)
    assert "absent: No such file or directory; set TMPDIR" in result.stderr
