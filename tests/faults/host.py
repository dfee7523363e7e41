"""The real `newsd` command in a process of its own, with a clock that a test can move.

Each process is forked from one that has done the imports, so that a start costs little.
"""

import os
import re
import resource
import signal
import sys
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.error import HTTPError
from urllib.request import urlopen

from tests.forks import FORKS

RAISES, KILLS, UNSORTABLE = "hemlock", "cyanide", "arsenic"
"""A title with one of these words meets a planted bug, unless the host is `mended`."""


class Host:
    def __init__(self, newsd, command="run", *, mended=False):
        self._log_path = newsd.folder / f"host{time.monotonic_ns()}.log"
        self._log_path.touch()
        arguments = (command, newsd.config, self._log_path, dict(os.environ), mended)
        self._process = FORKS.Process(target=_run, args=arguments)
        self._process.start()
        self.pid = self._process.pid

    @property
    def log(self):
        return self._log_path.read_text(errors="replace")

    @property
    def exit_status(self):
        return self._process.exitcode

    @property
    def is_ready(self):
        return "Watching" in self.log or "Working" in self.log

    def get(self, path):
        """The status and body of one of its dashboard's pages."""
        address = re.search(r"The dashboard is at (http://\S+)/", self.log)[1]
        try:
            response = urlopen(address + path, timeout=60)
        except HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode()

    def send(self, number):
        if self.exit_status is None:
            os.kill(self.pid, number)

    def stop(self, how=signal.SIGTERM):
        self.send(how)
        self._process.join(60)
        return self.exit_status

    @contextmanager
    def full_disk(self):
        """Every write to a file fails, the log's too."""
        resource.prlimit(self.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        yield
        resource.prlimit(self.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def set_clock(newsd, ahead_s):
    """For every host of this installation, running or yet to start."""
    (newsd.folder / "clock.new").write_text(str(ahead_s))
    (newsd.folder / "clock.new").replace(newsd.folder / "clock")


def _run(command, config, log_path, environment, mended):
    from newsd.cli.main import main

    with log_path.open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    os.environ.clear()
    os.environ.update(environment)
    _follow_clock(config.with_name("clock"))
    if not mended:
        _plant_bugs()
    sys.argv = ["newsd", command, "--config", str(config)]
    main()


def _follow_clock(path):
    import time_machine

    true_lead_s = time.time() - time.monotonic()
    traveller = time_machine.travel(time.time()).start()
    ahead_s = 0

    def look():
        nonlocal ahead_s
        if path.exists() and (wanted := float(path.read_text())) != ahead_s:
            ahead_s = wanted
            traveller.move_to(datetime.fromtimestamp(time.monotonic() + true_lead_s + wanted, UTC))

    def keep_looking():
        while True:
            time.sleep(0.1)
            look()

    look()
    threading.Thread(target=keep_looking, daemon=True).start()


def _plant_bugs():
    from newsd.pipeline.score import Scorer
    from newsd.pipeline.triage import Triage

    score, admit = Scorer.score, Triage.admit

    def scoring(self, work, *more):
        if KILLS in work.case.item.title:
            os.kill(os.getpid(), signal.SIGKILL)
        if RAISES in work.case.item.title:
            raise ZeroDivisionError("a planted bug")
        return score(self, work, *more)

    def admitting(self, arrival, relevance):
        if UNSORTABLE in arrival.entry.title:
            raise IndexError("a planted bug")
        return admit(self, arrival, relevance)

    Scorer.score, Triage.admit = scoring, admitting
