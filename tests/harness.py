"""newsd as its user meets it: a config file, commands, and a daemon in its own process."""

import contextlib
import io
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from dataclasses import dataclass
from unittest import mock

from newsd.cli.main import main
from newsd.config.paths import database_location
from newsd.store.engine.database import database_exists
from tests.fakes import postgres
from tests.forks import Fork

PATIENCE_S = 60


@dataclass
class Result:
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)

    def lines(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


def eventually(condition):
    """The condition's first true value."""
    give_up_at = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < give_up_at, "it never happened"
        time.sleep(0.05)
    return value


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {as_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


class Daemon:
    def __init__(self, arguments, log_path, environment, *, cold=False):
        self._log_path = log_path
        environment = {**os.environ, **environment}
        with log_path.open("wb") as log:
            if not cold:
                self.process = Fork(arguments, log_path, environment)
                return
            self.process = subprocess.Popen(
                [sys.executable, "-m", "newsd", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
            )

    @property
    def log(self):
        return self._log_path.read_text()

    def wait_for(self, words):
        eventually(lambda: words in self.log or self.process.poll() is not None)
        assert words in self.log, self.log
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_S)


class Installation:
    def __init__(self, folder, *, on_postgres=bool(postgres.SERVER)):
        self.folder, self.config = folder, folder / "config.toml"
        self.on_postgres = on_postgres
        url = postgres.new_database() if on_postgres else "sqlite:///newsd.db"
        self.database = database_location(url, self.config)
        self.daemons = []
        self._settings = {
            "database": url,
            "watchlist": ["NVDA", "AAPL"],
            "sources": [],
            "web": {"enabled": False},
            "network": {"allow_hosts": ["127.0.0.1"]},
        }
        self.configure()

    def configure(self, **settings):
        """Change these top-level keys of the config. None removes one."""
        self._settings |= settings
        lines = [f"{k} = {as_toml(v)}\n" for k, v in self._settings.items() if v is not None]
        self.config.write_text("".join(lines), encoding="utf-8")

    def __call__(self, *arguments, status=0, stdin=b"", clock=None):
        """Run a command in this process, which saves a second of imports each time."""
        argv = ["newsd", *map(str, arguments), "--config", str(self.config)]
        out, err, found = io.StringIO(), io.StringIO(), 0
        on_sigterm = signal.getsignal(signal.SIGTERM)
        with (
            mock.patch.multiple(sys, argv=argv, stdin=io.TextIOWrapper(io.BytesIO(stdin))),
            mock.patch.dict(os.environ, {"NEWSD_CLOCK": clock} if clock else {}),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as leaving:
                found = leaving.code or 0
            finally:
                signal.signal(signal.SIGTERM, on_sigterm)
        assert status in (None, found), f"exit status {found}\n{out.getvalue()}\n{err.getvalue()}"
        return Result(found, out.getvalue(), err.getvalue())

    def start(self, *arguments, cold=False, **environment):
        """Start a real process: `newsd run`, unless other arguments are given.

        It is a fork with the imports done, unless `cold` asks for `python -m newsd` itself.
        """
        command = [*(arguments or ["run"]), "--config", str(self.config)]
        log_path = self.folder / f"daemon{len(self.daemons)}.log"
        daemon = Daemon(command, log_path, environment, cold=cold)
        self.daemons.append(daemon)
        return daemon

    def run_once(self, **how):
        return self("run", "--once", **how)

    def items(self):
        return self("items", "--limit", 0, "--json").json()

    def signals(self):
        return self("signals", "--limit", 0, "--json").json()

    def status(self, **how):
        return self("status", "--json", **how).json()

    def analyze(self, *records, flags=(), status=0):
        """Each record is a headline or a whole record."""
        lines = (json.dumps({"title": r} if isinstance(r, str) else r) for r in records)
        stdin = "\n".join(lines).encode()
        return self("analyze", "-", "--json", *flags, stdin=stdin, status=status).lines()

    def has_database(self):
        return database_exists(self.database)

    def all_stored(self):
        """Every byte that the database holds."""
        return postgres.dump(self.database) if self.on_postgres else self.database.read_bytes()

    def sql(self, statement, *values):
        if self.on_postgres:
            return postgres.run(
                self.database, statement.replace("%", "%%").replace("?", "%s"), values
            )
        with contextlib.closing(sqlite3.connect(self.database, timeout=30)) as database, database:
            return database.execute(statement, values).fetchall()

    def close(self):
        for daemon in self.daemons:
            daemon.process.kill()
            daemon.process.wait()
        if self.on_postgres:
            postgres.drop(self.database)
