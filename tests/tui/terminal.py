# SPDX-License-Identifier: GPL-2.0
"""A shell in a private tmux, to type into and to read the screen of."""

import collections
import contextlib
import os
import re
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

from harness import wait_until

Style = collections.namedtuple("Style", "text ground bold dim underline reverse",
                               defaults=(None, None, False, False, False, False))
SELECTED = 24
SWITCHES = {1: {"bold": True}, 2: {"dim": True}, 4: {"underline": True}, 7: {"reverse": True},
            22: {"bold": False, "dim": False}, 24: {"underline": False}, 27: {"reverse": False},
            39: {"text": None}, 49: {"ground": None}, 0: Style()._asdict()}


def restyle(style, codes):
    """Applies the parameters of one escape sequence. Colours are numbers of the 256."""
    codes = [int(code or 0) for code in codes.split(";")]
    while codes:
        code = codes.pop(0)
        field = "text" if code // 10 in (3, 9) else "ground"
        if code in SWITCHES:
            style = style._replace(**SWITCHES[code])
        elif code in (38, 48):
            style, codes = style._replace(**{field: codes[1]}), codes[2:]
        else:
            style = style._replace(**{field: code % 10 + (8 if code >= 90 else 0)})
    return style


class Terminal:
    def __init__(self, columns=100, lines=30):
        self.folder = tempfile.TemporaryDirectory(prefix="top-")
        self.path = Path(self.folder.name)
        self.tmux("new-session", "-d", "-x", columns, "-y", lines, "-c", self.path,
                  "bash", "--norc", "--noprofile", "--noediting", ";", "set", "status", "off",
                  ";", "resize-window", "-x", columns, "-y", lines)
        self.wait_for(r"[$#]$")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # A hang-up would do, but its SIGCONT can leave LeakSanitizer's last check spinning.
        with contextlib.suppress(OSError, ValueError):
            if Path(f"/proc/{self.pid()}/cwd").samefile(self.path):
                os.kill(self.pid(), signal.SIGKILL)
        self.tmux("kill-server", check=False)
        self.folder.cleanup()

    def tmux(self, *args, check=True):
        environment = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TZ": "UTC",
                       "HOME": self.folder.name, "HISTFILE": ""}
        return subprocess.run(["tmux", "-S", self.path / "socket", "-f", os.devnull,
                               *map(str, args)], env=environment, check=check, timeout=30,
                              stdin=subprocess.DEVNULL, capture_output=True,
                              encoding="utf-8").stdout

    def start(self, *argv, before="", after="", **variables):
        """Runs a command, between two pieces of shell, in a job that Ctrl-Z can stop."""
        words = ["env", *(f"{name}={value}" for name, value in variables.items()), *map(str, argv)]
        (self.path / "status").write_text("")
        (self.path / "job").write_text(
            "ulimit -c 0; export TERM=tmux-256color; trap : INT QUIT\n"
            "exec 3>status 4>modes; stty -g >&4\n"
            f"{before} sh -c 'echo $$ >pid; exec \"$@\"' sh {shlex.join(words)} {after}\n"
            "status=$?; stty -g >&4; echo $status >&3\n")
        self.type("sh job\n")
        return self

    def pid(self):
        return int((self.path / "pid").read_text())

    def status(self):
        """Waits for the command to end."""
        return int(wait_until((self.path / "status").read_text))

    def state(self):
        """What a full-screen program changes: the other screen, the cursor, the mouse."""
        flags = self.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{mouse_any_flag}")
        return dict(zip(("other_screen", "cursor", "mouse"), map(int, flags.split())))

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def click(self, pattern, button=0):
        """Sends what xterm does for a button at the first match. The wheel is 64 and 65."""
        match = self.wait_for(pattern)
        above = match.string[:match.start()].split("\n")
        if self.tmux("display", "-p", "#{mouse_sgr_flag}").strip() == "1":
            self.type(f"\x1b[<{button};{len(above[-1]) + 1};{len(above)}M")
            self.type(f"\x1b[<0;{len(above[-1]) + 1};{len(above)}m" if button == 0 else "")
            return
        place = [f"{33 + len(above[-1]):x}", f"{32 + len(above):x}"]
        for code in (button, 3) if button == 0 else (button,):
            self.tmux("send-keys", "-H", "1b", "5b", "4d", f"{32 + code:x}", *place)

    def resize(self, columns, lines):
        self.tmux("resize-window", "-x", columns, "-y", lines)

    def text(self):
        return self.tmux("capture-pane", "-p")

    def cells(self):
        """Each line, as a list of (character, Style)."""
        style, lines = Style(), []
        for line in self.tmux("capture-pane", "-p", "-e", "-N").splitlines():
            lines.append([])
            for codes, char in re.findall(r"\x1b\[([0-9;]*)m|([^\x0e\x0f])", line):
                if char:
                    lines[-1].append((char, style))
                else:
                    style = restyle(style, codes)
        return lines

    def style_of(self, text):
        """The style of the first character of some text where it last is, or None."""
        for line in reversed(self.cells()):
            at = "".join(char for char, _ in line).find(text)
            if at >= 0:
                return line[at][1]
        return None

    def until(self, condition):
        """Waits until the condition holds for the screen's text, and gives its result."""
        try:
            return wait_until(lambda: condition(self.text()))
        except AssertionError as error:
            raise AssertionError(f"the screen stayed like this:\n{self.text()}") from error

    def wait_for(self, pattern):
        return self.until(lambda text: re.search(pattern, text, re.MULTILINE))

    def wait_for_no(self, pattern):
        self.until(lambda text: not re.search(pattern, text, re.MULTILINE))

    def rows(self):
        """The lines of the table, below its headings."""
        lines = self.text().splitlines()[:-1]
        headings = [number for number, line in enumerate(lines) if "%CPU" in line]
        return [line for line in lines[headings[0] + 1:] if line] if headings else []

    def wait_for_rows(self, *names):
        """Waits until the table has just these rows, in this order."""
        def has_them(_):
            rows = self.rows()
            return len(rows) == len(names) and all(f" {name}" in row
                                                   for name, row in zip(names, rows))

        self.until(has_them)

    def wait_for_selection(self, name):
        def is_selected(_):
            return [name in "".join(char for char, _ in line) for line in self.cells()
                    if line and (line[0][1].ground == SELECTED or line[0][1].reverse)] == [True]

        self.until(is_selected)
