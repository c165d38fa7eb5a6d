"""A program that can be killed, frozen and started again, along with whatever it has forked."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from tests.support.server import eventually

STOP_SECONDS = 15


def children(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):
            found += map(int, listing.read_text().split())
    return found


def _send(pid, number):
    with suppress(ProcessLookupError):
        os.kill(pid, number)


def _state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "X"


def _freeze(pid):
    """Parents first, so that none forks or reaps meanwhile. Gives every pid."""
    _send(pid, signal.SIGSTOP)
    eventually(lambda: _state(pid) in "TtZXD", f"process {pid} to stop")
    return [pid, *(below for child in children(pid) for below in _freeze(child))]


class Process:
    def __init__(self, command, log_path, is_ready, stop_signal=signal.SIGTERM, **options):
        """`is_ready` is given this process. The options are Popen's."""
        self.command, self.log_path = [str(word) for word in command], log_path
        self._is_ready, self._stop_signal, self._options = is_ready, stop_signal, options
        self._popen, self._frozen, self._log_start = None, [], 0

    @property
    def pid(self):
        return self._popen.pid

    @property
    def is_running(self):
        return self._popen is not None and self._popen.poll() is None

    @property
    def log(self):
        """Its output since it was last started."""
        return self.log_path.read_bytes()[self._log_start :].decode(errors="replace")

    def start(self):
        assert not self.is_running
        with self.log_path.open("ab") as log:
            self._log_start = log.tell()
            self._popen = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self._options
            )

    def wait_until_ready(self):
        def is_ready():
            assert self.is_running, f"{self.log_path.stem} has exited:\n{self.log[-3000:]}"
            return self._is_ready(self)

        eventually(is_ready, f"{self.log_path.stem} to start")

    def freeze(self):
        self._frozen = _freeze(self.pid)

    def thaw(self):
        while self._frozen:
            _send(self._frozen.pop(), signal.SIGCONT)

    def kill(self):
        """SIGKILL to the whole family, as when a host loses power."""
        if self.is_running:
            family, self._frozen = _freeze(self.pid), []
            for pid in reversed(family):
                _send(pid, signal.SIGKILL)
            self._popen.wait()
            eventually(lambda: all(_state(pid) in "ZX" for pid in family), "the killed to go")

    def kill_children(self):
        """SIGKILL to what it has forked, as when memory runs out."""
        for pid in children(self.pid):
            _send(pid, signal.SIGKILL)

    def stop(self):
        self.thaw()
        if self.is_running:
            self._popen.send_signal(self._stop_signal)
            try:
                self._popen.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self.kill()
