# SPDX-License-Identifier: GPL-2.0
"""QEMU for scripts/vm: describe a machine, boot or resume it, and talk to its init."""

import fcntl
import hashlib
import json
import os
import select
import shlex
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

QEMU = "qemu-system-x86_64"
INIT = Path(__file__).with_name("init")
# Without RDRAND the kernel never seeds its generator, and every exec pays a varying price for that.
EMULATED_CPU = "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+smep,+smap,+rdrand"
KERNEL_PARAMETERS = ("console=ttyS0 loglevel=5 panic=-1 oops=panic sysrq_always_enabled "
                     "no_timer_check cryptomgr.notests")
PORTS = ("control", "stdout", "stderr")
SAVED_MACHINES_PER_KERNEL = 24
MODULE_READERS = {".ko": "cat", ".gz": "zcat", ".xz": "xzcat", ".zst": "zstdcat"}


class GuestError(Exception):
    def __init__(self, message: str, console: str = "") -> None:
        super().__init__(message)
        self.console = console


class Guest:
    """A running QEMU. Whenever we wait for it, the command's output is passed on."""

    def __init__(self, command: list[str], timeout: float) -> None:
        self.timeout = timeout
        self.deadline = time.monotonic() + timeout if timeout else None
        self.sockets: dict[str, socket.socket] = {}
        self.received: dict[str, bytes] = {}
        theirs = []
        for name in (*PORTS, "console", "monitor"):
            self.sockets[name], other = socket.socketpair()
            self.received[name] = b""
            theirs.append(other.detach())
            command = [*command, "-chardev", f"socket,id={name},fd={theirs[-1]}"]
        # QEMU must not outlive us, even if we are killed outright.
        self.qemu = subprocess.Popen(["setpriv", "--pdeathsig", "KILL", *command], pass_fds=theirs)
        for descriptor in theirs:
            os.close(descriptor)

    def __enter__(self) -> "Guest":
        return self

    def __exit__(self, *_: object) -> None:
        # Asked rather than killed, QEMU restores the terminal.
        try:
            self.sockets["monitor"].sendall(b'{"execute": "qmp_capabilities"}{"execute": "quit"}')
            self.qemu.wait(2)
        except (KeyError, OSError, subprocess.TimeoutExpired):
            self.qemu.kill()
            self.qemu.wait()

    @property
    def console(self) -> str:
        return self.received["console"].decode(errors="replace").replace("\r", "")

    def pump(self, seconds: float) -> bool:
        """Take in what arrives within that time; False if nothing did."""
        ready = select.select(list(self.sockets.values()), [], [], seconds)[0]
        for name, channel in list(self.sockets.items()):
            if channel not in ready:
                continue
            try:
                data = channel.recv(1 << 16)
            except ConnectionResetError:
                data = b""
            if not data:
                del self.sockets[name]
            elif name in ("stdout", "stderr"):
                stream = getattr(sys, name).buffer
                stream.write(data)
                stream.flush()
            else:
                self.received[name] += data
        return bool(ready)

    def read_line(self, name: str) -> str:
        while b"\n" not in self.received[name]:
            if not self.sockets:
                raise GuestError("the guest stopped without a verdict", self.console)
            if self.deadline and time.monotonic() > self.deadline:
                self.show_stacks()
                raise GuestError(f"the guest gave no verdict in {self.timeout:g} s", self.console)
            self.pump(1)
        line, self.received[name] = self.received[name].split(b"\n", 1)
        return line.decode(errors="replace")

    def monitor(self, command: str, descriptors: Sequence[int] = (), **arguments: object) -> Any:
        request = json.dumps({"execute": command, "arguments": arguments})
        socket.send_fds(self.sockets["monitor"], [request.encode()], descriptors)
        while True:
            reply = json.loads(self.read_line("monitor"))
            if "error" in reply:
                raise GuestError(f"QEMU refused {command}: {reply['error']['desc']}")
            if "return" in reply:
                return reply["return"]

    def show_stacks(self) -> None:
        """Have SysRq print the stacks of running and blocked tasks on the console."""
        for key in (b"8", b"l", b"w"):
            if not {"monitor", "console"} <= self.sockets.keys():
                return
            self.sockets["monitor"].sendall(
                b'{"execute": "qmp_capabilities"}'
                b'{"execute": "chardev-send-break", "arguments": {"id": "console"}}')
            time.sleep(0.3)
            self.sockets["console"].sendall(key)
            until = time.monotonic() + 1
            while time.monotonic() < until:
                self.pump(0.1)

    def save(self, state: Path) -> None:
        """Wait for init to be ready, then write the whole machine to that file."""
        self.read_line("control")
        self.monitor("qmp_capabilities")
        self.monitor("migrate-set-parameters", (), **{"max-bandwidth": 1 << 40})
        self.monitor("stop")
        # Old QEMUs take a file only as a descriptor, and new ones only by name. All take a socket.
        ours, theirs = socket.socketpair()
        with theirs:
            self.monitor("getfd", [theirs.fileno()], fdname="state")
        self.monitor("migrate", uri="fd:state")
        with ours, ours.makefile("rb") as stream, state.open("wb") as file:
            shutil.copyfileobj(stream, file)
        while (status := self.monitor("query-migrate").get("status")) != "completed":
            if status == "failed":
                raise GuestError("QEMU could not save the booted guest")
            time.sleep(0.05)

    def resume(self) -> None:
        self.monitor("qmp_capabilities")
        while self.monitor("query-status")["status"] == "inmigrate":
            time.sleep(0.02)
        self.monitor("cont")

    def run(self, job: Path) -> str:
        """Hand init the job's path, and return its verdict once all output is in."""
        self.sockets["control"].sendall(bytes(job) + b"\n")
        verdict = self.read_line("control").removeprefix("verdict ")
        while self.sockets and self.pump(0.02):
            pass
        return verdict


