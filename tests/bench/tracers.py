# SPDX-License-Identifier: GPL-2.0
"""faultline and its peers, each set up for fault latency, and a way to run them in a guest.

KERNELS="6.1 6.12" names the kernels, and ONLY=REGEX picks tracers by name.
"""

import json
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOL = ROOT / "build/faultline"
KERNELS = os.environ.get("KERNELS", "6.1 6.12").split()

# Everything runs in tmpfs. A tracer writes the file "trace", which is then handed to the host.
PREAMBLE = f"""set -e
results=$PWD
TIMEFORMAT='cpu %3U %3S'
cd /tmp
cp {shlex.quote(str(ROOT))}/build/bench/{{load,peer,peer.bpf.o}} .
cp {shlex.quote(str(TOOL))} /bin/true .
cp -L --parents /etc/ld.so.cache $(ldd true | grep -o '/[^ ]*') .
PATH=/tmp:/usr/sbin:/usr/bin
"""


def output_of(*command):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE,
                          errors="replace").stdout


def report_of(dump):
    """Its warnings are of the guest's binaries, which no benchmark needs named."""
    done = subprocess.run([TOOL, "report", "--format", "json", dump], capture_output=True,
                          text=True, errors="replace", check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


@dataclass(frozen=True)
class Tracer:
    name: str
    command: str = "{load}"
    before: str = ":"
    after: str = ":"

    def faults_seen(self, run):
        """None for a set-up that is not meant to see the load's faults."""
        return None


class Faultline(Tracer):
    def faults_seen(self, run):
        return run.report["faults"]["count"]


class Ftrace(Tracer):
    def faults_seen(self, run):
        events = output_of("trace-cmd", "report", "-R", "-F", "funcgraph_exit", "-i", run.trace)
        return events.count("funcgraph_exit:")


class Bpftrace(Tracer):
    def faults_seen(self, run):
        return sum(map(int, re.findall(r"^\[.*[)\]] +(\d+) \|", run.log, re.MULTILINE)))


class Libbpf(Tracer):
    def faults_seen(self, run):
        return int(re.search(r"^recorded (\d+)", run.log, re.MULTILINE)[1])


class Perf(Tracer):
    def faults_seen(self, run):
        events = output_of("perf", "script", "--force", "-F", "event", "-i", run.trace)
        return events.count("bench:fault_end")


class PerfStacks(Tracer):
    """It cannot keep up with the loop, so what it saw is its samples and what it says it lost."""

    def faults_seen(self, run):
        lost = output_of("perf", "script", "--force", "--show-lost-events", "-G", "-F", "event",
                         "-i", run.trace)
        return lost.count("page-faults") + sum(map(int, re.findall(r"lost (\d+)", lost)))


def faultline(options=""):
    return Faultline(f"faultline {options}".strip(),
                     f"faultline record -o trace {options} -- {{load}}")


def ftrace(name, options=""):
    return Ftrace(name, f"trace-cmd record -o trace -b 4096 -p function_graph -l handle_mm_fault "
                  f"{options} {{load}}", after="trace-cmd reset")


UNTRACED = Tracer("no tracer", before="rmmod faultline", after='insmod "$FAULTLINE_MODULE"')
FAULTLINE = faultline()
FTRACE = ftrace("ftrace function_graph")
FTRACE_EVENTS = ftrace("ftrace, with address and scheduler events",
                       "-e page_fault_user -e sched_switch -e sched_waking")
BPFTRACE = Bpftrace(
    "bpftrace kfunc histogram",
    "bpftrace -c '/tmp/{load}' -e 'kfunc:handle_mm_fault { @start[tid] = nsecs; } "
    "kretfunc:handle_mm_fault { @ns = hist(nsecs - @start[tid]); } END { clear(@start); }'")
PERF = Perf(
    "perf record, tracepoint and kretprobe",
    "perf record -o trace -m 4M -B -N --no-bpf-event -e exceptions:page_fault_user "
    "-e bench:fault_end {load}",
    before="echo 'r:bench/fault_end handle_mm_fault' >/sys/kernel/tracing/kprobe_events",
    after=": >/sys/kernel/tracing/kprobe_events")
LIBBPF = Libbpf("libbpf", "peer peer.bpf.o {load}")
PERF_STACKS = PerfStacks(
    "perf record --call-graph dwarf",
    "perf record -o trace -m 64M -B -N --no-bpf-event -e page-faults -c 1 -d --call-graph dwarf "
    "{load}")
PEERS = [LIBBPF, FTRACE, FTRACE_EVENTS, BPFTRACE, PERF]


def chosen(tracers):
    return [tracer for tracer in tracers if re.search(os.environ.get("ONLY", ""), tracer.name)]


class Run:
    """What one tracer, on one load, left behind."""

    def __init__(self, tracer, directory, index):
        self.tracer = tracer
        self.trace = Path(directory.name, f"{index}.trace")
        self.log = self.trace.with_suffix(".log").read_text(errors="replace")
        self.directory = directory  # which lasts as long as a run refers to it
        self.cpu_ns = 1e9 * sum(map(float, re.search(r"cpu ([\d.]+) ([\d.]+)", self.log).groups()))
        result = re.search(r"result (\d+) ([\d.]+)", self.log)
        if not result:
            sys.exit(f"{self.log}\nthe load gave no result under {tracer.name}")
        self.count, self.each = int(result[1]), float(result[2])
        if isinstance(tracer, Faultline):
            self.report = report_of(self.trace)

    def demand_faults(self, least):
        """A tracer that missed the work would look cheap."""
        seen = self.tracer.faults_seen(self)
        if seen is not None and seen < least:
            sys.exit(f"{self.log}\n{self.tracer.name} saw {seen} faults of at least {least}")


def run_in_guest(kernel, options, jobs, prepare=""):
    """Run each (tracer, load command) in turn in one guest, and return a Run for each."""
    script = PREAMBLE + prepare
    for index, (tracer, load) in enumerate(jobs):
        script += f"""
            log=$results/{index}.log
            {{ {tracer.before}; time {{ {tracer.command.replace("{load}", load)}; }} &&
              {{ {tracer.after}; }}; }} >log 2>&1 && cp log "$log" || {{ cat log; exit 1; }}
            [ ! -e trace ] || mv trace "$results/{index}.trace" 2>/dev/null
        """
    directory = tempfile.TemporaryDirectory(prefix="faultline-bench.")
    guest = subprocess.run([ROOT / "scripts/vm", "--kernel", kernel, "--timeout", "7200", *options,
                            "bash", "-c", script], cwd=directory.name, check=False)
    if guest.returncode:
        sys.exit(f"the {kernel} guest failed")
    return [Run(tracer, directory, index) for index, (tracer, _) in enumerate(jobs)]


def on_each_kernel(measure):
    """Instruction counts do not mind company, so the guests run side by side."""
    with ThreadPoolExecutor(len(KERNELS)) as pool:
        return list(pool.map(measure, KERNELS))


def cost(*command):
    """The least CPU seconds of three runs, and the peak memory in MB."""
    best = (float("inf"), 0)
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        best = min(best, (seconds, int(done.stderr.split()[-1]) / 1024))
    return best


def print_row(label, cells, note=""):
    print(f"{label:<52}{''.join(f'{cell:>11}' for cell in cells)}   {note}".rstrip(), flush=True)


def verdict(met, target):
    return f"{'met' if met else 'MISSED'}: {target}"
