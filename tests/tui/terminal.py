"""A program in a real pseudo-terminal, with the time at which each thing that it wrote came out."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time

PICE = [sys.executable, "-P", "-m", "pice_tui"]


class Terminal:
    def __init__(self, box, command=PICE, size=(120, 40), env=None):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        env = box.env | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | (env or {})
        del env["COLUMNS"]
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, cwd=box.root, env=env, stdin=slave, stdout=slave, stderr=slave, start_new_session=True
        )
        os.close(slave)
        self.output = b""  # since the last key

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        deadline = time.monotonic() + 20
        while self.process.poll() is None and time.monotonic() < deadline:
            self.read(0.05)
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def _take(self, seconds):
        if select.select([self._master], [], [], max(seconds, 0))[0]:
            try:
                self.output += os.read(self._master, 2**16)
            except OSError:  # the program has gone
                time.sleep(0.01)

    def read(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._take(left)

    def wait_for(self, *texts, seconds=60):
        """Each after the one before. Returns the moment at which the last came."""
        deadline, position = time.monotonic() + seconds, 0
        for text in texts:
            while (found := self.output.find(text.encode(), position)) < 0:
                assert time.monotonic() < deadline, f"{text!r} never came: {self.output[-2000:]!r}"
                self._take(0.5)
            position = found
        return time.perf_counter()

    def send(self, keys):
        """Returns the moment at which they were sent."""
        self.output = b""
        sent = time.perf_counter()
        os.write(self._master, keys.encode())
        return sent