@dataclass(frozen=True)
class Disk:
    size: int
    requests_per_second: int  # 0 for no limit


@dataclass(frozen=True)
class Machine:
    kernel: Path
    cpus: int
    memory: int
    icount: bool
    numa: bool
    disks: tuple[Disk, ...]
    append: str
    interactive: bool
    plugin: str | None = None
    kaslr: bool = False

    @cached_property
    def image(self) -> Path:
        if not self.kaslr:
            return self.kernel / "vmlinux"
        for pattern in "root/boot/vmlinuz*", "root/lib/modules/*/vmlinuz*":
            for path in self.kernel.glob(pattern):
                return path
        raise GuestError("--kaslr needs one of Debian's kernels")

    @cached_property
    def kvm(self) -> bool:
        """Whether KVM is usable; a /dev/kvm can be there in a container where it is not."""
        if self.icount or os.environ.get("FAULTLINE_ACCEL") == "tcg":
            return False
        flags = Path("/proc/cpuinfo").read_text().split()
        return os.access("/dev/kvm", os.R_OK | os.W_OK) and ("vmx" in flags or "svm" in flags)

    def hardware(self) -> list[str]:
        """The part of QEMU's command line that a saved machine must share with its resumer."""
        # QEMU 7.2's cmpxchg16b can put an operand into EFLAGS, which double-faults the guest. That
        # takes two interruptions a few instructions apart, which counted time does not make.
        cpu = EMULATED_CPU if self.icount else f"{EMULATED_CPU},-cx16"
        # Multi-threaded TCG can run a stale int3 while the kernel patches its text.
        options = "-accel kvm -cpu host" if self.kvm else f"-accel tcg,thread=single -cpu {cpu}"
        # The older PC's interrupt routing is an ACPI loop, which takes a KASAN kernel minutes.
        options += " -machine q35,sata=off,smbus=off"
        options += f" -nodefaults -display none -no-reboot -m {self.memory >> 20}M"
        options += f" -smp {self.cpus},sockets={self.cpus}" if self.numa else f" -smp {self.cpus}"
        options += " -serial chardev:console -qmp chardev:monitor -device virtio-serial-pci"
        for port in PORTS:
            options += f" -device virtserialport,chardev={port},name={port}"
        for share in ("root", "cwd"):
            options += f" -device virtio-9p-pci,fsdev={share},mount_tag={share}"
        for index in range(len(self.disks)):
            options += f" -device virtio-blk-pci,drive=disk{index}"
        if self.interactive:
            options += " -chardev stdio,id=tty,signal=off -device virtconsole,chardev=tty"
        if self.icount:
            options += " -icount shift=0,sleep=off"
        if self.numa:
            half = self.cpus // 2
            for node, cpus in enumerate((f"0-{half - 1}", f"{half}-{self.cpus - 1}")):
                options += (f" -object memory-backend-ram,id=node{node},size={self.memory // 2}"
                            f" -numa node,memdev=node{node},cpus={cpus}")
        return [*options.split(), "-append", f"{KERNEL_PARAMETERS} {self.append}"]

    def command(self, scratch: Path) -> list[str]:
        def quoted(path: Path) -> str:
            return str(path).replace(",", ",,")

        share = "local,security_model=none,multidevs=remap"
        command = [QEMU, *self.hardware(), "-kernel", str(self.image),
                   "-fsdev", f"{share},id=root,path=/,readonly=on",
                   "-fsdev", f"{share},id=cwd,path={quoted(Path.cwd())}"]
        for index, disk in enumerate(self.disks):
            image = scratch / f"disk{index}"
            with image.open("wb") as file:
                file.truncate(disk.size)
            command += ["-drive", f"id=disk{index},file={quoted(image)},format=raw,if=none,"
                        f"cache=unsafe,throttling.iops-total={disk.requests_per_second}"]
        return command

    def build_initramfs(self, scratch: Path, archive: Path) -> None:
        tree = scratch / "initramfs"
        (tree / "modules").mkdir(parents=True)
        (tree / "bin").mkdir()
        busybox = shutil.copy(self.kernel.parent / "busybox/bin/busybox", tree / "bin")
        shutil.copy(INIT, tree)
        wanted = ["virtio_pci", "virtio_console", "9pnet_virtio", "9p"]
        if self.disks:
            wanted += ["virtio_blk", "ext4"]
        plan = subprocess.check_output(
            ["/sbin/modprobe", "--config=/dev/null", "--dirname", str(self.kernel / "root"),
             "--set-version", (self.kernel / "release").read_text().strip(),
             "--show-depends", "--all", *wanted], text=True)
        paths = [line[len("insmod "):].strip() for line in plan.splitlines()
                 if line.startswith("insmod ")]
        for order, path in enumerate(dict.fromkeys(paths)):
            (tree / f"modules/{order:02}.ko").write_bytes(
                subprocess.check_output([MODULE_READERS[Path(path).suffix], path]))
        names = "".join(f"{path.relative_to(tree)}\n" for path in sorted(tree.rglob("*")))
        archive.write_bytes(subprocess.check_output(
            [busybox, "cpio", "-o", "-H", "newc", "-R", "0:0"], cwd=tree, input=names.encode(),
            stderr=subprocess.DEVNULL))

    def saved_state(self, scratch: Path, timeout: float) -> Path:
        """A directory with this machine's initramfs and, under emulation, its booted state."""
        identity = (self.hardware(), self.disks, INIT.read_bytes(),
                    self.image.stat().st_mtime,
                    os.stat(shutil.which(QEMU) or QEMU).st_mtime)
        saved = self.kernel / "booted" / hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
        saved.mkdir(parents=True, exist_ok=True)
        with (saved / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            os.utime(saved)
            if (saved / "ready").exists():
                return saved
            self.build_initramfs(scratch, saved / "initramfs")
            if not self.kvm:
                command = [*self.command(scratch), "-initrd", str(saved / "initramfs")]
                with Guest(command, timeout) as guest:
                    guest.save(saved / "state")
            (saved / "ready").touch()
        by_age = sorted(saved.parent.iterdir(), key=lambda path: path.stat().st_mtime)
        for stale in by_age[:-SAVED_MACHINES_PER_KERNEL]:
            shutil.rmtree(stale, ignore_errors=True)
        return saved

    @contextmanager
    def start(self, scratch: Path, timeout: float) -> Iterator[Guest]:
        """A guest whose init is waiting for a job. Booting has a time limit of its own."""
        if not shutil.which(QEMU):
            raise GuestError(f"{QEMU} is missing: run scripts/setup test")
        saved = self.saved_state(scratch, timeout and max(timeout, 600))
        command = [*self.command(scratch), "-initrd", str(saved / "initramfs")]
        if self.plugin:
            command += ["-plugin", self.plugin]
        if self.kvm:
            with Guest(command, timeout) as guest:
                guest.read_line("control")
                yield guest
            return
        command += ["-incoming", f"exec:cat {shlex.quote(str(saved / 'state'))}"]
        with Guest(command, timeout) as guest:
            guest.resume()
            yield guest
