# SPDX-License-Identifier: GPL-2.0
"""Runs the binary where its output does not depend on whoever runs the tests."""

import contextlib
import fcntl
import os
import pty
import struct
import termios


def environment(**more):
    return {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "TERM": "xterm", **more}


def on_terminal(program, columns, *args, **variables):
    """All that it writes to a terminal of this width, where it is in the foreground."""
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    output = b""
    with program.start(*args, stdout=slave, stderr=slave, env=environment(**variables),
                       start_new_session=True,
                       preexec_fn=lambda: fcntl.ioctl(slave, termios.TIOCSCTTY, 0)) as process:
        os.close(slave)
        with open(master, "rb", buffering=0) as screen, contextlib.suppress(OSError):
            while chunk := screen.read(65536):
                output += chunk
        assert process.wait() == 0, output
    return output.decode().replace("\r\n", "\n")
