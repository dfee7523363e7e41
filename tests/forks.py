"""The `newsd` command in a process forked from one that has done the imports."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import subprocess
import sys
import threading
import time

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.preloaded"])

# An exit status can be read only once, and starting one process polls all the others.
_POLLING = threading.Lock()


class Fork:
    """As much of `subprocess.Popen` as tests use."""

    def __init__(self, arguments, log_path, environment):
        self.args = list(map(str, arguments))
        self._process = FORKS.Process(target=_run, args=(self.args, log_path, environment))
        with _POLLING:
            self._process.start()
        self.pid = self._process.pid

    def poll(self):
        with _POLLING:
            return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        if not multiprocessing.connection.wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            try:
                os.kill(self.pid, number)
            except ProcessLookupError:  # it has ended, and its status is on the way
                self.wait()

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(arguments, log_path, environment):
    from newsd.cli.main import main

    with log_path.open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    sys.argv = ["newsd", *arguments]
    main()
