"""Runs a line of the manual's shell examples against a test installation.

`newsd` and `curl` really run. What would install software, need root or need a PostgreSQL server
has a `_check_` method instead, and any other program fails the test.
"""

import copy
import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from functools import cached_property
from pathlib import Path

from newsd.config.load import load_config
from newsd.config.paths import PostgresUrl, database_location
from tests.harness import PATIENCE_S
from tests.manual.pages import ROOT
from tests.web.running import address_of

USUAL_ADDRESS = "http://127.0.0.1:8700"
_HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "manual", "version": "1"},
    },
}


class Shell:
    _daemon_has_run = False

    def __init__(self, newsd):
        self._newsd = newsd
        self._dashboard = None
        self._environments = {".venv"}  # `make` creates this one
        self._units = {}

    def run(self, line):
        # A real shell would expand these, and shlex does not.
        assert not re.search("[$`]", re.sub("'[^']*'", "", line)), "put it in single quotes"
        words = shlex.split(line.replace(" ~/", f" {Path.home()}/"), comments=True)
        match words:
            case ["newsd", "systemd", "|", "sudo", "tee", path]:
                self._units[path] = self._newsd("systemd").out
            case ["newsd", *arguments, ">>", path]:
                self._append_to_config(arguments, Path(path))
            case ["newsd", *arguments]:
                self._run_newsd(arguments)
            case ["curl", *arguments]:
                self._run_curl(arguments)
            case ["make", target]:
                self._check_make(target)
            case ["pip", "install", "--constraint", lock, package]:
                self._check_pip(lock, package)
            case ["python3", "-m", "venv", folder]:
                self._environments.add(folder)
            case [".", script]:
                self._check_activate(script)
            case ["sudo", "systemctl", "enable", "--now", unit]:
                self._check_systemctl(unit)
            case [".ci/run" as script]:
                self._check_script(script)
            case _:
                raise AssertionError(f"no way to run or check: {line}")

    def _run_newsd(self, arguments):
        newsd = self._newsd
        match arguments:
            case ["init", *_]:
                self._with_config("new.toml")(*arguments)
                assert load_config(Path("new.toml")).settings.watchlist
            case ["run"]:
                self._run_daemon()
            case ["mcp"]:
                self._run_mcp()
            case ["worker"]:
                self._check_worker()
            case ["db", "copy", url] if url.startswith("postgresql:"):
                self._check_postgres_address(url)
            case ["ask", question]:
                answer = newsd("ask", question, "--json").json()
                assert answer["kind"] not in ("not_known", "question"), answer["answer"]
            case ["replay"]:  # a few alerts cannot show that skipping is safe
                assert "too little evidence" in newsd("replay", status=1).out
            case [*command, "--config", path]:
                self._with_config(path)(*command)
            case _:
                newsd(*map(self._fill_in, arguments))

    def _with_config(self, path):
        other = copy.copy(self._newsd)
        other.config = Path(path)
        return other

    @cached_property
    def _proposal(self):
        return self._newsd("feedback", "review", "--json").json()[0]["id"]

    def _fill_in(self, word):
        """An id, where the manual has a placeholder for one."""
        match word:
            case "STORY_ID":
                return self._newsd("feedback", "list", "--json").json()[0]["story_id"]
            case "PROPOSAL_ID":
                return self._proposal
        return word

    def _append_to_config(self, arguments, path):
        self._with_config(path)("init", "--yes")
        before = load_config(path).settings
        with path.open("a", encoding="utf-8") as config:
            config.write(self._newsd(*arguments).out)
        assert load_config(path).settings != before

    def _run_daemon(self):
        """It is slow to start, so only the first of the pages that show it runs it."""
        if not Shell._daemon_has_run:
            daemon = self._newsd.start()
            address_of(daemon)
            assert daemon.stop() == 0
            Shell._daemon_has_run = True

    def _run_mcp(self):
        command = [sys.executable, "-m", "newsd", "mcp", "--config", self._newsd.config]
        with subprocess.Popen(
            command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as server:
            print(json.dumps(_HELLO), file=server.stdin, flush=True)
            assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "newsd"

    def _run_curl(self, arguments):
        assert arguments[0].startswith(f"{USUAL_ADDRESS}/")
        self._dashboard = self._dashboard or address_of(self._newsd.start())
        here = [word.replace(USUAL_ADDRESS, self._dashboard) for word in arguments]
        command = ["curl", "--silent", "--fail", "--noproxy", "*", *here]
        answer = subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE_S)
        assert json.loads(answer.stdout)

    def _check_worker(self):
        """It gets as far as asking for PostgreSQL. tests/postgres runs it there."""
        assert "workers need database" in self._newsd("worker", status=2).err

    def _check_postgres_address(self, url):
        assert isinstance(database_location(url, None), PostgresUrl)

    def _check_make(self, target):
        subprocess.run(["make", "--dry-run", target], cwd=ROOT, check=True, capture_output=True)

    def _check_pip(self, lock, package):
        project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
        assert (ROOT / lock).is_file()
        assert package in (".", *(f".[{extra}]" for extra in project["optional-dependencies"]))

    def _check_activate(self, script):
        assert script in {f"{folder}/bin/activate" for folder in self._environments}

    def _check_systemctl(self, unit):
        assert "WantedBy=" in self._units[f"/etc/systemd/system/{unit}.service"]

    def _check_script(self, script):
        assert os.access(ROOT / script, os.X_OK)
        subprocess.run(["bash", "-n", ROOT / script], check=True)
