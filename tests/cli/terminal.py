# SPDX-License-Identifier: GPL-2.0
"""Runs a command on a terminal of a given width."""

import fcntl
import os
import pty
import struct
import subprocess
import termios


def on_terminal(command, columns, cwd=None, **variables):
    """The exit status, and all that the command showed."""
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    output = b""
    with subprocess.Popen(command, stdout=slave, stderr=subprocess.PIPE, cwd=cwd,
                          env={"TERM": "xterm", **variables}) as process:
        os.close(slave)
        try:
            while chunk := os.read(master, 65536):
                output += chunk
        except OSError:  # how a terminal says that its other end has closed
            pass
        output += process.stderr.read()
    os.close(master)
    return process.returncode, output.decode().replace("\r\n", "\n")
